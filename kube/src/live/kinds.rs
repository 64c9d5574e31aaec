//! The kinds that are watched.

use celadmit::PolicySet;
use celadmit::host::Kind;
use kube::core::{ApiResource, GroupVersionKind};

use crate::Error;
use crate::live::stage::Stage;

/// A kind that is watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Watched {
    pub(super) api_version: &'static str,
    /// For what is looked up with no CRD at hand, the name of its resource.
    pub(super) kind: &'static str,
}

const REGISTRATION: &str = "admissionregistration.k8s.io/v1";
/// Those in which a cluster may serve mutating policies and their bindings, which have the same fields in all.
const MUTATION_VERSIONS: [&str; 3] =
    [REGISTRATION, "admissionregistration.k8s.io/v1beta1", "admissionregistration.k8s.io/v1alpha1"];

pub(super) const BINDINGS: Watched = Watched { api_version: REGISTRATION, kind: "ValidatingAdmissionPolicyBinding" };
pub(super) const MUTATING_BINDINGS: Watched =
    Watched { api_version: REGISTRATION, kind: "MutatingAdmissionPolicyBinding" };
pub(super) const MUTATING_POLICIES: Watched = Watched { api_version: REGISTRATION, kind: "MutatingAdmissionPolicy" };
pub(super) const NAMESPACES: Watched = Watched { api_version: "v1", kind: "Namespace" };
pub(super) const PODS: Watched = Watched { api_version: "v1", kind: "Pod" };

impl Watched {
    /// The kinds that are watched from the start. Without Pod Security, Namespaces join them once a bound policy looks at them.
    pub(super) fn always(policies: &PolicySet, stages: &[Stage]) -> Result<Vec<Watched>, Error> {
        let mut kinds = Watched::for_policies(policies, stages);
        for kind in super::rego::always(policies)? {
            if !kinds.iter().any(|other| other.is(kind)) {
                kinds.push(kind);
            }
        }
        // Each version has a watch of its own, so that the API server converts the objects.
        for kind in super::lookups::of(policies, stages).into_iter().map(Watched::from) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        Ok(kinds)
    }

    /// Those of them that these stages' policies and Pod Security need.
    pub(super) fn for_policies(policies: &PolicySet, stages: &[Stage]) -> Vec<Watched> {
        let (mut all, mut kinds) = (Vec::new(), Vec::new());
        for stage in stages {
            let own = stage.policies(policies);
            match stage {
                // Kyverno's policies bind themselves.
                _ if own.iter().all(|policy| policy.kyverno.is_some()) => {}
                Stage::Validating => kinds.push(BINDINGS),
                Stage::Mutating => kinds.extend([MUTATING_BINDINGS, MUTATING_POLICIES]),
            }
            all.extend(own);
        }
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

    /// Whether a stock cluster lacks it before Kubernetes 1.36.
    pub(super) fn is_optional(self) -> bool {
        matches!(self, MUTATING_BINDINGS | MUTATING_POLICIES)
    }

    /// The versions to look for in a cluster. The first that it serves is watched.
    pub(super) fn candidates(self) -> Vec<Watched> {
        match self.is_optional() {
            true => MUTATION_VERSIONS.map(|api_version| Watched { api_version, ..self }).into(),
            false => vec![self],
        }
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
