//! Runs the mutating policies, and takes down their trace.

use celadmit::host::{MutatingPolicy, MutationOutcome, Policy, StockPlugins};
use celadmit::{Evaluator, PolicySet, Scratch};
use celadmit_manifest::admit::Received;
use serde_json::Value;

use super::{Author, Denial, Effect, Mutations, Outcome, Revision, Turn};
use crate::offline::diff::Diff;

pub(crate) fn policies(set: &PolicySet) -> impl Iterator<Item = &'static Policy> + Clone + use<> {
    set.mutating_policies().iter().map(|own| &own.policy)
}

/// The name of each policy, and the text of each of its mutations.
pub(crate) fn expressions(set: &PolicySet) -> Vec<(&'static str, Vec<&'static str>)> {
    let sources = |own: &MutatingPolicy| own.mutations.iter().map(|mutation| mutation.source()).collect();
    let written = set.mutating_policies().iter().filter(|own| !own.policy.is_generated());
    written.map(|own| (own.policy.name, sources(own))).collect()
}

/// Mutates `received`, which is the object of `review`. The evaluator must trace.
pub(crate) fn run(
    (evaluator, plugins): (Evaluator<'_>, &StockPlugins),
    review: &[u8],
    received: &mut Received,
    scratch: &mut Scratch,
) -> Result<Mutations, Box<dyn std::error::Error>> {
    let mutated = evaluator.with_stock_plugins(plugins).mutate_review(review, scratch)?;
    let mut history = History { first: &received.object, latest: None, revisions: Vec::new() };
    let (mut turns, mut has_succeeded) = (Vec::new(), false);
    for traced in mutated.trace() {
        let (policy, binding, pass) = (traced.outline, traced.binding.map(String::from), traced.pass);
        let outcome = match &traced.outcome {
            MutationOutcome::Skipped(why) => Outcome::Skipped((*why).into()),
            MutationOutcome::Stopped(error) => Outcome::Stopped((*error).into()),
            MutationOutcome::Ran(steps) => {
                let mut effects = Vec::new();
                for (mutation, step) in steps.iter().enumerate() {
                    has_succeeded |= step.error.is_none();
                    let effect = match step.error {
                        Some(error) => Effect::Failed(error.into()),
                        None if step.is_changed() => {
                            history.add(None, |out| step.write_before(out))?;
                            let author = Author { policy, binding: binding.clone(), pass, mutation };
                            let is_changed = history.add(Some(author), |out| step.write_after(out))?;
                            if is_changed { Effect::Changed } else { Effect::Unchanged }
                        }
                        None => Effect::Unchanged,
                    };
                    effects.push((step.expression, effect));
                }
                Outcome::Ran(effects)
            }
        };
        turns.push(Turn { policy, binding, pass, is_excepted: traced.is_excepted(), outcome });
    }
    let find = |name: &str| {
        let named =
            turns.iter().filter(|turn| turn.policy.name == name && !matches!(turn.outcome, Outcome::Skipped(_)));
        named.min_by_key(|turn| !(turn.policy.fails_closed && turn.has_failed())).map(|turn| turn.policy)
    };
    let denial = mutated.denial().map(|denial| Denial {
        policy: denial.policy.and_then(find),
        binding: denial.binding.map(String::from),
        code: denial.code,
        reason: denial.reason,
        message: denial.message.into(),
        cause: denial.cause.into(),
    });
    let is_kept = denial.is_none() && has_succeeded;
    if is_kept && (mutated.is_changed() || history.latest.is_some()) {
        history.add(None, |out| mutated.write_object(out))?;
    }
    let History { latest, revisions, .. } = history;
    let object = latest.map(|(_, object)| object);
    let is_changed = object.as_ref().is_some_and(|object| *object != received.object);
    if is_kept {
        let object = object.unwrap_or_else(|| received.object.clone());
        received.replace(object);
    }
    Ok(Mutations { turns, revisions, is_changed, denial })
}

impl Turn {
    fn has_failed(&self) -> bool {
        match &self.outcome {
            Outcome::Ran(steps) => steps.iter().any(|(_, effect)| matches!(effect, Effect::Failed(_))),
            outcome => matches!(outcome, Outcome::Stopped(_)),
        }
    }
}

/// The states that the object goes through. Only the latest is kept.
struct History<'r> {
    first: &'r Value,
    /// Its JSON, and the object.
    latest: Option<(Vec<u8>, Value)>,
    revisions: Vec<Revision>,
}

impl History<'_> {
    /// Takes the next state, and says whether it differs.
    fn add(&mut self, author: Option<Author>, write: impl FnOnce(&mut Vec<u8>)) -> Result<bool, serde_json::Error> {
        let mut json = Vec::new();
        write(&mut json);
        if self.latest.as_ref().is_some_and(|(latest, _)| *latest == json) {
            return Ok(false);
        }
        let object = serde_json::from_slice(&json)?;
        let mut diff = Diff::between(self.latest.as_ref().map_or(self.first, |(_, latest)| latest), &object);
        // A policy may see a custom resource in another version, which changes nothing else.
        diff.changes.retain(|change| author.is_some() || change.path.strip_from("apiVersion").is_none());
        self.latest = Some((json, object));
        let differs = !diff.changes.is_empty();
        self.revisions.extend(differs.then_some(Revision { author, diff }));
        Ok(differs)
    }
}
