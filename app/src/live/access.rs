//! What a binary reads of a cluster.

use celadmit::__private::Kind;
use celadmit::PolicySet;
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
        #[cfg_attr(not(feature = "rego"), allow(unused_mut))]
        let mut kinds = Watched::for_policies(policies);
        #[cfg(feature = "rego")]
        for kind in super::rego::always(policies)? {
            if !kinds.iter().any(|other| other.is(kind)) {
                kinds.push(kind);
            }
        }
        Ok(kinds)
    }

    /// Each distinct name is kept for as long as the process runs.
    #[cfg(feature = "rego")]
    pub(super) fn named(group: &str, version: &str, kind: &str) -> Self {
        use std::collections::BTreeSet;
        use std::sync::{Mutex, PoisonError};

        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut keep = |name| {
            let kept = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
            names.insert(kept);
            kept
        };
        Watched { api_version: keep(format!("{group}/{version}").trim_start_matches('/')), kind: keep(kind) }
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

    fn is_known_as(self, known: &Kind) -> bool {
        (known.group, known.kind) == (self.group(), self.kind)
    }

    /// Its resource's name is a guess.
    pub(super) fn resource(self) -> ApiResource {
        ApiResource::from_gvk(&GroupVersionKind::gvk(self.group(), self.version(), self.kind))
    }
}

/// What `serve` asks of a cluster, for the RBAC that `manifests` prints.
pub(crate) struct Access {
    /// The group and resource of each kind that it lists and watches. Namespaces are also fetched by name.
    pub(crate) watched: Vec<(String, String)>,
    /// The `apiVersion` and kind of params and synced objects whose CRD was not compiled in, so that their resource is a guess.
    pub(crate) guessed: Vec<(&'static str, &'static str)>,
    /// Whether it creates SubjectAccessReviews.
    pub(crate) authorizes: bool,
    /// Whether it lists the Pods of a namespace whose Pod Security level tightens.
    pub(crate) lists_pods: bool,
    /// What there is to say about `data.inventory`.
    pub(crate) notes: Vec<String>,
}

impl Access {
    pub(crate) fn of(policies: &PolicySet) -> Result<Self, Failure> {
        let authorizes = policies.program().policies.iter().any(|policy| policy.reads_authorizer);
        let lists_pods = policies.pod_security().is_some();
        let mut access = Access { watched: Vec::new(), guessed: Vec::new(), authorizes, lists_pods, notes: Vec::new() };
        let mut kinds = Watched::always(policies)?;
        #[cfg(feature = "rego")]
        {
            const FURTHER: &str = "the ClusterRole covers the synced kinds that were compiled in: if a Config or SyncSet \
                                   in the cluster names others, grant list and watch on them, or `serve` does not turn ready";
            let inventory = super::rego::Inventory::new(policies, &policies.cluster());
            let synced: Vec<_> = inventory.kinds().filter(|kind| !kinds.contains(kind)).collect();
            kinds.extend(synced);
            access.notes.extend(inventory.unsynced().into_iter().chain(inventory.is_read().then(|| FURTHER.into())));
        }
        // Any binding or constraint may come with a namespaceSelector.
        if !kinds.is_empty() && !kinds.contains(&NAMESPACES) {
            kinds.push(NAMESPACES);
        }
        for watched in kinds {
            #[cfg(feature = "rego")]
            if let Some(resource) = super::rego::resource(watched) {
                access.watched.push((watched.group().into(), resource));
                continue;
            }
            let known = (policies.program().kinds()).find(|known| watched.is_known_as(known));
            access
                .guessed
                .extend((known.is_none() && watched != NAMESPACES).then_some((watched.api_version, watched.kind)));
            let resource = known.map_or_else(|| watched.resource().plural, |known| known.resource.into());
            access.watched.push((watched.group().into(), resource));
        }
        Ok(access)
    }
}
