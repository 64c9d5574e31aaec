//! Holds a denial in mutating admission against what a case expects.

use super::model::{Expectation, Verdict};
use super::results::Difference;
use crate::offline::mutation::{Denial, Mutations, Outcome, policies};
use crate::report::mutation::REFUSED;
use crate::report::secrets::Censor;

impl Expectation {
    /// A policy's denial is an evaluation error, so the case must say that it expects one.
    pub(super) fn difference_from_denial(&self, mutations: &Mutations, denial: &Denial, censor: &Censor) -> Difference {
        let others = mutations.failures();
        let others = others.iter().filter(|failure| failure.turn.policy.fails_closed);
        let errors = Vec::from_iter(
            [(denial.policy, denial.cause.as_str())]
                .into_iter()
                .chain(others.map(|failure| (Some(failure.turn.policy), failure.message))),
        );
        let described = errors.iter().filter(|(policy, message)| {
            self.policy.as_deref().is_none_or(|name| policy.is_some_and(|policy| policy.name == name))
                && self.describes_message(message)
        });
        let may_be_denied = self.verdict.is_none_or(|verdict| verdict == Verdict::Deny) && self.needs_violation();
        let needs_more = self.cause.is_some() || !self.annotations.is_empty() || !self.object.is_empty();
        if may_be_denied && !needs_more && described.clone().any(|(policy, _)| policy.is_some() == self.is_error) {
            return None;
        }
        let mut lines = self.lines(censor);
        lines.push("actual: deny, in mutating admission".into());
        lines.extend(errors.iter().map(|(policy, message)| match policy {
            Some(own) => {
                format!("  Deny by {}, on an evaluation error: {:?}", own.name, censor.of_policy(own, message))
            }
            None => format!("  Deny by {REFUSED}: {:?}", censor.mask(message)),
        }));
        if may_be_denied && !self.is_error && described.clone().any(|(policy, _)| policy.is_some()) {
            lines.push("note: an evaluation error counts only where the case expects `error: true`".into());
        }
        Some(lines)
    }
}

/// Why the mutating policies left an object alone.
pub(super) fn skips(set: &celadmit::PolicySet, mutations: &Mutations) -> Vec<String> {
    if mutations.turns.is_empty() {
        let why = if policies(set).next().is_some() { "has a rule for this resource" } else { "is compiled in" };
        return vec![format!("note: no mutating policy {why}")];
    }
    let skipped = mutations.turns.iter().filter_map(|turn| match &turn.outcome {
        Outcome::Skipped(why) if turn.pass == 1 => Some(format!("note: {} was skipped: {why}", turn.policy.name)),
        _ => None,
    });
    skipped.collect()
}
