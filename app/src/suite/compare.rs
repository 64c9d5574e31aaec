//! Holds a decision against what a case expects, and words both sides when they differ.

use celadmit::host::{Outcome, Trace};
use celadmit::{Action, Decision, Violation};

use super::model::{Expectation, Verdict};
use crate::report::secrets::Censor;

impl Expectation {
    /// Whether it can hold only if some policy is violated.
    pub(super) fn needs_violation(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Deny | Verdict::Warn))
            || self.is_error
            || [&self.policy, &self.message, &self.message_part].into_iter().any(Option::is_some)
    }

    pub(super) fn holds(&self, decision: &Decision<'_>) -> bool {
        let mut violations = decision.violations().iter();
        let violations_fit = if self.needs_violation() {
            violations.any(|violation| violation.is_error == self.is_error && self.describes(violation))
        } else {
            !violations.any(|violation| violation.is_error)
        };
        let is_annotated = |(key, value): &(String, String)| {
            decision.audit_annotations().any(|found| found == (key.as_str(), value.as_str()))
        };
        violations_fit
            && self.verdict.is_none_or(|verdict| verdict == verdict_of(decision))
            && self.annotations.iter().all(is_annotated)
    }

    fn describes(&self, violation: &Violation<'_>) -> bool {
        let action_fits = match self.verdict {
            Some(Verdict::Deny) => violation.action == Action::Deny,
            Some(Verdict::Warn) => violation.action == Action::Warn,
            Some(Verdict::Allow) | None => true,
        };
        action_fits
            && self.policy.as_deref().is_none_or(|policy| policy == violation.policy)
            && self.message.as_deref().is_none_or(|message| message == violation.message)
            && self.message_part.as_deref().is_none_or(|part| violation.message.contains(part))
    }

    /// Both sides, as lines. `why` gives those that explain the violation at a position, by a policy.
    pub(super) fn difference(
        &self,
        decision: &Decision<'_>,
        censor: &Censor,
        why: impl Fn(usize, &str) -> Vec<String>,
    ) -> Vec<String> {
        let annotation_line = |(key, value): (&str, &str)| format!("  annotation {key}: {:?}", censor.mask(value));
        let mut lines =
            vec![format!("expected ({}): {}", self.location, self.verdict.map_or("any verdict", Verdict::word))];
        for (field, text) in
            [("policy", &self.policy), ("message", &self.message), ("messageContains", &self.message_part)]
        {
            lines.extend(text.iter().map(|text| format!("  {field}: {:?}", censor.mask(text))));
        }
        lines.extend(self.is_error.then(|| "  error: true".to_owned()));
        lines.extend(self.annotations.iter().map(|(key, value)| annotation_line((key, value))));
        lines.push(format!("actual: {}", verdict_of(decision).word()));
        for (position, violation) in decision.violations().iter().enumerate() {
            lines.push(violation_line(violation, censor));
            // A binding with two actions gives one failure twice.
            if decision.evidence(position) != decision.evidence(position + 1) {
                lines.extend(why(position, violation.policy));
            }
        }
        lines.extend(decision.audit_annotations().map(annotation_line));
        lines.extend(self.notes(decision, censor));
        lines
    }

    /// What the two sides do not show: why a violation does not count, or why there is none.
    fn notes(&self, decision: &Decision<'_>, censor: &Censor) -> Vec<String> {
        let violations = decision.violations();
        let mut notes = Vec::new();
        if !self.is_error && violations.iter().any(|found| found.is_error && self.describes(found)) {
            notes.push("note: an evaluation error counts only where the case expects `error: true`".to_owned());
        }
        if !self.needs_violation() {
            return notes;
        }
        let is_meant = |traced: &&Trace<'_>| self.policy.as_deref().is_none_or(|policy| policy == traced.policy);
        let meant: Vec<_> = decision.trace().iter().filter(is_meant).collect();
        if meant.is_empty() {
            notes.push(match &self.policy {
                Some(policy) => format!("note: {policy} has no rule for this resource"),
                None => "note: no policy has a rule for this resource".to_owned(),
            });
        }
        for Trace { policy, outcome, .. } in meant {
            if violations.iter().any(|violation| violation.policy == *policy) {
                continue;
            }
            let ignored = |error| format!("note: {policy} ignored an error: {:?}", censor.mask(error));
            match outcome {
                Outcome::Skipped(why) => notes.push(format!("note: {policy} was skipped: {why}")),
                Outcome::Stopped(error) => notes.push(ignored(error)),
                Outcome::Ran(steps) => {
                    notes.extend(steps.iter().filter_map(|step| step.failure.filter(|_| step.is_error)).map(ignored))
                }
            }
        }
        notes
    }
}

fn verdict_of(decision: &Decision<'_>) -> Verdict {
    match (decision.allowed(), decision.warnings().next()) {
        (false, _) => Verdict::Deny,
        (true, Some(_)) => Verdict::Warn,
        (true, None) => Verdict::Allow,
    }
}

fn violation_line(violation: &Violation<'_>, censor: &Censor) -> String {
    let cause = if violation.is_error { ", on an evaluation error" } else { "" };
    format!("  {:?} by {}{cause}: {:?}", violation.action, violation.policy, censor.mask(violation.message))
}
