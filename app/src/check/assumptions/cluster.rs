//! Finds the cluster state that an evaluation went by, though it was not given.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use celadmit::host::pod_security::Event;
use celadmit::host::{LookedUp, Outcome};
use celadmit::pod_security::{self, Level};
use celadmit::{AccessCheck, Authorization, Cluster, Decision, Lookup, MemoryCluster, Object, Params, PolicyId};
use celadmit_manifest::admit::Admitted;

use crate::check::judge::{Judge, Request};
use crate::offline::lookups::Lookups;
use crate::offline::mutation;
use crate::offline::pipeline::Prepared;
use crate::report::assumptions::{Assumption, Topic};

/// What the command line gave, and what it kept from counting.
#[derive(Default)]
pub(in crate::check) struct Given {
    /// The kinds of which the cluster holds an object before the input is applied.
    pub(in crate::check) kinds: BTreeSet<String>,
    /// The Namespaces that `--isolated` sets aside, and whether each has a label of Pod Security.
    pub(in crate::check) set_aside: HashMap<String, bool>,
}

/// A cluster that notes what one evaluation asks of it.
pub(in crate::check) struct Observed<'a> {
    cluster: &'a MemoryCluster,
    selected_by_labels: Cell<bool>,
    was_refused: Cell<bool>,
    /// Each policy that found no params, and their kind.
    missing_params: RefCell<Vec<(&'static str, &'static str)>>,
    /// The `apiVersion` and name of each resource that was listed, or that lacked an object.
    searched: RefCell<BTreeSet<(String, String)>>,
}

impl<'a> Observed<'a> {
    pub(in crate::check) fn new(cluster: &'a MemoryCluster) -> Self {
        Observed {
            cluster,
            selected_by_labels: false.into(),
            was_refused: false.into(),
            missing_params: vec![].into(),
            searched: RefCell::default(),
        }
    }
}

impl Cluster for Observed<'_> {
    fn bindings(&self, policy: PolicyId) -> Lookup<&[Object]> {
        self.cluster.bindings(policy)
    }

    fn params(&self, policy: PolicyId) -> Lookup<&Params> {
        self.cluster.params(policy)
    }

    fn objects(&self, api_version: &str, resource: &str) -> Lookup<&Params> {
        self.cluster.objects(api_version, resource)
    }

    fn namespace(&self, name: &str) -> Lookup<&Object> {
        self.cluster.namespace(name)
    }

    fn authorize(&self, check: &AccessCheck) -> Lookup<Authorization> {
        let answer = self.cluster.authorize(check);
        if !matches!(answer, Lookup::Found(Authorization { allowed: true, .. })) {
            self.was_refused.set(true);
        }
        answer
    }

    fn pods(&self, namespace: &str) -> Lookup<&[Object]> {
        self.cluster.pods(namespace)
    }

    fn definition(&self, group: &str, resource: &str) -> Option<&Object> {
        self.cluster.definition(group, resource)
    }

    fn rego(&self) -> Option<&celadmit::RegoData> {
        self.cluster.rego()
    }

    fn on_label_selector(&self) {
        self.selected_by_labels.set(true);
    }

    fn on_search(&self, api_version: &str, resource: &str) {
        self.searched.borrow_mut().insert((api_version.into(), resource.into()));
    }

    fn on_missing_params(&self, policy: &'static str, kind: &'static str) {
        self.missing_params.borrow_mut().push((policy, kind));
    }
}

impl Judge<'_> {
    /// There is no decision if the request ended in mutating admission.
    pub(in crate::check) fn assumed_state(
        &self,
        request: &Request<'_>,
        decision: Option<&Decision<'_>>,
        line: Option<usize>,
    ) -> Vec<Assumption> {
        let Request { prepared: Prepared { admitted, mutations, .. }, observed, .. } = *request;
        let (trace, violations) = decision.map(|own| (own.trace(), own.violations())).unwrap_or_default();
        let mut found: Vec<Assumption> = Vec::new();
        let mut assume = |topic, name: &str, cause: &str| {
            if !found.iter().any(|known| (known.topic, &*known.name, &*known.cause) == (topic, name, cause)) {
                found.push(Assumption { topic, name: name.into(), cause: cause.into(), line });
            }
        };
        let applied = (trace.iter())
            .filter(|traced| !matches!(traced.outcome, Outcome::Skipped(_)))
            .filter_map(|traced| self.lookups.get_key_value(traced.policy));
        let namespace = admitted.object["metadata"]["namespace"].as_str().filter(|_| admitted.namespaced);
        if let Some(name) = namespace.filter(|name| self.state.cluster.listed_namespace(name).is_none()) {
            let is_set_aside = self.given.set_aside.contains_key(name);
            let topic = if is_set_aside { Topic::IsolatedNamespace } else { Topic::Namespace };
            for (is_read, reader) in [
                (observed.selected_by_labels.get(), "a namespaceSelector"),
                (applied.clone().any(|(_, lookups)| lookups.namespace), "a policy that reads namespaceObject"),
                (mutations.applied().any(|own| Lookups::of(own).namespace), "a policy that reads namespaceObject"),
                (applied.clone().any(|(_, lookups)| lookups.stored_namespaces), "Rego that looks up Namespaces"),
                (decision.is_some_and(|own| self.pod_security_went_by_labels(admitted, own, name)), "Pod Security"),
            ] {
                if is_read {
                    assume(topic, &format!("{name:?}"), reader);
                }
            }
        }
        for (policy, kind) in observed.missing_params.take() {
            assume(Topic::Params, kind, policy);
        }
        if observed.was_refused.get() && !self.state.kinds.iter().any(|kind| kind.ends_with("RoleBinding")) {
            assume(Topic::Rbac, "the user", "a policy's authorizer");
        }
        for (api_version, resource) in observed.searched.take() {
            let kind = self.state.cluster.kind_of(&api_version, &resource);
            if kind.is_some_and(|kind| self.given.kinds.contains(kind)) {
                continue;
            }
            // Policies share a lookup's result, so it is put down to each that could have made it.
            let is_meant = |own: &LookedUp| (own.api_version, own.resource) == (&*api_version, &*resource);
            let validating = self.policies.program().policies.iter().copied();
            let validating = validating.filter(|policy| trace.iter().any(|traced| traced.policy == policy.name));
            for policy in validating.chain(mutation::policies(self.policies)) {
                if policy.lookups().iter().any(is_meant) {
                    assume(Topic::Inventory, kind.unwrap_or(&resource), policy.name);
                }
            }
        }
        for (policy, lookups) in applied {
            // That an unscoped rule ran does not show that it looked anything up.
            let is_concerned = !lookups.is_unscoped || violations.iter().any(|own| own.policy == *policy);
            match &lookups.kinds {
                Some(kinds) => (kinds.iter())
                    .filter(|kind| (is_concerned || **kind == admitted.kind) && !self.given.kinds.contains(**kind))
                    .for_each(|kind| assume(Topic::Inventory, kind, policy)),
                None if is_concerned && self.arguments.cluster.is_empty() => assume(Topic::Inventory, "*", policy),
                None => {}
            }
        }
        found
    }

    /// Few pods meet `restricted`, so that level counts only for a Pod, and only where the namespace may well have it.
    fn pod_security_went_by_labels(&self, admitted: &Admitted, decision: &Decision<'_>, namespace: &str) -> bool {
        let (account, floor) = (decision.pod_security(), self.arguments.pod_security);
        if self.arguments.delete
            || self.arguments.choice.leaves_out(pod_security::NAME, None)
            || !matches!(&*admitted.group, "" | "apps" | "batch")
            || account.events.iter().any(|event| matches!(event, Event::Exemption))
        {
            return false;
        }
        // Labels can relax the configuration's defaults, but not `--pod-security`.
        if !account.findings.is_empty() && floor.is_none() {
            return true;
        }
        let may_be_restricted = self.given.set_aside.get(namespace) == Some(&true)
            || (admitted.kind == "Pod" && namespace != "default" && floor.is_none());
        let level = if may_be_restricted { Level::Restricted } else { Level::Baseline };
        decision.allowed() && pod_security::check(&admitted.object, level).is_ok_and(|report| !report.allowed())
    }
}
