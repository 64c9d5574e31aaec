//! Holds a decision against what a case expects, and words both sides when they differ.

use celadmit::host::{Outcome, Trace};
use celadmit::{Action, Decision, Violation};

use super::model::{Expectation, ExpectedCause, Verdict};
use crate::report::record::{Cause, Finding, Record};
use crate::report::secrets::Censor;

pub(super) fn no_rule(policy: &str) -> String {
    format!("note: {policy} has no rule for this resource")
}

/// What a case can expect of a violation, whether a decision or one of conftest's rules gave it.
struct Breach<'a> {
    policy: &'a str,
    action: Action,
    message: &'a str,
    is_error: bool,
}

impl<'a> Breach<'a> {
    fn of(&Violation { policy, action, message, is_error, .. }: &Violation<'a>) -> Self {
        Breach { policy, action, message, is_error }
    }

    fn all_in(written: &'a Record) -> impl Iterator<Item = Self> {
        written.findings.iter().filter_map(|Finding { message, cause, .. }| match cause {
            Cause::Violation(own) => {
                Some(Breach { policy: &own.policy, action: own.action, message, is_error: own.is_error })
            }
            _ => None,
        })
    }
}

impl Expectation {
    /// Whether it can hold only if some policy is violated.
    pub(super) fn needs_violation(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Deny | Verdict::Warn))
            || self.is_error
            || [&self.policy, &self.message, &self.message_part].into_iter().any(Option::is_some)
    }

    /// Whether it names anything that only a policy gives.
    pub(super) fn concerns_policies(&self) -> bool {
        self.is_error
            || self.is_matched.is_some()
            || !self.annotations.is_empty()
            || [&self.policy, &self.message, &self.message_part].into_iter().any(Option::is_some)
    }

    /// `warnings` are those of the API server's validation, which found the object valid. `written` has the findings of
    /// conftest's rules.
    pub(super) fn holds(&self, decision: &Decision<'_>, written: &Record, warnings: &[String]) -> bool {
        let mut violations = decision.violations().iter().map(Breach::of).chain(Breach::all_in(written));
        let is_warned = self.verdict == Some(Verdict::Warn)
            && self.policy.is_none()
            && !self.is_error
            && warnings.iter().any(|warning| self.describes_message(warning));
        let violations_fit = if self.needs_violation() && !is_warned {
            violations.any(|violation| violation.is_error == self.is_error && self.describes(&violation))
        } else {
            !violations.any(|violation| violation.is_error)
        };
        let is_annotated = |(key, value): &(String, String)| {
            decision.audit_annotations().any(|found| found == (key.as_str(), value.as_str()))
        };
        // An object is of no use if it is denied, so a case that expects both must say so.
        let must_be_allowed = !self.object.is_empty() && !self.needs_violation();
        violations_fit
            && (decision.allowed() && !written.fails() || !must_be_allowed)
            && self.cause.is_none()
            && self.verdict.is_none_or(|verdict| verdict == verdict_of(decision, written, warnings))
            && self.annotations.iter().all(is_annotated)
    }

    fn describes(&self, violation: &Breach<'_>) -> bool {
        let action_fits = match self.verdict {
            Some(Verdict::Deny) => violation.action == Action::Deny,
            Some(Verdict::Warn) => violation.action == Action::Warn,
            Some(Verdict::Allow) | None => true,
        };
        action_fits
            && self.policy.as_deref().is_none_or(|policy| policy == violation.policy)
            && self.describes_message(violation.message)
    }

    pub(super) fn describes_message(&self, found: &str) -> bool {
        self.message.as_deref().is_none_or(|message| message == found)
            && self.message_part.as_deref().is_none_or(|part| found.contains(part))
    }

    /// Its own side of a difference.
    pub(super) fn lines(&self, censor: &Censor) -> Vec<String> {
        let verdict = self.verdict.or(self.cause.as_ref().map(|_| Verdict::Deny));
        let unstated = if self.object.is_empty() || self.needs_violation() { "any verdict" } else { "allow or warn" };
        let mut lines = vec![format!("expected ({}): {}", self.location, verdict.map_or(unstated, Verdict::word))];
        let own = [("policy", &self.policy), ("message", &self.message), ("messageContains", &self.message_part)];
        for (field, text) in own.into_iter().chain(self.cause.iter().flat_map(ExpectedCause::parts)) {
            lines.extend(text.iter().map(|text| format!("  {field}: {:?}", censor.mask(text))));
        }
        lines.extend(self.is_error.then(|| "  error: true".to_owned()));
        lines.extend(self.annotations.iter().map(|(key, value)| annotation_line(key, value, censor)));
        lines
    }

    /// Both sides, as lines. `why` gives those that explain the violation at a position, by a policy.
    pub(super) fn difference(
        &self,
        decision: &Decision<'_>,
        written: &Record,
        warnings: &[String],
        censor: &Censor,
        why: impl Fn(usize, &str) -> Vec<String>,
    ) -> Vec<String> {
        let mut lines = self.lines(censor);
        lines.push(format!("actual: {}", verdict_of(decision, written, warnings).word()));
        lines.extend(warnings.iter().map(|warning| format!("  Warn by validation: {:?}", censor.mask(warning))));
        for (position, violation) in decision.violations().iter().enumerate() {
            lines.push(violation_line(&Breach::of(violation), censor));
            // A binding with two actions gives one failure twice.
            if decision.evidence(position) != decision.evidence(position + 1) {
                lines.extend(why(position, violation.policy));
            }
        }
        lines.extend(Breach::all_in(written).map(|breach| violation_line(&breach, censor)));
        lines.extend(
            written.exceptions.iter().map(|(package, rule)| format!("note: an exception turned off {package}.{rule}")),
        );
        lines.extend(decision.audit_annotations().map(|(key, value)| annotation_line(key, value, censor)));
        // The trace knows nothing of conftest's rules.
        let is_moot = |note: &String| written.verdict.is_some() && note.ends_with(" rule for this resource");
        lines.extend(self.notes(decision, censor).into_iter().filter(|note| !is_moot(note)));
        lines
    }

    /// What the two sides do not show: why a violation does not count, or why there is none.
    fn notes(&self, decision: &Decision<'_>, censor: &Censor) -> Vec<String> {
        let violations = decision.violations();
        let mut notes = Vec::new();
        if !self.is_error && violations.iter().any(|found| found.is_error && self.describes(&Breach::of(found))) {
            notes.push("note: an evaluation error counts only where the case expects `error: true`".to_owned());
        }
        if self.cause.is_some() {
            notes.push("note: validation found no fault".to_owned());
            return notes;
        }
        if !self.needs_violation() {
            return notes;
        }
        let is_meant = |traced: &&Trace<'_>| self.policy.as_deref().is_none_or(|policy| policy == traced.policy);
        let meant: Vec<_> = decision.trace().iter().filter(is_meant).collect();
        if meant.is_empty() {
            notes.push(match &self.policy {
                Some(policy) => no_rule(policy),
                None => "note: no policy has a rule for this resource".to_owned(),
            });
        }
        for Trace { policy, outcome, .. } in meant {
            if violations.iter().any(|violation| violation.policy == *policy) {
                continue;
            }
            let ignored = |error| format!("note: {policy} ignored an error: {:?}", censor.of_named(policy, error));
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

fn verdict_of(decision: &Decision<'_>, written: &Record, warnings: &[String]) -> Verdict {
    let warns = decision.warnings().next().is_some() || !warnings.is_empty() || !written.findings.is_empty();
    match (decision.allowed() && !written.fails(), warns) {
        (false, _) => Verdict::Deny,
        (true, true) => Verdict::Warn,
        (true, false) => Verdict::Allow,
    }
}

fn annotation_line(key: &str, value: &str, censor: &Censor) -> String {
    format!("  annotation {key}: {:?}", censor.of_named(key.split('/').next().unwrap_or_default(), value))
}

fn violation_line(violation: &Breach<'_>, censor: &Censor) -> String {
    let cause = if violation.is_error { ", on an evaluation error" } else { "" };
    format!(
        "  {:?} by {}{cause}: {:?}",
        violation.action,
        violation.policy,
        censor.of_named(violation.policy, violation.message)
    )
}
