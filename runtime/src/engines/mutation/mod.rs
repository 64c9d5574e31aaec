//! MutatingAdmissionPolicies: which of them can match a resource, and what they make of an object.
//!
//! `passes` runs the policies once or twice. For each pass, `invocations` lists what matches, and `patching` applies one
//! mutation after another, by `apply` or `json_patch`. Kyverno's policies come between the passes, as its webhook does.

mod apply;
mod diff;
mod initializer;
mod invocations;
mod json_patch;
#[cfg(feature = "kyverno")]
mod kyverno;
mod limits;
mod origins;
mod passes;
mod patching;
mod report;
mod schemas;

use std::sync::OnceLock;

pub(crate) use diff::write_patch;
pub(crate) use report::Report;
pub use report::{MutationFailure, MutationOutcome, MutationStep, MutationTrace};

use self::schemas::CompiledSchemas;
use super::matching::{moves_fields, reaches};
use crate::decoding::{Reads, RequestPlan, RequestReads};
use crate::program::mutation::{MutatingPolicy, Mutations};
use crate::program::{Policy, Program};
use crate::scheme::StockPlugins;
use crate::state::{PolicyId, Retention};
use crate::values::Qualified;

/// How deep an object may nest. Patches, merges and the diff recurse along it.
const MAX_DEPTH: usize = 256;

/// Whose work the caller does.
#[derive(Clone, Copy)]
pub(crate) enum Host<'a> {
    /// A webhook's. The API server will decode the result.
    Webhook,
    /// The API server's, with its stock plugins if they are given.
    ApiServer(Option<&'a StockPlugins>),
}

impl<'a> Host<'a> {
    pub fn plugins(self) -> Option<&'a StockPlugins> {
        if let Host::ApiServer(plugins) = self { plugins } else { None }
    }
}

/// The mutating policies of a set.
#[derive(Debug)]
pub(crate) struct Mutator {
    pub mutations: &'static Mutations,
    pub outline: Vec<&'static Policy>,
    /// The position of the first policy in a cluster's state.
    first: u32,
    schemas: CompiledSchemas,
    plan: OnceLock<RequestPlan>,
}

impl Mutator {
    pub fn new(program: &Program, mutations: &'static Mutations) -> Self {
        Mutator {
            mutations,
            outline: mutations.policies.iter().map(|mutating| &mutating.policy).collect(),
            first: program.policies.len() as u32,
            schemas: CompiledSchemas::new(mutations.crds, program.minor),
            plan: OnceLock::new(),
        }
    }

    pub fn retain(&self, retention: &mut Retention) {
        retention.mutating.clone_from(&self.outline);
        retention.mutating_bindings = self.mutations.bindings;
    }

    /// The policies that can match a resource, in the order of their names.
    fn candidates(&self, resource: Qualified<'_>) -> impl Iterator<Item = (PolicyId, &'static MutatingPolicy)> {
        let can_match = move |policy: &Policy| {
            policy.constraints.rules.iter().any(|rule| reaches(rule, resource.name, resource.group))
        };
        ((self.first..).zip(self.mutations.policies.iter().copied()))
            .filter(move |(_, mutating)| can_match(&mutating.policy))
            .map(|(position, mutating)| (PolicyId { position, is_mutating: true, policy: &mutating.policy }, mutating))
    }

    pub fn can_match(&self, resource: Qualified<'_>) -> bool {
        self.candidates(resource).next().is_some()
    }

    /// What to keep of a request that a policy can match: all of the object, and what is read of the rest. `None` stands
    /// for everything.
    pub fn plan(&self, resource: Qualified<'_>) -> Option<&RequestPlan> {
        let of_all = || {
            let mut wants = RequestReads::default();
            for policy in &self.outline {
                wants.add([&Reads::Whole, &policy.old_object], policy.reads_request);
            }
            RequestPlan::new(&wants)
        };
        (!moves_fields(resource.name, resource.group)).then(|| self.plan.get_or_init(of_all))
    }
}
