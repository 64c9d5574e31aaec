//! Takes back what validation and the policies said of a stand-in, and says that their verdict is not known.

use celadmit::host::pod_security::Event;
use celadmit::host::{Evidence, Outcome, Reads};
use celadmit::pod_security::Level;
use celadmit::validation::Report;
use celadmit::{Action, Decision, Violation, pod_security};
use serde_json::Value;

use super::Marks;
use super::sops::STAND_IN;
use crate::check::judge::{Judge, Request};
use crate::offline::pipeline::Manifest;
use crate::offline::rego::object_reads;
use crate::offline::validation::NO_FIELD;
use crate::report::assumptions::{Assumption, Topic};
use crate::report::record::{Cause, Record, Verdict, Violated};

/// The keys under which Pod Security reads values.
const POD_SECURITY_KEYS: [&str; 7] =
    ["securityContext", "hostNetwork", "hostPID", "hostIPC", "hostPort", "hostUsers", "annotations"];

impl<'r> Request<'r> {
    fn marks(&self) -> Option<&'r Marks> {
        match self.manifest {
            Manifest::Written(_) => self.encrypted,
            Manifest::Made(_) => self.encrypted?.in_made(&self.prepared.admitted.kind),
        }
    }

    /// Leaves out the causes that the decrypted object may not have.
    pub(in crate::check) fn known_causes(&self, report: Report, record: &mut Record) -> Report {
        let Some(marks) = self.marks() else { return report };
        let admitted = &self.prepared.admitted;
        // A CRD's rule, or the test that a map is unchanged, names a field above the values that it reads.
        let reads_inside = self.old.is_some() || (admitted.group.contains('.') && !admitted.group.ends_with(".k8s.io"));
        let (unknown, known): (Vec<_>, Vec<_>) = report.causes().iter().cloned().partition(|cause| {
            let field = if cause.field == NO_FIELD { "" } else { &cause.field };
            let quoted = cause.message.strip_prefix("Invalid value: \"").and_then(|rest| rest.split_once('"'));
            let is_of_key = quoted.is_some_and(|(key, _)| field.ends_with(&format!("[{key}]")));
            match marks.find(field) {
                _ if cause.message.contains(STAND_IN) => true,
                Some(found) if found.is_value() => !is_of_key,
                Some(_) => reads_inside && !field.starts_with("metadata") && !cause.message.starts_with("Required"),
                None => false,
            }
        });
        // Of a Secret, it goes without saying that its data is not validated.
        if unknown.iter().any(|cause| admitted.kind != "Secret" || !cause.field.starts_with("data[")) {
            not_known("validation", record);
        }
        let name = admitted.object["metadata"]["name"].as_str().unwrap_or_default();
        if unknown.is_empty() { report } else { Report::new(&admitted.group, &admitted.kind, name, known) }
    }
}

impl Judge<'_> {
    /// A violation stands unless something shows that an encrypted value decided it.
    pub(in crate::check) fn keep_known(
        &self,
        request: &Request<'_>,
        decision: &Decision<'_>,
        verdict: &mut Verdict,
        record: &mut Record,
    ) {
        let Some(marks) = request.marks() else { return };
        let mutating = request.prepared.mutations.applied().filter(|policy| marks.are_read_by(&policy.object));
        mutating.for_each(|policy| not_known(policy.name, record));
        for traced in decision.trace() {
            let is_unknown = match traced.outcome {
                _ if traced.is_excepted() => self.reads(traced.policy, marks),
                Outcome::Skipped("a match condition is false") => self.reads(traced.policy, marks),
                Outcome::Skipped("the objectSelector does not match") => marks.find("metadata.labels").is_some(),
                Outcome::Skipped(_) => false,
                _ => self.reads(traced.policy, marks),
            };
            if is_unknown {
                not_known(traced.policy, record);
            }
        }
        let is_test = |event: &Event| matches!(event, Event::Evaluation { standard, .. } if standard.level() != Level::Privileged);
        let details = decision.pod_security();
        if (!details.findings.is_empty() || details.events.iter().any(is_test)) && marks.are_under(&POD_SECURITY_KEYS) {
            not_known(pod_security::NAME, record);
        }
        let violations = decision.violations().iter().enumerate();
        let (open, settled): (Vec<_>, Vec<_>) = violations.partition(|(position, violation)| {
            self.reads(violation.policy, marks) && rests_on(violation, decision.evidence(*position), marks)
        });
        let is_open = |violated: &Violated| {
            let is_same = |(_, own): &(usize, &Violation<'_>)| {
                own.policy == violated.policy && own.expression == violated.expression.as_deref()
            };
            let is_encrypted = |field: &String| marks.find(field).is_some_and(Marks::is_value);
            match violated.policy == pod_security::NAME {
                // Each of its checks is a finding of its own.
                true => {
                    let is_said = marks.are_under(&POD_SECURITY_KEYS);
                    is_said && !violated.fields.is_empty() && violated.fields.iter().all(is_encrypted)
                }
                false if !open.iter().any(is_same) => false,
                // The violations of one Rego rule cannot be told apart here but by their fields.
                false => !settled.iter().any(is_same) || violated.fields.iter().any(is_encrypted),
            }
        };
        let before = record.findings.len();
        record.findings.retain(|found| !matches!(&found.cause, Cause::Violation(violated) if is_open(violated)));
        let denies = |cause: &Cause| matches!(cause, Cause::Violation(Violated { action: Action::Deny, .. }));
        if record.findings.len() < before && !record.findings.iter().any(|found| denies(&found.cause)) {
            // It is the answer to the stand-ins, which no cluster would give.
            verdict.response = Value::Null;
        }
    }

    fn reads(&self, name: &str, marks: &Marks) -> bool {
        match self.policies.program().named(name) {
            named @ [_, ..] => named.iter().any(|policy| marks.are_read_by(&policy.object)),
            // Rego finds the object in its `input`, under one of these.
            [] => (object_reads(self.policies, name).into_iter())
                .flat_map(|reads| under(reads, "review").chain(under(reads, "request")).chain([reads]))
                .flat_map(|reads| under(reads, "object").chain([reads]))
                .any(|reads| marks.are_read_by(reads)),
        }
    }
}

fn under(reads: &'static Reads, key: &'static str) -> impl Iterator<Item = &'static Reads> {
    let fields = if let Reads::Parts(fields, _) = reads { *fields } else { &[] };
    fields.iter().filter(move |(field, _)| field.name == key).map(|(_, reads)| reads)
}

/// For a violation of a policy that can read an encrypted value.
fn rests_on(violation: &Violation<'_>, evidence: Option<&Evidence<'_>>, marks: &Marks) -> bool {
    let Some(evidence) = evidence.filter(|evidence| !evidence.fields.is_empty()) else {
        // Compiled policies give no evidence, and then only the words of the expression tell.
        let is_quoted = violation.message.contains(STAND_IN);
        return is_quoted || violation.expression.is_some_and(|expression| marks.are_named_in(expression));
    };
    if evidence.excerpts.is_empty() {
        return evidence.fields.iter().any(|field| marks.find(field).is_some_and(Marks::is_value));
    }
    // A list in which a search found nothing is at fault as a whole, whatever was read of its items.
    let is_named = evidence.excerpts.iter().any(|excerpt| marks.are_named_in(excerpt.text));
    // A key that is tested, and a map that is counted, are among the fields too.
    let mut parts = evidence.excerpts.iter().flat_map(|excerpt| excerpt.parts.iter().map(move |part| (excerpt, part)));
    let shows_value = parts.any(|(excerpt, part)| {
        let Some(found) = part.field.and_then(|field| marks.find(field)) else { return false };
        let before = excerpt.text.get(..part.range.start).unwrap_or_default().trim_end();
        let after = excerpt.text.get(part.range.end..).unwrap_or_default().trim_start();
        let is_only_keys = before.ends_with("size(") || before.ends_with(" in") || after.starts_with(".size()");
        let is_compared = ["==", "!="].iter().any(|sign| after.starts_with(sign) || before.ends_with(sign))
            && !["null", "[]", "{}"].iter().any(|empty| after.trim_start_matches(['=', '!', ' ']).starts_with(empty));
        let is_at_fault = is_named && part.field.is_some_and(|field| evidence.fields.contains(&field));
        let is_list = found.inner.keys().all(|key| key.parse::<usize>().is_ok());
        found.is_value() || is_compared || (is_at_fault && (!is_only_keys || (is_list && before.ends_with(" in"))))
    });
    evidence.fields.iter().any(|field| marks.find(field).is_some()) && shows_value
}

fn not_known(name: &str, record: &mut Record) {
    if !record.assumptions.iter().any(|known| known.topic == Topic::Encrypted && known.name == name) {
        let cause = record.subject.as_ref().map(ToString::to_string).unwrap_or_default();
        record.assumptions.push(Assumption { topic: Topic::Encrypted, name: name.into(), cause, line: record.line });
    }
}
