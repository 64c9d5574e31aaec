//! What a binary reads of a cluster.

use std::collections::BTreeSet;

use celadmit::PolicySet;
use k8s_openapi::api::rbac::v1::PolicyRule;

use super::kinds::{NAMESPACES, Watched};
use super::rego::{self, Inventory};
use crate::Error;
use crate::live::stage::Stage;

const FURTHER: &str = "the ClusterRole covers the synced kinds that were compiled in: if a Config or SyncSet in the \
                       cluster names others, grant list and watch on them, or `serve` does not turn ready";

/// What `serve` asks of a cluster, for the RBAC that `manifests` prints.
pub struct Access {
    /// The group and resource of each kind that it lists and watches. Namespaces are also fetched by name.
    pub watched: Vec<(String, String)>,
    /// The `apiVersion` and kind of params and synced objects whose CRD was not compiled in, so that their resource is a guess.
    pub guessed: Vec<(&'static str, &'static str)>,
    /// Whether it creates SubjectAccessReviews.
    pub authorizes: bool,
    /// Whether it lists the Pods of a namespace whose Pod Security level tightens.
    pub lists_pods: bool,
    /// What there is to say about `data.inventory`.
    pub notes: Vec<String>,
}

impl Access {
    /// What both stages of these policies need.
    pub fn of(policies: &PolicySet) -> Result<Self, Error> {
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
        let lookups = super::lookups::of(policies, &Stage::BOTH);
        for watched in kinds {
            let named = lookups.iter().find(|own| own.kind.is_none() && Watched::from(**own) == watched);
            if let Some(resource) = named.map(|own| own.resource.into()).or_else(|| rego::resource(watched)) {
                access.watched.push((watched.group().into(), resource));
                continue;
            }
            let known = (policies.program().kinds()).find(|known| watched.is_known_as(known));
            let is_guessed = known.is_none() && watched != NAMESPACES && !watched.is_optional();
            access.guessed.extend(is_guessed.then_some((watched.api_version, watched.kind)));
            let resource = known.map_or_else(|| watched.resource().plural, |known| known.resource.into());
            access.watched.push((watched.group().into(), resource));
        }
        // A resource may be watched in several versions.
        let mut seen = BTreeSet::new();
        access.watched.retain(|resource| seen.insert(resource.clone()));
        Ok(access)
    }

    /// The rules of a ClusterRole that grants it. Each has one group and one resource.
    pub fn rules(&self) -> Vec<PolicyRule> {
        let rule = |group: &str, resource: &str, verbs: &[&str]| PolicyRule {
            api_groups: Some(vec![group.into()]),
            resources: Some(vec![resource.into()]),
            verbs: verbs.iter().copied().map(String::from).collect(),
            ..PolicyRule::default()
        };
        let watch = |(group, resource): &(String, String)| {
            let is_fetched = group.is_empty() && resource == "namespaces";
            rule(group, resource, if is_fetched { &["get", "list", "watch"] } else { &["list", "watch"] })
        };
        let mut rules = Vec::from_iter(self.watched.iter().map(watch));
        rules.extend(self.lists_pods.then(|| rule("", "pods", &["list"])));
        rules.extend(self.authorizes.then(|| rule("authorization.k8s.io", "subjectaccessreviews", &["create"])));
        rules
    }
}
