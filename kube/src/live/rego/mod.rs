//! What Gatekeeper's templates and OPA's rules need of a cluster: constraints, configuration and inventory.

mod lookups;
mod state;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit::host::rego::{Constraint, Template};
use celadmit::host::{Operation, lists};
use celadmit::{Cluster, PolicySet};

pub(super) use self::state::Inventory;
use super::Decider;
use super::kinds::Watched;
use crate::Error;

const CONFIGS: Watched = Watched { api_version: "config.gatekeeper.sh/v1alpha1", kind: "Config" };
const SYNC_SETS: Watched = Watched { api_version: "syncset.gatekeeper.sh/v1alpha1", kind: "SyncSet" };
/// The version that Gatekeeper stores.
const CONSTRAINTS_VERSION: &str = "constraints.gatekeeper.sh/v1beta1";

/// The kinds that are watched whatever is synced.
pub(super) fn always(policies: &PolicySet) -> Result<Vec<Watched>, Error> {
    let Some(bundle) = policies.rego() else { return Ok(Vec::new()) };
    let mut kinds: Vec<_> = (bundle.templates.iter())
        .map(|template| Watched { api_version: CONSTRAINTS_VERSION, kind: template.kind })
        .collect();
    let syncs = bundle.entries().any(|rule| !lookups::in_inventory(rule).is_empty());
    kinds.extend((syncs || !bundle.templates.is_empty()).then_some(CONFIGS));
    kinds.extend(syncs.then_some(SYNC_SETS));
    kinds.extend(lookups::by_resource(policies)?);
    Ok(kinds)
}

/// The resource of a kind of Gatekeeper's own.
pub(super) fn resource(kind: Watched) -> Option<String> {
    match kind {
        CONFIGS | SYNC_SETS => Some(kind.kind.to_ascii_lowercase() + "s"),
        _ => (kind.group() == CONSTRAINTS).then(|| kind.kind.to_ascii_lowercase()),
    }
}

impl Watched {
    /// Each distinct name is kept for as long as the process runs.
    fn named(group: &str, version: &str, kind: &str) -> Self {
        static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut keep = |name| {
            let kept = names.get(name).copied().unwrap_or_else(|| String::from(name).leak());
            names.insert(kept);
            kept
        };
        Watched { api_version: keep(format!("{group}/{version}").trim_start_matches('/')), kind: keep(kind) }
    }
}

impl Decider {
    /// Whether a constraint or OPA's rules judge the stored objects of a kind, or without one, of any kind in the group.
    pub fn constrains(&self, group: &str, kind: Option<&str>) -> bool {
        let in_group = |(groups, _): &(&[&str], &[&str])| groups.is_empty() || lists(groups, group);
        let names = |(_, Constraint { criteria, .. }): (&Template, &Constraint<'_>)| match kind {
            Some(kind) => criteria.names(group, kind),
            None => criteria.kinds.is_empty() || criteria.kinds.iter().any(in_group),
        };
        let operations = self.0.policies.rego().and_then(|bundle| Some(bundle.admission.as_ref()?.1));
        operations.is_some_and(|operations| operations.contains(&Operation::Create))
            || self.0.store.published.load().cluster.rego().is_some_and(|data| data.constraints().any(names))
    }
}
