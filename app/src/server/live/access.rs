//! What a binary reads of a cluster.

use celadmit::PolicySet;

use super::kinds::{NAMESPACES, Watched};
use super::rego::{self, Inventory};
use crate::failure::Failure;
use crate::server::stage::Stage;

const FURTHER: &str = "the ClusterRole covers the synced kinds that were compiled in: if a Config or SyncSet in the \
                       cluster names others, grant list and watch on them, or `serve` does not turn ready";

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
        let authorizes =
            Stage::BOTH.into_iter().flat_map(|stage| stage.policies(policies)).any(|policy| policy.reads_authorizer);
        let lists_pods = policies.pod_security().is_some();
        let mut access = Access { watched: Vec::new(), guessed: Vec::new(), authorizes, lists_pods, notes: Vec::new() };
        let mut kinds = Watched::always(policies, &Stage::BOTH)?;
        let inventory = Inventory::new(policies, &policies.cluster());
        kinds.extend(Vec::from_iter(inventory.kinds().filter(|kind| !kinds.contains(kind))));
        access.notes.extend(inventory.unsynced().into_iter().chain(inventory.is_read().then(|| FURTHER.into())));
        // Any binding or constraint may come with a namespaceSelector.
        if !kinds.is_empty() && !kinds.contains(&NAMESPACES) {
            kinds.push(NAMESPACES);
        }
        for watched in kinds {
            if let Some(resource) = rego::resource(watched) {
                access.watched.push((watched.group().into(), resource));
                continue;
            }
            let known = (policies.program().kinds()).find(|known| watched.is_known_as(known));
            let is_guessed = known.is_none() && watched != NAMESPACES && !watched.is_optional();
            access.guessed.extend(is_guessed.then_some((watched.api_version, watched.kind)));
            let resource = known.map_or_else(|| watched.resource().plural, |known| known.resource.into());
            access.watched.push((watched.group().into(), resource));
        }
        Ok(access)
    }
}
