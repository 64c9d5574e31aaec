//! What is kept of params, Namespaces and Pods: for each kind, the union of what can be read.

use std::sync::OnceLock;

use super::convert::needs_whole_object;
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
    /// Whether objects are kept whole.
    pub keep_everything: bool,
    /// What is read of the Pods that exist, if they are kept.
    pub pods: Option<[&'static Reads; 2]>,
    pub rego: Option<RegoData>,
}

/// The plan by which the objects of each kind are pruned.
#[derive(Debug)]
pub(super) struct KindPlans {
    pods: Option<[&'static Reads; 2]>,
    program: &'static Program,
    /// A plan is made for the kind's first object.
    plans: Vec<(Name, OnceLock<Plan>)>,
}

fn param_kind(policy: &Policy) -> Option<Name> {
    policy.param_kind.map(|(api_version, kind)| (split_api_version(api_version).0, kind))
}

impl KindPlans {
    pub fn new(&Retention { program, keep_everything, pods, .. }: &Retention) -> Self {
        let mut names: Vec<_> = program.policies.iter().copied().filter_map(param_kind).chain([NAMESPACE]).collect();
        names.extend(pods.and(Some(POD)));
        names.retain(|_| !keep_everything);
        names.sort_unstable();
        names.dedup();
        KindPlans { program, pods, plans: names.into_iter().map(|name| (name, OnceLock::new())).collect() }
    }

    /// `None` if all of the object is kept, as it is where the runtime reads it too.
    pub fn plan(&self, object: &Value<'_>) -> Option<&Plan> {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        let group = split_api_version(api_version).0;
        if matches!(kind, "CustomResourceDefinition" | "ValidatingAdmissionPolicyBinding")
            || needs_whole_object(group, kind)
            || rbac::Kind::of(api_version, kind).is_some()
            || group.ends_with(".gatekeeper.sh")
        {
            return None;
        }
        let (name, plan) = self.plans.iter().find(|(name, _)| *name == (group, kind))?;
        let reads = |policy| {
            [
                (param_kind(policy) == Some(*name)).then_some(&policy.params),
                (*name == NAMESPACE).then_some(&policy.namespace_object),
            ]
        };
        let all = self.program.policies.iter().copied().flat_map(reads).flatten();
        let of_pods = self.pods.into_iter().flatten().filter(|_| *name == POD);
        Some(plan.get_or_init(|| Plan::of_state(all.chain(of_pods))))
    }
}
