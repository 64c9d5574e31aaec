//! Rules taken apart, so that they can be compared, and put together again as a webhook's `rules`.

use std::collections::{BTreeMap, BTreeSet};

use celadmit::host::{Rule, Scope, lists};
use serde_json::{Value, json};

/// One choice from each of a rule's lists. All but the operation may be `*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target<'a> {
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    pub(super) resource: &'a str,
    /// Empty for the resource itself, which `*` matches too.
    pub(super) subresource: &'a str,
    pub(super) scope: &'a str,
    pub(super) operation: &'a str,
}

impl<'a> Target<'a> {
    /// A webhook's rule has no `resourceNames`, so it is sent the objects of every name.
    pub(super) fn all_of(rule: &Rule<'a>) -> Vec<Self> {
        let scope = match rule.scope {
            Scope::Any => "*",
            Scope::Cluster => "Cluster",
            Scope::Namespaced => "Namespaced",
        };
        let mut targets = Vec::new();
        for group in rule.groups {
            for version in rule.versions {
                for (resource, subresource) in rule.resources {
                    for operation in rule.operations {
                        let operation = operation.as_str();
                        targets.push(Target { group, version, resource, subresource, scope, operation });
                    }
                }
            }
        }
        targets
    }

    pub(super) fn reaches(&self, group: &str, resource: &str) -> bool {
        lists(&[self.group], group) && lists(&[self.resource], resource)
    }

    fn covers(&self, other: &Self) -> bool {
        self.operation == other.operation
            && self.reaches(other.group, other.resource)
            && lists(&[self.version], other.version)
            && lists(&[self.subresource], other.subresource)
            && lists(&[self.scope], other.scope)
    }
}

type Names<'a> = BTreeSet<&'a str>;

/// Rules that match just these targets. What a wildcard covers is left out: the API server refuses a list with both.
pub(super) fn written(targets: &BTreeSet<Target<'_>>) -> Vec<Value> {
    let mut operations: BTreeMap<([&str; 3], String), Names<'_>> = BTreeMap::new();
    for target in targets {
        if !targets.iter().any(|other| other != target && other.covers(target)) {
            let Target { group, version, resource, subresource, scope, operation } = *target;
            let name = if subresource.is_empty() { resource.into() } else { format!("{resource}/{subresource}") };
            operations.entry(([group, scope, version], name)).or_default().insert(operation);
        }
    }
    let mut resources: BTreeMap<([&str; 3], Names<'_>), Vec<String>> = BTreeMap::new();
    for ((place, name), operations) in operations {
        resources.entry((place, operations)).or_default().push(name);
    }
    let mut rules = Vec::new();
    for (([group, scope, version], operations), resources) in resources {
        rules.push(json!({
            "apiGroups": [group],
            "apiVersions": [version],
            "operations": operations,
            "resources": resources,
            "scope": scope,
        }));
    }
    rules
}
