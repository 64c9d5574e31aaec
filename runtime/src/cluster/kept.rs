//! What is kept of params, Namespaces and Pods: for each kind, the union of what can be read.

use std::sync::OnceLock;

use super::rbac;
use crate::convert::needs_whole_object;
use crate::decode::Plan;
use crate::program::{Policy, Program, split_api_version};
use crate::set::Settings;
use crate::value::Value;

/// A group and a kind.
type Name = (&'static str, &'static str);

const NAMESPACE: Name = ("", "Namespace");
const POD: Name = ("", "Pod");

#[derive(Debug)]
pub(super) struct Kept {
    program: &'static Program,
    /// A plan is made for the kind's first object.
    plans: Vec<(Name, OnceLock<Plan>)>,
}

fn param_kind(policy: &Policy) -> Option<Name> {
    policy.param_kind.map(|(api_version, kind)| (split_api_version(api_version).0, kind))
}

impl Kept {
    pub fn new(program: &'static Program, settings: &Settings) -> Self {
        let mut names: Vec<_> = program.policies.iter().copied().filter_map(param_kind).chain([NAMESPACE]).collect();
        names.extend(settings.judges_pods().then_some(POD));
        names.retain(|_| !settings.keep_everything);
        names.sort_unstable();
        names.dedup();
        Kept { program, plans: names.into_iter().map(|name| (name, OnceLock::new())).collect() }
    }

    /// `None` if all of the object is kept, as it is where the runtime reads it too.
    pub fn plan(&self, object: &Value<'_>) -> Option<&Plan> {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        if matches!(kind, "CustomResourceDefinition" | "ValidatingAdmissionPolicyBinding")
            || needs_whole_object(split_api_version(api_version).0, kind)
            || rbac::Kind::of(api_version, kind).is_some()
            || split_api_version(api_version).0.ends_with(".gatekeeper.sh")
        {
            return None;
        }
        let wanted = (split_api_version(api_version).0, kind);
        let (name, plan) = self.plans.iter().find(|(name, _)| *name == wanted)?;
        let reads = |policy| {
            [
                (param_kind(policy) == Some(*name)).then_some(&policy.params),
                (*name == NAMESPACE).then_some(&policy.namespace_object),
            ]
        };
        let all = self.program.policies.iter().copied().flat_map(reads).flatten();
        #[cfg(feature = "pod-security")]
        let all = all.chain(crate::pod_security::reads::of_existing_pod().into_iter().filter(|_| *name == POD));
        Some(plan.get_or_init(|| Plan::of_state(all)))
    }
}
