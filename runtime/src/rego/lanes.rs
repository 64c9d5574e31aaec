//! The index from a request's kind to the constraints that can match it, and to their merged read plan.
//!
//! A template can match any kind, so its reads would slow every request. Only constraints say which kinds are meant, and
//! they are data: the index belongs to the cluster's state, and is made anew when a constraint changes.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use super::data::Held;
use super::input::Parts;
use super::program::{Bundle, Entrypoint, TemplateEngine, reads_under};
use crate::decode::{RequestPlan, Wants};
use crate::program::Reads;
use crate::route::Route;
use crate::value::Field;

/// What `match` looks at, besides the labels that are always kept.
static MATCHED: Reads = Reads::Parts(
    &[(
        &Field::new("metadata"),
        Reads::Parts(
            &[
                (&Field::new("name"), Reads::SURFACE),
                (&Field::new("generateName"), Reads::SURFACE),
                (&Field::new("namespace"), Reads::SURFACE),
            ],
            None,
        ),
    )],
    None,
);
static WHOLE: LazyLock<RequestPlan> = LazyLock::new(RequestPlan::whole);

#[derive(Debug)]
pub(super) struct Lanes {
    /// The kinds that constraints name, sorted.
    named: Vec<(Box<str>, Lane)>,
    others: Lane,
}

/// What judges the requests for one kind.
#[derive(Debug, Default)]
pub(crate) struct Lane {
    /// By their templates' kinds, and then by name.
    pub constraints: Vec<Held>,
    /// What templates read of `input.review`.
    pub review: Parts,
    /// What OPA's rules read of `input.request`.
    pub request: Parts,
    wants: Wants,
    plans: OnceLock<Plans>,
}

/// The id of some routes, and for each of them the plan that has both its reads and a lane's.
type Plans = (u64, Box<[OnceLock<Box<RequestPlan>>]>);

impl Lanes {
    pub fn new<'h>(bundle: &'static Bundle, all: impl Iterator<Item = &'h Held> + Clone) -> Self {
        let lane = |kind| {
            let constraints = all.clone().filter(|held| held.get().criteria.may_name(kind));
            Lane::new(bundle, constraints.cloned().collect())
        };
        let kinds = all.clone().flat_map(|held| held.get().criteria.kinds);
        let kinds: BTreeSet<_> = kinds.flat_map(|(_, kinds)| kinds.iter().copied()).collect();
        Lanes { named: kinds.into_iter().map(|kind| (kind.into(), lane(kind))).collect(), others: lane("*") }
    }

    #[inline]
    pub fn of(&self, kind: &str) -> &Lane {
        let position = self.named.binary_search_by(|(named, _)| (**named).cmp(kind)).ok();
        position.and_then(|position| self.named.get(position)).map_or(&self.others, |(_, lane)| lane)
    }
}

impl Lane {
    fn new(bundle: &'static Bundle, constraints: Vec<Held>) -> Self {
        let mut lane = Lane::default();
        for of_template in constraints.chunk_by(|a, b| std::ptr::eq(a.template, b.template)) {
            match of_template.first().map(|held| &held.template.engine) {
                Some(TemplateEngine::Rego(entry)) => {
                    lane.review = lane.review.and(add(&mut lane.wants, entry, "review"))
                }
                Some(TemplateEngine::Cel(policy)) => lane.wants.add_policy(policy),
                None => {}
            }
        }
        if let Some((entry, _)) = &bundle.admission {
            lane.request = add(&mut lane.wants, entry, "request");
        }
        // Last, so that a decoded key is the compiled code's own name, which it finds by address.
        if !constraints.is_empty() {
            lane.wants.add([&MATCHED; 2], false);
        }
        Lane { constraints, ..lane }
    }

    #[inline]
    pub fn plan<'l>(&'l self, route: &'l Route) -> &'l RequestPlan {
        let (routes, position, count) = route.place;
        let (owner, plans) = self.plans.get_or_init(|| (routes, (0..count).map(|_| OnceLock::new()).collect()));
        match plans.get(position) {
            Some(plan) if *owner == routes => plan.get_or_init(|| Box::new(route.plan_with(&self.wants))),
            // The state is shared with another set of the same policies, which came first.
            _ => &WHOLE,
        }
    }
}

/// Adds what a rule reads of the request, which it finds under `key`.
fn add(wants: &mut Wants, entry: &'static Entrypoint, key: &str) -> Parts {
    let request = reads_under(&[&entry.input], key);
    let parts = Parts::read_by(&request);
    // Gatekeeper shows a deleted object as `object` too.
    for reads in reads_under(&request, "object") {
        wants.add([reads, if key == "review" { reads } else { &Reads::SURFACE }], false);
    }
    for reads in reads_under(&request, "oldObject") {
        wants.add([&Reads::SURFACE, reads], false);
    }
    wants.add([&Reads::SURFACE; 2], parts.has_details());
    parts
}
