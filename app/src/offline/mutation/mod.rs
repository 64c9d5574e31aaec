//! What the mutating policies did with one request, as plain data that outlives the evaluation.

#[cfg_attr(not(feature = "mutation"), path = "without_mutation.rs")]
mod engine;

use celadmit::PolicySet;
use celadmit::host::Policy;
use celadmit_manifest::document::Document;

pub(crate) use self::engine::{expressions, policies, run};
use super::diff::Diff;
use super::kyverno::Role;

pub(crate) const POLICY_KIND: &str = "MutatingAdmissionPolicy";
pub(crate) const BINDING_KIND: &str = "MutatingAdmissionPolicyBinding";

/// The default is that of a request which no mutating policy saw.
#[derive(Default)]
pub(crate) struct Mutations {
    pub(crate) turns: Vec<Turn>,
    /// Each change of the object, in order.
    pub(crate) revisions: Vec<Revision>,
    /// Whether the object ended up other than it came.
    pub(crate) is_changed: bool,
    pub(crate) denial: Option<Denial>,
}

/// What became of a policy under one binding and param, in one pass.
pub(crate) struct Turn {
    pub(crate) policy: &'static Policy,
    pub(crate) binding: Option<String>,
    pub(crate) pass: u8,
    /// Whether it was skipped for one of Kyverno's exceptions.
    pub(crate) is_excepted: bool,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    Skipped(String),
    /// By an error in its configuration or its match conditions.
    Stopped(String),
    /// Each mutation's expression and effect, in order.
    Ran(Vec<(&'static str, Effect)>),
}

pub(crate) enum Effect {
    Changed,
    Unchanged,
    Failed(String),
}

pub(crate) struct Revision {
    /// `None` for the stock admission plugins, which run again between the passes.
    pub(crate) author: Option<Author>,
    pub(crate) diff: Diff,
}

/// One mutation of a policy.
pub(crate) struct Author {
    pub(crate) policy: &'static Policy,
    pub(crate) binding: Option<String>,
    pub(crate) pass: u8,
    /// Its index in `mutations`.
    pub(crate) mutation: usize,
}

/// Why the request ended before validation.
pub(crate) struct Denial {
    /// `None` if the API server refused what the policies made.
    pub(crate) policy: Option<&'static Policy>,
    pub(crate) binding: Option<String>,
    pub(crate) code: u16,
    pub(crate) reason: &'static str,
    /// The API server's whole message.
    pub(crate) message: String,
    /// The end of that, without the names of the policy and the binding.
    pub(crate) cause: String,
}

/// An error in a turn.
pub(crate) struct Failure<'m> {
    pub(crate) turn: &'m Turn,
    pub(crate) expression: Option<&'static str>,
    pub(crate) message: &'m str,
}

impl Mutations {
    /// The policies that applied.
    pub(crate) fn applied(&self) -> impl Iterator<Item = &'static Policy> + Clone {
        let applies = |turn: &&Turn| turn.is_excepted || !matches!(turn.outcome, Outcome::Skipped(_));
        self.turns.iter().filter(applies).map(|turn| turn.policy)
    }

    /// Every error but the one that the denial gives. One that comes again in the second pass is given once.
    pub(crate) fn failures(&self) -> Vec<Failure<'_>> {
        let mut all = Vec::new();
        for turn in &self.turns {
            match &turn.outcome {
                Outcome::Skipped(_) => {}
                Outcome::Stopped(message) => all.push(Failure { turn, expression: None, message }),
                Outcome::Ran(steps) => all.extend(steps.iter().filter_map(|(expression, effect)| match effect {
                    Effect::Failed(message) => Some(Failure { turn, expression: Some(*expression), message }),
                    _ => None,
                })),
            }
        }
        let mut seen = std::collections::HashSet::new();
        let is_denial = |failure: &Failure<'_>| {
            self.denial.as_ref().is_some_and(|denial| {
                denial.policy.is_none_or(|policy| policy.name == failure.turn.policy.name)
                    && (denial.message.ends_with(failure.message) || denial.cause == failure.message)
            })
        };
        all.retain(|own| !is_denial(own) && seen.insert((own.turn.policy.name, &own.turn.binding, own.message)));
        all
    }

    /// Where a field of the mutated object was when the object came, and the last policy that wrote it.
    pub(crate) fn source_of(&self, field: &str) -> (String, Option<&'static str>) {
        let (mut field, mut writer) = (field.to_owned(), None);
        for Revision { author, diff } in self.revisions.iter().rev() {
            let (source, is_new) = diff.source_of(&field);
            field = source;
            if is_new && writer.is_none() {
                writer = Some(author.as_ref().map(|author| author.policy.name));
            }
        }
        (field, writer.flatten())
    }
}

/// The names of all policies, the mutating ones first.
pub(crate) fn and_others(set: &PolicySet) -> impl Iterator<Item = &'static str> {
    named(set).map(|policy| policy.name).chain(set.names())
}

/// The first mutating policy of each name. Kyverno's generated rules have their policy's.
pub(crate) fn named(set: &PolicySet) -> impl Iterator<Item = &'static Policy> + use<> {
    let mut last = None;
    policies(set).filter(move |policy| last.replace(policy.name) != Some(policy.name))
}

/// The warning for a mutating policy that was given as cluster state, where it changes no object.
pub(crate) fn uncompiled(set: &PolicySet, document: &Document) -> Option<String> {
    let (kind, name) = (document.kind(), document.name());
    let is_kyvernos = Role::of(document.api_version(), kind) == Some(Role::Mutates);
    let is_it = |policy: &Policy| policy.name == name && policy.kyverno.is_some() == is_kyvernos;
    ((is_kyvernos || kind == POLICY_KIND) && !policies(set).any(is_it)).then(|| {
        format!(
            "the {kind} {name:?} is not compiled in, so objects are judged without its changes; add it to the policies"
        )
    })
}
