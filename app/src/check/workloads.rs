//! `--pods`: judges what the controllers would make of a workload, which is its Pod and any ReplicaSet or Job between.

use std::collections::HashSet;

use celadmit::Scratch;
use celadmit_manifest::admit::{Problem, intermediate_of, pod_of};
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::assumptions::cluster::Observed;
use super::judge::{Judge, Request, record_at};
use super::locate::{self, Source};
use super::unresolved::Marks;
use crate::offline::pipeline::{Manifest, Prepared};
use crate::report::decision::subject;
use crate::report::record::{Cause, Finding, Record, Subject};
use crate::report::secrets::Censor;

/// An object that has been judged, and whose controller would make another.
#[derive(Clone, Copy)]
pub(super) struct Owner<'o> {
    /// The workload at the head of the chain.
    pub(super) document: &'o Document,
    pub(super) prepared: &'o Prepared,
    /// Where a field of this object is written in the document.
    pub(super) source: &'o dyn Fn(&str) -> Source,
    pub(super) censor: &'o Censor,
    /// Where the document has stand-ins for values that SOPS encrypted.
    pub(super) encrypted: Option<&'o Marks>,
    /// Whether this object or its own owner is. What it makes would repeat the faults of its template.
    pub(super) is_invalid: bool,
}

impl Judge<'_> {
    /// With `--pods`, the next object in the chain of one that reaches validation.
    pub(super) fn made_by(&self, owner: &Prepared) -> Option<Value> {
        let object = (self.arguments.pods && owner.mutations.denial.is_none()).then_some(&owner.admitted.object)?;
        intermediate_of(object).or_else(|| pod_of(object))
    }

    /// The results for all that an owner leads to, in order. `workload` is the result for the head of the chain.
    pub(super) fn chain(&self, owner: Owner<'_>, workload: &mut Record, scratch: &mut Scratch) -> Vec<Record> {
        let Some(made) = self.made_by(owner.prepared) else { return Vec::new() };
        let name = workload.subject.as_ref().map(Subject::to_string);
        let subject_of = |object| subject(object).map(|subject| Subject { workload: name.clone(), ..subject });
        let (mut record, observed) = (record_at(owner.document, subject_of(&made)), Observed::new(&self.state.cluster));
        let manifest = Manifest::Made(&made);
        let prepared = match self.pipeline.send(manifest, &self.context(None), &observed, scratch) {
            Ok(prepared) => prepared,
            Err(problems) => {
                let finding = |problem: &Problem| Finding::error(record.line, owner.censor.mask(&problem.to_string()));
                record.findings = problems.iter().map(finding).collect();
                return vec![record];
            }
        };
        let Prepared { admitted, mutations, .. } = &prepared;
        record.subject = subject_of(&admitted.object);
        let (nothing, censor) =
            (Censor::default(), owner.censor.clone().and_mutated(&admitted.object, mutations, &self.state.secrets));
        let shown = if self.arguments.with_object { &nothing } else { &censor };
        let request = Request {
            manifest,
            prepared: &prepared,
            old: None,
            causes: &[],
            observed: &observed,
            censor: shown,
            encrypted: owner.encrypted,
        };
        match owner.is_invalid {
            true => self.decide(&request, scratch, &mut record),
            false => self.validate_and_decide(&request, scratch, &mut record),
        }
        let is_reported = (made["kind"] == "Pod" && !self.repeats_generated_rule(&record, workload))
            || self.keep_news(&mut record, workload);
        let parent = &owner.prepared.admitted.object;
        let source = |field: &str| {
            let (field, writer) = mutations.source_of(field);
            let (field, earlier) = (owner.source)(&locate::in_owner(parent, &made, &field));
            (field, writer.or(earlier))
        };
        locate::findings(&mut record, owner.document, parent, source);
        let is_invalid = owner.is_invalid || record.is_invalid();
        let next = Owner { prepared: &prepared, source: &source, censor: &censor, is_invalid, ..owner };
        let mut records = self.chain(next, workload, scratch);
        if is_reported {
            self.show(prepared, &censor, &mut record);
            records.insert(0, record);
        } else {
            absorb(workload, record);
        }
        records
    }

    /// Whether a Kyverno policy finds in a Pod what its generated rule has found in the workload.
    fn repeats_generated_rule(&self, pod: &Record, workload: &Record) -> bool {
        let known: HashSet<_> = workload.findings.iter().filter_map(|found| self.identity(found)).collect();
        let mut own = pod.findings.iter().filter_map(|found| self.identity(found));
        own.any(|identity| matches!(identity.3, Test::OfKyverno(_)) && known.contains(&identity))
    }

    /// What makes two violations one.
    fn identity<'f>(&self, finding: &'f Finding) -> Option<(&'f str, Option<&'f str>, &'static str, Test<'f>)> {
        let Cause::Violation(violated) = &finding.cause else { return None };
        let text = violated.expression.as_deref().unwrap_or(&finding.message);
        let parts = self.policies.program().named(&violated.policy).iter().filter(|part| part.kyverno.is_some());
        let index = parts.flat_map(|part| part.validations.iter().enumerate()).find(|(_, own)| own.source() == text);
        let test = index.filter(|_| violated.binding.is_none()).map_or(Test::Text(text), |(at, _)| Test::OfKyverno(at));
        Some((&violated.policy, violated.binding.as_deref(), violated.action.as_str(), test))
    }

    /// Takes from the result for a ReplicaSet, a Job or such a Pod what the workload's says already, and tells whether it is still
    /// worth a result of its own.
    fn keep_news(&self, record: &mut Record, workload: &Record) -> bool {
        let Some(verdict) = &record.verdict else { return true };
        let known: HashSet<_> = workload.findings.iter().filter_map(|found| self.identity(found)).collect();
        let is_repeat = |finding: &Finding| self.identity(finding).is_some_and(|own| known.contains(&own));
        let is_asked_for = self.arguments.with_object || verdict.explanation.is_some();
        let has_news = verdict.is_mutated
            || !record.findings.iter().all(is_repeat)
            || (record.findings.is_empty() && !(verdict.matched.is_empty() && verdict.mutating.is_empty()));
        // A denied object must not read as passed.
        let fails_anew = record.findings.iter().any(|finding| finding.fails() && !is_repeat(finding));
        record.findings.retain(|finding| !is_repeat(finding) || (finding.fails() && !fails_anew));
        is_asked_for || has_news
    }
}

/// What a violation fails.
#[derive(PartialEq, Eq, Hash)]
enum Test<'f> {
    /// An expression. A message may name its object, so it counts only where there is no expression.
    Text(&'f str),
    /// A validation of Kyverno's, by its index, since a generated rule has it in other words.
    OfKyverno(usize),
}

/// The closing notes and warnings still count a result that is not reported.
fn absorb(workload: &mut Record, unreported: Record) {
    for assumption in unreported.assumptions {
        if !workload.assumptions.iter().any(|own| (own.topic, &own.name) == (assumption.topic, &assumption.name)) {
            workload.assumptions.push(assumption);
        }
    }
    if let (Some(own), Some(other)) = (&mut workload.verdict, unreported.verdict) {
        for (own, other) in [(&mut own.matched, other.matched), (&mut own.mutating, other.mutating)] {
            let more = Vec::from_iter(other.into_iter().filter(|policy| !own.contains(policy)));
            own.extend(more);
        }
    }
}
