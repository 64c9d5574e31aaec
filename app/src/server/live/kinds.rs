//! The kinds that are watched.

use celadmit::PolicySet;
use celadmit::host::Kind;
use kube::core::{ApiResource, GroupVersionKind};

use crate::failure::Failure;

/// A kind that is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Watched {
    pub(super) api_version: &'static str,
    pub(super) kind: &'static str,
}

pub(super) const BINDINGS: Watched =
    Watched { api_version: "admissionregistration.k8s.io/v1", kind: "ValidatingAdmissionPolicyBinding" };
pub(super) const NAMESPACES: Watched = Watched { api_version: "v1", kind: "Namespace" };
pub(super) const PODS: Watched = Watched { api_version: "v1", kind: "Pod" };

impl Watched {
    /// The kinds that are watched from the start. Without Pod Security, Namespaces join them once a bound policy looks at them.
    pub(super) fn always(policies: &PolicySet) -> Result<Vec<Watched>, Failure> {
        let mut kinds = Watched::for_policies(policies);
        for kind in super::rego::always(policies)? {
            if !kinds.iter().any(|other| other.is(kind)) {
                kinds.push(kind);
            }
        }
        Ok(kinds)
    }

    /// Those of them that ValidatingAdmissionPolicies and Pod Security need.
    pub(super) fn for_policies(policies: &PolicySet) -> Vec<Watched> {
        let all = policies.program().policies;
        let mut kinds = Vec::from_iter((!all.is_empty()).then_some(BINDINGS));
        kinds.extend(policies.pod_security().is_some().then_some(NAMESPACES));
        for (api_version, kind) in all.iter().filter_map(|policy| policy.param_kind) {
            let watched = Watched { api_version, kind };
            let versions = || (policies.program().kinds()).filter(|known| watched.is_known_as(known));
            // All versions of a kind share one store, so one that is known not to exist must not stand for the others.
            let may_exist = versions().next().is_none() || versions().any(|known| known.version == watched.version());
            if may_exist && !kinds.iter().any(|other| other.is(watched)) {
                kinds.push(watched);
            }
        }
        kinds
    }

    pub(super) fn is(self, other: Watched) -> bool {
        self.kind == other.kind && self.group() == other.group()
    }

    pub(super) fn group(self) -> &'static str {
        self.api_version.split_once('/').unwrap_or_default().0
    }

    fn version(self) -> &'static str {
        self.api_version.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn is_known_as(self, known: &Kind) -> bool {
        (known.group, known.kind) == (self.group(), self.kind)
    }

    /// Its resource's name is a guess.
    pub(super) fn resource(self) -> ApiResource {
        ApiResource::from_gvk(&GroupVersionKind::gvk(self.group(), self.version(), self.kind))
    }
}
