//! `--explain`: what became of each policy, and what each of its validations gave.

use std::collections::BTreeSet;
use std::sync::Arc;

use celadmit::host::{self, Outcome, Step, Trace};
use celadmit::{Decision, PolicySet, pod_security};

use super::evidence::Evidence;
use super::secrets::Censor;
use crate::failure::Failure;
use crate::offline::mutation::{self, Mutations};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Arguments {
    /// Show why each validation failed and which policies were skipped, or only for this policy (text and json)
    #[arg(long, value_name = "POLICY", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    explain: Option<Vec<String>>,
}

/// The policies to explain.
#[derive(Clone)]
pub(crate) enum Explain {
    Nothing,
    All,
    Only(Arc<[String]>),
}

pub(crate) struct Explanation {
    pub(crate) policies: Vec<Explained>,
    /// Whether the user named the policies.
    pub(crate) is_narrowed: bool,
}

/// What became of a policy under one binding and param.
pub(crate) struct Explained {
    pub(crate) policy: &'static str,
    pub(crate) binding: Option<String>,
    /// `binding` or `constraint`.
    pub(crate) binder: &'static str,
    /// For a mutating policy, 1 or 2. Its `validations` are then its mutations.
    pub(crate) pass: Option<u8>,
    /// `skipped`, `stopped` or `ran`.
    pub(crate) outcome: &'static str,
    pub(crate) reason: Option<String>,
    pub(crate) validations: Vec<Validated>,
}

pub(crate) struct Validated {
    pub(crate) expression: &'static str,
    /// `pass`, `fail` or `error`; for a mutation, `changed`, `unchanged` or `error`.
    pub(crate) result: &'static str,
    pub(crate) message: Option<String>,
    pub(crate) evidence: Option<Evidence>,
}

impl Arguments {
    pub(crate) fn resolve(&self, policies: &PolicySet) -> Result<Explain, Failure> {
        let Some(names) = &self.explain else { return Ok(Explain::Nothing) };
        if let Some(unknown) = names.iter().find(|name| !mutation::and_others(policies).any(|own| own == *name)) {
            let closest =
                mutation::and_others(policies).min_by_key(|own| strsim::osa_distance(&unknown.to_lowercase(), own));
            let help = closest.map(|name| format!("; did you mean {name:?}?")).unwrap_or_default();
            return Err(Failure(format!("--explain: no policy is named {unknown:?}{help}")));
        }
        Ok(if names.is_empty() { Explain::All } else { Explain::Only(names.as_slice().into()) })
    }
}

impl Explain {
    /// What the evaluator must gather. Every report names fields.
    pub(crate) fn detail(&self) -> host::Detail {
        if matches!(self, Explain::Nothing) { host::Detail::Fields } else { host::Detail::Values }
    }

    pub(super) fn of(&self, policies: &PolicySet, decision: &Decision<'_>, censor: &Censor) -> Option<Explanation> {
        self.explanation(|| {
            let (packages, _) = crate::offline::rego::packages(policies);
            let chosen =
                BTreeSet::from_iter(policies.names().filter(|name| self.covers(name) && !packages.contains(name)));
            chosen.into_iter().flat_map(|policy| explain(policies, policy, decision, censor)).collect()
        })
    }

    pub(crate) fn of_mutations(&self, set: &PolicySet, mutations: &Mutations, censor: &Censor) -> Option<Explanation> {
        self.explanation(|| {
            let chosen = mutation::named(set).filter(|policy| self.covers(policy.name));
            let mut all = Vec::from_iter(chosen.flat_map(|own| super::mutation::explained(own, mutations, censor)));
            all.sort_by_key(|own| own.pass);
            all
        })
    }

    /// Adds those of conftest's packages that are asked about. They run on every document, outside the decision.
    pub(crate) fn add_packages(&self, packages: &[&'static str], explanation: &mut Explanation) {
        explanation.policies.extend(packages.iter().filter(|name| self.covers(name)).map(|&policy| Explained {
            policy,
            binding: None,
            binder: "rule",
            pass: None,
            outcome: "ran",
            reason: None,
            validations: Vec::new(),
        }));
    }

    fn explanation(&self, policies: impl FnOnce() -> Vec<Explained>) -> Option<Explanation> {
        let is_narrowed = matches!(self, Explain::Only(_));
        (!matches!(self, Explain::Nothing)).then(|| Explanation { policies: policies(), is_narrowed })
    }

    fn covers(&self, name: &str) -> bool {
        !matches!(self, Explain::Only(names) if !names.iter().any(|own| own == name))
    }
}

/// What a policy's bindings are called: a template's are constraints.
pub(super) fn binder(policies: &PolicySet, name: &str) -> &'static str {
    if policies.program().named(name).is_empty() { "constraint" } else { "binding" }
}

fn explain(policies: &PolicySet, policy: &'static str, decision: &Decision<'_>, censor: &Censor) -> Vec<Explained> {
    let binder = binder(policies, policy);
    let why = match binder {
        "binding" => "no rule matches the request",
        _ if decision.denial().is_some_and(|denial| denial.policy == pod_security::NAME) => {
            "Pod Security denied the request first"
        }
        _ => "no constraint names the kind",
    };
    let validated = |step: &Step<'_>| Validated {
        expression: step.expression,
        result: match step.failure {
            None => "pass",
            Some(_) if step.is_error => "error",
            Some(_) => "fail",
        },
        message: step.failure.map(|text| censor.message(policies, policy, text)),
        evidence: step.evidence.map(|found| Evidence::of(Some(found), &censor.for_policy(policies, policy))),
    };
    let explained = |traced: Trace<'_>| {
        let (outcome, reason, steps): (&str, Option<String>, &[Step<'_>]) = match traced.outcome {
            Outcome::Skipped(why) => ("skipped", Some(why.into()), &[]),
            Outcome::Stopped(error) => ("stopped", Some(censor.message(policies, policy, error)), &[]),
            Outcome::Ran(steps) => ("ran", None, steps),
        };
        let (binding, validations) = (traced.binding.map(String::from), steps.iter().map(validated).collect());
        Explained { policy, binding, binder, pass: None, outcome, reason, validations }
    };
    let mut own: Vec<_> = decision.trace().iter().filter(|traced| traced.policy == policy).copied().collect();
    if own.is_empty() {
        own.push(Trace::new(policy, None, Outcome::Skipped(why)));
    }
    own.into_iter().map(explained).collect()
}
