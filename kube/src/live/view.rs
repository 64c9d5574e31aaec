//! The cluster as one request sees it: a snapshot, and what was fetched for that request.

use celadmit::{AccessCheck, Authorization, Cluster, Lookup, MemoryCluster, Object, Params, PolicyId};

use super::kinds::Watched;
use super::store::{Availability, Snapshot};
use crate::live::stage::Stage;

#[derive(Default)]
pub(super) struct Fetched {
    /// A request has only one.
    pub(super) namespace: Option<Lookup<Object>>,
    /// Those of the Namespace that the request is about, or why they could not be listed.
    pub(super) pods: Option<Result<Vec<Object>, String>>,
    pub(super) answers: Vec<(AccessCheck, Authorization)>,
}

pub(super) struct View<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) fetched: &'a Fetched,
}

impl Cluster for View<'_> {
    #[inline]
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        let stage = if policy.is_mutating() { Stage::Mutating } else { Stage::Validating };
        match self.snapshot.unreadable.iter().find(|((of, _), (named, _))| *of == stage && named == policy.name()) {
            Some((_, (_, why))) => Lookup::Failed(why.clone()),
            None => self.snapshot.cluster.bindings(policy),
        }
    }

    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        let Some((api_version, kind)) = policy.param_kind() else { return Lookup::Absent };
        // Where the cluster lacks the kind, only params that were embedded or given in files can stand in.
        let stands_in = || matches!(self.snapshot.base.params(policy), Lookup::Found(params) if !params.is_empty());
        match self.snapshot.availability(Watched { api_version, kind }) {
            Availability::Missing if !stands_in() => Lookup::Absent,
            Availability::Whole | Availability::Missing => self.snapshot.cluster.params(policy),
            // The API server would have had them, so `failurePolicy: Ignore` must not absorb this.
            Availability::Coming | Availability::Broken(_) => Lookup::Pending,
        }
    }

    fn objects(&self, api_version: &str, resource: &str) -> Lookup<&Params> {
        self.snapshot.looked_up(api_version, resource)
    }

    fn namespace(&self, name: &str) -> Lookup<&Object> {
        match (&self.fetched.namespace, self.snapshot.cluster.listed_namespace(name)) {
            (Some(Lookup::Found(namespace)), _) | (_, Some(namespace)) => Lookup::Found(namespace),
            (Some(Lookup::Absent), _) => Lookup::Absent,
            (Some(Lookup::Failed(why)), _) => Lookup::Failed(why.clone()),
            (Some(Lookup::Pending) | None, _) => Lookup::Pending,
        }
    }

    #[inline]
    fn in_memory(&self) -> Option<&MemoryCluster> {
        self.snapshot.is_whole.then_some(&self.snapshot.cluster)
    }

    fn definition(&self, group: &str, resource: &str) -> Option<&Object> {
        self.snapshot.cluster.definition(group, resource)
    }

    fn pods(&self, _namespace: &str) -> Lookup<&[Object]> {
        match &self.fetched.pods {
            Some(Ok(pods)) => Lookup::Found(pods),
            Some(Err(why)) => Lookup::Failed(why.clone()),
            None => Lookup::Pending,
        }
    }

    #[inline]
    fn rego(&self) -> Option<&celadmit::RegoData> {
        self.snapshot.cluster.rego()
    }

    #[inline]
    fn inventory_gap(&self, rule: &str) -> Option<&str> {
        self.snapshot.inventory.gap(rule)
    }

    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        let known = self.fetched.answers.iter().find(|(asked, _)| asked == check);
        known.map_or(Lookup::Pending, |(_, answer)| Lookup::Found(answer.clone()))
    }
}
