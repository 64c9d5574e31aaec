//! The resources that Kyverno's policies look up: which watch keeps each, and whether its objects can be used.

use celadmit::host::LookedUp;
use celadmit::{Cluster, Lookup, Params, PolicySet};

use super::kinds::Watched;
use super::stage::Stage;
use super::store::{Availability, Snapshot, WatchStatus};

/// What the policies of these stages look up, each once.
pub(super) fn of(policies: &PolicySet, stages: &[Stage]) -> Vec<LookedUp> {
    let all = stages.iter().flat_map(|stage| stage.policies(policies));
    let mut lookups = Vec::from_iter(all.flat_map(|policy| policy.lookups()).copied());
    lookups.sort_unstable();
    lookups.dedup();
    lookups
}

impl From<LookedUp> for Watched {
    fn from(lookup: LookedUp) -> Self {
        Watched { api_version: lookup.api_version, kind: lookup.kind.unwrap_or(lookup.resource) }
    }
}

impl Snapshot {
    pub(super) fn looked_up(&self, api_version: &str, resource: &str) -> Lookup<&Params> {
        let objects = self.cluster.objects(api_version, resource);
        match self.lookup_availability(api_version, resource) {
            Availability::Whole => objects,
            // Where the cluster lacks the resource, only objects that were embedded or given in files can stand in.
            Availability::Missing if matches!(objects, Lookup::Found(own) if !own.is_empty()) => objects,
            Availability::Missing => Lookup::Absent,
            Availability::Coming => Lookup::Pending,
            Availability::Broken(why) => Lookup::Failed(why),
        }
    }

    /// Only a watch that has settled can tell that there is no such object.
    pub(super) fn lookup_availability(&self, api_version: &str, resource: &str) -> Availability {
        let mut lookups = self.lookups.iter().rev();
        let kind =
            lookups.find(|own| (own.resource, own.api_version) == (resource, api_version)).map(|own| (*own).into());
        let Some((kind, status)) = kind.and_then(|kind| Some((kind, self.watches.get(&kind)?))) else {
            return Availability::Broken("they are not watched".into());
        };
        match (self.availability(kind), status) {
            (Availability::Missing, WatchStatus { error: Some(why), .. }) => Availability::Broken(why.clone()),
            (Availability::Missing, WatchStatus { settled: false, .. }) => Availability::Coming,
            (availability, _) => availability,
        }
    }

    /// The kind that a watch's objects have.
    pub(super) fn kind_name(&self, watched: Watched) -> String {
        self.cluster.kind_of(watched.api_version, watched.kind).unwrap_or(watched.kind).into()
    }
}
