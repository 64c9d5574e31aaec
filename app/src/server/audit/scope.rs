//! Which of a cluster's resources to list, and in which versions.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Instant;

use celadmit::host::pod_security::POD_RESOURCES;
use celadmit::host::{Outcome, Policy, Rule, Scope, SeenBy, lists};
use celadmit::{Decision, Error, PolicySet};
use celadmit_kube::host::{Decider, Partition, Question, explain};
use kube::Client;
use serde_json::{Value, json};

use super::pages::get;
use super::{TIME_ALLOWED, creation};
use crate::report::record::Record;

/// A resource in one version.
#[derive(Clone, Default)]
pub(super) struct Listing {
    pub(super) group: String,
    pub(super) version: String,
    pub(super) resource: String,
    pub(super) kind: String,
    pub(super) namespaced: bool,
    /// The policies that judge its objects in this version.
    pub(super) partition: Partition,
}

impl Listing {
    pub(super) fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub(super) fn root(&self) -> String {
        format!("/{}/{}", if self.group.is_empty() { "api" } else { "apis" }, self.api_version())
    }

    fn is_matched_by(&self, policy: &Policy) -> bool {
        let names = |rule| {
            reaches(rule, &self.group, &self.version)
                && (rule.scope == Scope::Any || (rule.scope == Scope::Namespaced) == self.namespaced)
                && (rule.resources.iter()).any(|(name, part)| lists(&[name], &self.resource) && lists(&[part], ""))
        };
        SeenBy::of(&self.group, &self.resource).includes(policy.is_static)
            && policy.constraints.rules.iter().any(names)
            && !policy.constraints.exclusions.iter().any(|rule| rule.names.is_empty() && names(rule))
    }

    fn carries_pods(&self) -> bool {
        self.version == "v1" && POD_RESOURCES.iter().any(|of| of.group == self.group && of.resource == self.resource)
    }
}

/// As kubectl takes it.
impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group.as_str() {
            "" => out.write_str(&self.resource),
            group => write!(out, "{}.{}.{group}", self.resource, self.version),
        }
    }
}

fn reaches(rule: &Rule<'_>, group: &str, version: &str) -> bool {
    on_create(rule) && lists(rule.groups, group) && lists(rule.versions, version)
}

fn on_create(rule: &Rule<'_>) -> bool {
    rule.operations.contains(&celadmit::host::Operation::Create)
}

/// The policies that judge creates and have a binding. One that is in doubt counts as bound, and so does one of Kyverno's
/// that is for the background.
pub(super) async fn bound(policies: &PolicySet, live: &Decider) -> Vec<&'static Policy> {
    let mut bound = Vec::new();
    for &policy in policies.program().policies {
        let Some(rule) = policy.constraints.rules.iter().find(|rule| on_create(rule)) else { continue };
        if let Some(kyverno) = policy.kyverno {
            bound.extend(kyverno.background.then_some(policy));
            continue;
        }
        // The trace of a request that the rule names tells. No version is empty, so no expression runs.
        let first = |names: &[&str]| names.first().copied().unwrap_or_default().into();
        let named = Listing {
            group: first(rule.groups),
            version: first(rule.versions),
            resource: rule.resources.first().copied().unwrap_or_default().0.into(),
            kind: "Probe".into(),
            ..Listing::default()
        };
        let question = Question {
            review: creation(&named, &json!({"metadata": {}}), &json!({})).into(),
            partition: Partition::Only(String::new()),
            deadline: Instant::now() + TIME_ALLOWED,
            traced: true,
            detail: None,
            is_stored: true,
        };
        let is_unbound = move |decision: Result<&Decision<'_>, &Error>| {
            decision.iter().flat_map(|decision| decision.trace()).any(|traced| {
                traced.policy == policy.name && matches!(traced.outcome, Outcome::Skipped("it has no binding"))
            })
        };
        if !live.decide(question, is_unbound).await.unwrap_or(false) {
            bound.push(policy);
        }
    }
    bound
}

/// What the policies, Pod Security and Rego can match, and the parts of the API that could not be discovered.
///
/// `constrained` tells whether a constraint or OPA's rules name a group, or a kind in it.
pub(super) async fn discover(
    client: &Client,
    policies: &[&Policy],
    pod_security: bool,
    constrained: &dyn Fn(&str, Option<&str>) -> bool,
) -> (Vec<Listing>, Vec<Record>) {
    let mut failures = Vec::new();
    let mut ask = async |path: &str| -> Value {
        get(client, path).await.unwrap_or_else(|error| {
            let message = format!("its resources cannot be discovered: {}", explain(&error));
            failures.push(Record::error(path.trim_start_matches('/'), None, message));
            Value::Null
        })
    };
    let text = |value: &Value| value.as_str().unwrap_or_default().into();
    // A group's versions come in the order that the API server prefers.
    let mut versions = vec![(String::new(), "v1".into())];
    for group in items(&ask("/apis").await["groups"]) {
        versions.extend(items(&group["versions"]).iter().map(|of| (text(&group["name"]), text(&of["version"]))));
    }
    let mut served: BTreeMap<(String, String), Vec<Listing>> = BTreeMap::new();
    for (group, version) in versions {
        let is_reached = |rule| reaches(rule, &group, &version);
        let has_pods = pod_security && POD_RESOURCES.iter().any(|pod_resource| pod_resource.group == group);
        if !has_pods
            && !constrained(&group, None)
            && !policies.iter().any(|policy| policy.constraints.rules.iter().any(is_reached))
        {
            continue;
        }
        let api = Listing { group, version, ..Listing::default() };
        for found in items(&ask(&api.root()).await["resources"]) {
            let (resource, kind) = (text(&found["name"]), text(&found["kind"]));
            let listing = Listing { resource, kind, namespaced: found["namespaced"] == true, ..api.clone() };
            // What cannot be created, such as metrics, is never admitted. What cannot be listed is not stored.
            let can = |verb| items(&found["verbs"]).iter().any(|has| has == verb);
            if can("create") && can("list") && !listing.resource.contains('/') {
                served.entry((api.group.clone(), listing.resource.clone())).or_default().push(listing);
            }
        }
    }
    let listings = |versions: &Vec<Listing>| -> Vec<Listing> {
        let mut chosen = choose(versions, policies, pod_security);
        // Constraints and OPA's rules take any version.
        if chosen.is_empty() {
            let is_sent = |of: &&Listing| SeenBy::of(&of.group, &of.resource) == SeenBy::All;
            chosen
                .extend(versions.first().filter(is_sent).filter(|of| constrained(&of.group, Some(&of.kind))).cloned());
        }
        chosen
    };
    (served.values().flat_map(listings).collect(), failures)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One version that all the policies name, or else one for each: only the API server can convert between them.
fn choose(versions: &[Listing], policies: &[&Policy], pod_security: bool) -> Vec<Listing> {
    let first = |policy| versions.iter().position(|listing| listing.is_matched_by(policy));
    let pod_resource = versions.iter().position(|listing| pod_security && listing.carries_pods());
    let wanted: BTreeSet<_> = policies.iter().copied().filter_map(first).chain(pod_resource).collect();
    let suits_all = |listing: &&Listing| {
        (pod_resource.is_none() || listing.carries_pods())
            && policies.iter().all(|policy| first(policy).is_none() || listing.is_matched_by(policy))
    };
    match versions.iter().find(suits_all) {
        Some(listing) if !wanted.is_empty() => vec![listing.clone()],
        _ => (wanted.into_iter().filter_map(|at| versions.get(at)))
            .map(|listing| Listing { partition: Partition::Only(listing.version.clone()), ..listing.clone() })
            .collect(),
    }
}
