//! The index from a resource to what can judge it, and to the plan by which its requests are read.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use super::engines::Engines;
use crate::decoding::{Planner, RequestPlan, RequestReads, RouteId};
use crate::engines::RouteKey;
use crate::engines::policies::Candidates;
use crate::state::convert::CompiledCrds;
use crate::state::schedule::Schedule;
use crate::state::{Cluster, MemoryCluster};
use crate::values::{Admission, Qualified, shorter_first};

pub(super) static WHOLE: LazyLock<RequestPlan> = LazyLock::new(RequestPlan::whole);

#[derive(Debug)]
pub(super) struct Router {
    pub engines: Engines,
    /// Whether no plan leaves anything out.
    pub keep_everything: bool,
    pub definitions: CompiledCrds,
    /// In [`key_order`]. A route is made at its first request, so that start-up does not pay for resources that never come.
    routes: Vec<(RouteKey, OnceLock<Route>)>,
    fallback: OnceLock<Route>,
    /// Tells its plans in a cluster's state from those of another router.
    identity: Arc<()>,
    /// The CRDs that were compiled in, with no code for their rules. They are read when `admit` first needs one.
    #[cfg(feature = "admit")]
    pub schemas: OnceLock<Vec<crate::scheme::CustomSchemas>>,
    /// It fills in defaults for a set with no mutating policy.
    #[cfg(feature = "mutation")]
    pub idle_mutator: OnceLock<crate::engines::mutation::Mutator>,
}

#[derive(Debug)]
pub(super) struct Route {
    /// For any bindings.
    plan: OnceLock<RequestPlan>,
    /// What is read besides what the candidates read.
    wants: RequestReads,
    position: usize,
    pub candidates: Candidates,
}

impl Router {
    pub fn new(engines: Engines, keep_everything: bool) -> Self {
        let mut keys = BTreeSet::from_iter(engines.resources());
        // A request may meet a rule for all of its group and one for its resource in all groups.
        let whole_groups: Vec<_> = keys.iter().filter(|key| key.0 == "*").map(|key| key.1).collect();
        for (resource, _) in keys.clone().into_iter().filter(|key| key.1 == "*") {
            keys.extend(whole_groups.iter().map(|group| (resource, *group)));
        }
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable_by(|a, b| key_order(*a, *b));
        Router {
            definitions: CompiledCrds::new(engines.program()),
            engines,
            keep_everything,
            routes: keys.into_iter().map(|key| (key, OnceLock::new())).collect(),
            fallback: OnceLock::new(),
            identity: Arc::new(()),
            #[cfg(feature = "admit")]
            schemas: OnceLock::new(),
            #[cfg(feature = "mutation")]
            idle_mutator: OnceLock::new(),
        }
    }

    fn find(&self, resource: Qualified<'_>) -> &Route {
        for wanted in [(resource.name, resource.group), (resource.name, "*"), ("*", resource.group)] {
            if let Ok(position) = self.routes.binary_search_by(|(key, _)| key_order(*key, wanted)) {
                let (key, route) = &self.routes[position];
                return route.get_or_init(|| self.route(*key, position));
            }
        }
        self.fallback.get_or_init(|| self.route(("*", "*"), self.routes.len()))
    }

    fn route(&self, key: RouteKey, position: usize) -> Route {
        let mut wants = RequestReads::default();
        wants.whole = self.keep_everything;
        let candidates = self.engines.route(key, &mut wants);
        Route { plan: OnceLock::new(), wants, position, candidates }
    }

    #[inline]
    fn id(&self, route: &Route) -> RouteId<'_> {
        RouteId { router: &self.identity, routes: self.routes.len() + 1, position: route.position }
    }
}

impl Route {
    /// The policies' reads come first, so that a decoded key is the compiled code's own name, which it finds by address.
    fn reads(&self, cluster: Option<&MemoryCluster>) -> RequestReads {
        let mut reads = RequestReads::default();
        self.candidates.add_reads(cluster, &mut reads);
        reads.and(&self.wants)
    }
}

impl<'r> Routing<'r> {
    #[inline]
    pub fn schedule(self, route: &Route) -> Option<&'r Schedule> {
        let cluster = self.cluster.in_memory().filter(|_| !self.router.engines.program().policies.is_empty())?;
        cluster.prepared.schedules.get(self.router.id(route), || route.candidates.schedule(cluster))
    }
}

#[inline]
fn key_order(a: (&str, &str), b: (&str, &str)) -> Ordering {
    shorter_first(a.0, b.0).then_with(|| shorter_first(a.1, b.1))
}

/// A router, with the state that its plans can depend on.
#[derive(Clone, Copy)]
pub(super) struct Routing<'r> {
    pub router: &'r Router,
    pub cluster: &'r dyn Cluster,
    /// Whether this request is decoded whole, since its values will be shown.
    pub is_whole: bool,
}

impl<'r> Planner<'r> for Routing<'r> {
    type Route = &'r Route;

    #[inline]
    fn find(self, admission: &Admission<'_>) -> (&'r Route, &'r RequestPlan) {
        let route = self.router.find(admission.resource);
        if self.is_whole {
            return (route, &WHOLE);
        }
        let id = self.router.id(route);
        if let Some(state) = self.router.engines.state_reads(self.cluster, admission.kind.name) {
            let merged = state.plans.get(id, || RequestPlan::new(&route.reads(None).and(&state.reads)));
            return (route, merged.unwrap_or(&WHOLE));
        }
        let of_bound = |it: &'r MemoryCluster| it.prepared.plans.get(id, || RequestPlan::new(&route.reads(Some(it))));
        let plan = self.cluster.in_memory().and_then(of_bound);
        (route, plan.unwrap_or_else(|| route.plan.get_or_init(|| RequestPlan::new(&route.reads(None)))))
    }
}
