//! What is kept of params, Namespaces and Pods: for each kind, the union of what can be read.

use std::sync::OnceLock;

use super::convert::needs_whole_object;
use super::memory::{BINDING, MUTATING_BINDING};
use super::rbac;
use super::rego::RegoData;
use crate::decoding::{Plan, Reads};
use crate::program::{Policy, Program, split_api_version};
use crate::values::Value;

/// A group and a kind.
type Name = (&'static str, &'static str);

const NAMESPACE: Name = ("", "Namespace");
const POD: Name = ("", "Pod");

/// What the engines of a set need the cluster's state to keep, beyond what policies read.
pub(crate) struct Retention {
    pub program: &'static Program,
    /// The mutating policies, sorted by name.
    pub mutating: Vec<&'static Policy>,
    /// Their embedded bindings, as JSON.
    pub mutating_bindings: &'static [&'static str],
    /// Whether objects are kept whole.
    pub keep_everything: bool,
    /// What is read of the Pods that exist, if they are kept.
    pub pods: Option<[&'static Reads; 2]>,
    pub rego: Option<RegoData>,
}

impl Retention {
    pub fn new(program: &'static Program, keep_everything: bool) -> Self {
        Retention { program, mutating: Vec::new(), mutating_bindings: &[], keep_everything, pods: None, rego: None }
    }

    /// The validating policies, and then the mutating ones.
    pub(super) fn policies(&self) -> impl Iterator<Item = &'static Policy> {
        self.program.policies.iter().chain(&self.mutating).copied()
    }
}

/// The plan by which the objects of each kind are pruned.
#[derive(Debug)]
pub(super) struct KindPlans {
    pods: Option<[&'static Reads; 2]>,
    policies: Vec<&'static Policy>,
    /// A plan is made for the kind's first object.
    plans: Vec<(Name, OnceLock<Plan>)>,
}

fn param_kind(policy: &Policy) -> Option<Name> {
    policy.param_kind.map(|(api_version, kind)| (split_api_version(api_version).0, kind))
}

impl KindPlans {
    pub fn new(retention: &Retention) -> Self {
        let (&Retention { keep_everything, pods, .. }, policies) = (retention, retention.policies().collect());
        let mut names: Vec<_> = retention.policies().filter_map(param_kind).chain([NAMESPACE]).collect();
        names.extend(pods.and(Some(POD)));
        // What is looked up is kept whole.
        let lookups = Vec::from_iter(retention.policies().flat_map(Policy::lookups));
        names.retain(|name| !keep_everything && !lookups.iter().any(|of| of.may_cover(retention.program, *name)));
        names.sort_unstable();
        names.dedup();
        KindPlans { policies, pods, plans: names.into_iter().map(|name| (name, OnceLock::new())).collect() }
    }

    /// `None` if all of the object is kept, as it is where the runtime reads it too.
    pub fn plan(&self, object: &Value<'_>) -> Option<&Plan> {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        let group = split_api_version(api_version).0;
        if matches!(kind, "CustomResourceDefinition" | BINDING | MUTATING_BINDING)
            || needs_whole_object(group, kind)
            || rbac::Kind::of(api_version, kind).is_some()
            || group.ends_with(".gatekeeper.sh")
        {
            return None;
        }
        #[cfg(feature = "admit")]
        if crate::scheme::StockPlugins::reads(api_version, kind) {
            return None;
        }
        let (name, plan) = self.plans.iter().find(|(name, _)| *name == (group, kind))?;
        let reads = |policy| {
            [
                (param_kind(policy) == Some(*name)).then_some(&policy.params),
                (*name == NAMESPACE).then_some(&policy.namespace_object),
            ]
        };
        let all = self.policies.iter().copied().flat_map(reads).flatten();
        let of_pods = self.pods.into_iter().flatten().filter(|_| *name == POD);
        Some(plan.get_or_init(|| Plan::of_state(all.chain(of_pods))))
    }
}
