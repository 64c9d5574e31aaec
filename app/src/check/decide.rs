//! Asks Pod Security and the policies about a request, and takes down the verdict with what the mutating policies did.

use celadmit::host::{self, PolicyName};
use celadmit::{Action, Error, Scratch, Violation, pod_security};
use serde_json::Value;

use super::judge::{Judge, Request};
use crate::offline::pipeline::Prepared;
use crate::offline::submission::Submission;
use crate::report::decision::{Detail, EXCEPTED};
use crate::report::explain::Explain;
use crate::report::record::{Finding, Record, Verdict};
use crate::report::secrets::Censor;
use crate::report::{Format, mutation};

impl Judge<'_> {
    pub(super) fn decide(&self, request: &Request<'_>, scratch: &mut Scratch, record: &mut Record) {
        let Request { prepared, old, censor, observed, .. } = *request;
        let Prepared { admitted, mutations, .. } = prepared;
        record.findings.extend(mutation::findings(mutations, censor, record.line));
        let excepted = mutations.turns.iter().filter(|turn| turn.is_excepted);
        record.notes.extend(excepted.map(|turn| (EXCEPTED, turn.policy.name.into())));
        let submission = self.submission(prepared, old, &self.pipeline.user);
        let mut is_cut_short = false;
        let (mut verdict, reads_user) = if let Some(denial) = &mutations.denial {
            record.assumptions.extend(self.assumed_state(request, None, record.line));
            let response = mutation::response(denial, censor);
            (Verdict { operation: submission.operation, response, ..Verdict::default() }, false)
        } else {
            let review = submission.review();
            let evaluator = self.state.evaluator_through(observed, !self.arguments.isolated);
            let decision = match evaluator.explained(self.evidence(request)).review(&review, scratch) {
                Ok(decision) => decision,
                Err(error) => {
                    return record.findings.push(Finding::error(record.line, censor.mask(&error.to_string())));
                }
            };
            let ends_it = |own: &Violation<'_>| own.policy == pod_security::NAME && own.action == Action::Deny;
            is_cut_short = self.arguments.identifies() && decision.violations().iter().any(ends_it);
            let mut verdict = self.detail.verdict(self.policies, &decision, submission.operation, censor, record);
            self.keep_known(request, &decision, &mut verdict, record);
            record.assumptions.extend(self.assumed_state(request, Some(&decision), record.line));
            let reads_user = |policy| self.lookups.get(policy).is_some_and(|lookups| lookups.user);
            (verdict, decision.trace().iter().any(|traced| reads_user(traced.policy)))
        };
        record.assumptions.extend(self.assumed_user(request, reads_user, record, scratch));
        if is_cut_short && let Err(error) = self.past_pod_security(request, &submission, &mut verdict, record, scratch)
        {
            return record.findings.push(Finding::error(record.line, censor.mask(&error.to_string())));
        }
        if let Some(mut explanation) = self.detail.explain.of_mutations(self.policies, mutations, censor) {
            explanation.policies.extend(verdict.explanation.into_iter().flat_map(|later| later.policies));
            verdict.explanation = Some(explanation);
        }
        record.verdict = Some(Verdict {
            has_schema: admitted.known_kind,
            mutating: mutations.applied().map(|policy| policy.name).collect(),
            is_mutated: mutations.is_changed && mutations.denial.is_none(),
            ..verdict
        });
    }

    /// Only its values tell whether an encrypted one decided a violation.
    fn evidence(&self, request: &Request<'_>) -> host::Detail {
        if request.encrypted.is_some() { host::Detail::Values } else { self.detail.explain.detail() }
    }

    /// Asks the policies about a request that Pod Security denies, as a cluster would not. Otherwise a known denial
    /// would hide every new violation of the object. The response stays the cluster's.
    fn past_pod_security(
        &self,
        request: &Request<'_>,
        submission: &Submission<'_>,
        verdict: &mut Verdict,
        record: &mut Record,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let is_asked = |own: PolicyName<'_>| {
            own.policy != pod_security::NAME && self.state.chosen.as_ref().is_none_or(|chosen| chosen(own))
        };
        let review = submission.review();
        let evaluator = self.state.evaluator_through(request.observed, !self.arguments.isolated);
        let decision = evaluator.only_policies(&is_asked).explained(self.evidence(request)).review(&review, scratch)?;
        let mut later = Record { line: record.line, subject: record.subject.clone(), ..Record::default() };
        let mut own = self.detail.verdict(self.policies, &decision, submission.operation, request.censor, &mut later);
        self.keep_known(request, &decision, &mut own, &mut later);
        verdict.matched.extend(own.matched);
        record.findings.extend(later.findings);
        record.assumptions.extend(later.assumptions);
        record.assumptions.extend(self.assumed_state(request, Some(&decision), record.line));
        Ok(())
    }

    /// What the policies find in a request that is not reported itself.
    pub(super) fn violations(
        &self,
        prepared: &Prepared,
        old: Option<&Value>,
        user: &Value,
        censor: &Censor,
        scratch: &mut Scratch,
    ) -> Vec<Finding> {
        if prepared.mutations.denial.is_some() {
            return mutation::findings(&prepared.mutations, censor, None);
        }
        let submission = self.submission(prepared, old, user);
        let (review, mut record) = (submission.review(), Record::default());
        if let Ok(decision) = self.state.evaluator(!self.arguments.isolated).review(&review, scratch) {
            let detail = Detail { format: Format::Text, explain: Explain::Nothing };
            detail.verdict(self.policies, &decision, submission.operation, censor, &mut record);
        }
        record.findings
    }

    fn submission<'s>(&self, target: &'s Prepared, old: Option<&'s Value>, user: &'s Value) -> Submission<'s> {
        if self.arguments.delete { Submission::delete(&target.admitted, user) } else { target.submission(old, user) }
    }
}
