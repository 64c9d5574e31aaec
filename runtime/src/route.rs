//! The index from a resource to the policies that can match it, and to their merged read plan.

use std::collections::BTreeSet;
use std::sync::OnceLock;
#[cfg(feature = "rego")]
use std::sync::atomic::{AtomicU64, Ordering};

use crate::admission::{Admission, Qualified};
use crate::binding::{MatchResources, Operation, Rule, Scope};
use crate::convert::{AUTOSCALERS, Compiled, EVENT_GROUPS};
use crate::decode::{RequestPlan, Wants};
#[cfg(feature = "pod-security")]
use crate::pod_security::{POD_RESOURCES, Plugin, PodResource};
use crate::program::{Policy, Program};
#[cfg(feature = "rego")]
use crate::rego::RegoData;
use crate::set::Settings;

/// A resource and its group. `*` stands for every one that no rule names.
type Key = (&'static str, &'static str);

#[derive(Debug)]
pub(crate) struct Routes {
    pub program: &'static Program,
    /// Sorted. A route is made at its first request, so that start-up does not pay for resources that never come.
    routes: Vec<(Key, OnceLock<Route>)>,
    fallback: OnceLock<Route>,
    pub settings: Settings,
    pub definitions: Compiled,
    /// No other routes have it.
    #[cfg(feature = "rego")]
    id: u64,
}

/// Finds a request's route, and the plan by which it is read.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'r> {
    pub routes: &'r Routes,
    #[cfg(feature = "rego")]
    pub rego: Option<&'r RegoData>,
}

impl<'r> Planner<'r> {
    #[inline]
    pub fn find(self, admission: &Admission<'_>) -> (&'r Route, &'r RequestPlan) {
        let route = self.routes.find(admission.resource);
        #[cfg(feature = "rego")]
        if let Some(rego) = self.rego {
            return (route, rego.lane(admission.kind.name).plan(route));
        }
        (route, &route.plan)
    }
}

#[derive(Debug)]
pub(crate) struct Route {
    plan: RequestPlan,
    /// What the plan was made of. `None` if it keeps everything.
    #[cfg(feature = "rego")]
    wants: Option<Wants>,
    /// The id of its routes, its position among them, and their number.
    #[cfg(feature = "rego")]
    pub place: (u64, usize, usize),
    /// In the order of their names.
    pub candidates: Vec<Candidate>,
    /// The version that `Candidate::certain` speaks of.
    version: &'static str,
}

#[derive(Debug)]
pub(crate) struct Candidate {
    pub position: usize,
    pub policy: &'static Policy,
    /// A bit for each operation that matches with no further test.
    pub certain: u8,
}

impl Routes {
    pub fn new(program: &'static Program, settings: Settings) -> Self {
        let mut keys: BTreeSet<_> = EVENT_GROUPS.into_iter().map(|group| ("events", group)).collect();
        keys.insert(AUTOSCALERS);
        for rule in program.policies.iter().flat_map(|policy| policy.constraints.rules) {
            for (resource, _) in rule.resources {
                keys.extend(rule.groups.iter().map(|group| (*resource, *group)));
            }
        }
        #[cfg(feature = "pod-security")]
        keys.extend(POD_RESOURCES.iter().map(|carrier| (carrier.resource, carrier.group)));
        // A request may meet a rule for all of its group and one for its resource in all groups.
        let whole_groups: Vec<_> = keys.iter().filter(|key| key.0 == "*").map(|key| key.1).collect();
        for (resource, _) in keys.clone().into_iter().filter(|key| key.1 == "*") {
            keys.extend(whole_groups.iter().map(|group| (resource, *group)));
        }
        let routes: Vec<_> = keys.into_iter().map(|key| (key, OnceLock::new())).collect();
        #[cfg(feature = "rego")]
        static MADE: AtomicU64 = AtomicU64::new(0);
        Routes {
            program,
            routes,
            fallback: OnceLock::new(),
            settings,
            definitions: Compiled::new(program),
            #[cfg(feature = "rego")]
            id: MADE.fetch_add(1, Ordering::Relaxed),
        }
    }

    fn find(&self, resource: Qualified<'_>) -> &Route {
        for wanted in [(resource.name, resource.group), (resource.name, "*"), ("*", resource.group)] {
            if let Ok(position) = self.routes.binary_search_by(|(key, _)| (key.0, key.1).cmp(&wanted)) {
                let (key, route) = &self.routes[position];
                return route.get_or_init(|| self.route(*key, position));
            }
        }
        self.fallback.get_or_init(|| self.route(("*", "*"), self.routes.len()))
    }

    #[cfg_attr(not(feature = "rego"), allow(unused_variables))]
    fn route(&self, (resource, group): Key, position: usize) -> Route {
        let is_event = resource == "events" && EVENT_GROUPS.contains(&group);
        let reaches = |rule: &Rule<'_>| {
            (lists(rule.groups, group) || (is_event && EVENT_GROUPS.iter().any(|group| lists(rule.groups, group))))
                && rule.resources.iter().any(|(name, _)| lists(&[name], resource))
        };
        let reached: Vec<_> = (self.program.policies.iter().copied().enumerate())
            .filter(|(_, policy)| policy.constraints.rules.iter().any(reaches))
            .collect();
        let policies: Vec<_> = reached.iter().map(|found| found.1).collect();
        let version = (policies.iter().flat_map(|policy| policy.constraints.rules))
            .filter(|rule| reaches(rule))
            .flat_map(|rule| rule.versions.iter().copied())
            .find(|version| *version != "*")
            .unwrap_or("v1");
        let candidate = |(position, policy): (usize, &'static Policy)| {
            let certain = certain_operations(&policy.constraints, Qualified { group, version, name: resource });
            Candidate { position, policy, certain }
        };
        let mut wants = Wants::default();
        policies.iter().for_each(|policy| wants.add_policy(policy));
        #[cfg(feature = "pod-security")]
        if let (Some(Plugin { configuration, .. }), Some(carrier)) =
            (&self.settings.pod_security, PodResource::of(group, resource))
        {
            wants.add(carrier.reads(), configuration.reads_user());
        }
        // Converting an Event or an autoscaler moves its fields, so a policy may read any of them under another name.
        let may_convert = (is_event || (resource, group) == AUTOSCALERS) && !policies.is_empty();
        let keeps_all = self.settings.keep_everything || may_convert;
        let wants = (!keeps_all).then_some(wants);
        Route {
            plan: wants.as_ref().map_or_else(RequestPlan::whole, RequestPlan::new),
            #[cfg(feature = "rego")]
            wants,
            #[cfg(feature = "rego")]
            place: (self.id, position, self.routes.len() + 1),
            candidates: reached.into_iter().map(candidate).collect(),
            version,
        }
    }
}

impl Route {
    /// The plan that also keeps what others want.
    #[cfg(feature = "rego")]
    pub fn plan_with(&self, more: &Wants) -> RequestPlan {
        self.wants.as_ref().map_or_else(RequestPlan::whole, |own| RequestPlan::new(&own.and(more)))
    }

    /// The request's bit in `Candidate::certain`, or none if that does not speak of such a request.
    pub fn certainty_bit(&self, admission: &Admission<'_>) -> u8 {
        let plain = admission.subresource.is_empty()
            && admission.resource.version == self.version
            && admission.resource == admission.request_resource;
        if plain { bit(admission.operation) } else { 0 }
    }
}

fn bit(operation: Operation) -> u8 {
    1 << operation as u8
}

fn certain_operations(constraints: &MatchResources<'_>, resource: Qualified<'_>) -> u8 {
    if !(constraints.exclusions.is_empty() && constraints.namespaces.is_empty() && constraints.objects.is_empty()) {
        return 0;
    }
    (constraints.rules.iter())
        .filter(|rule| rule.names.is_empty() && rule.scope == Scope::Any && names_resource(rule, resource, ""))
        .flat_map(|rule| rule.operations)
        .fold(0, |bits, operation| bits | bit(*operation))
}

pub(crate) fn names_resource(rule: &Rule<'_>, resource: Qualified<'_>, subresource: &str) -> bool {
    lists(rule.groups, resource.group)
        && lists(rule.versions, resource.version)
        && rule.resources.iter().any(|(name, sub)| lists(&[name], resource.name) && lists(&[sub], subresource))
}

/// Whether a rule's list holds the name, or `*`.
pub fn lists(names: &[&str], name: &str) -> bool {
    names.iter().any(|listed| *listed == "*" || *listed == name)
}
