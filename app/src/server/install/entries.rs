//! Divides the wanted requests among webhook entries.
//!
//! One entry is the rule, so that a request costs one call. But an entry receives an object in one version, so a
//! resource that is wanted in several, between which only the API server can convert, is split: see [`Partition`].

use std::collections::{BTreeMap, BTreeSet};

use celadmit::host::{Kind, is_dns_label, is_dns_subdomain};
use celadmit_kube::host::{Partition, Stage, Versioned};

use super::rules::Target;
use super::wanted::Wanted;
use crate::server::handler::Registration;

/// One of a configuration's `webhooks`.
pub(super) struct Webhook<'a> {
    /// The start of its name.
    pub(super) prefix: String,
    pub(super) path: String,
    pub(super) stage: Stage,
    pub(super) role: Role,
    pub(super) targets: BTreeSet<Target<'a>>,
    pub(super) fails_closed: bool,
}

/// What answers at an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Policies,
    Handler,
}

/// A group and a resource.
type Resource<'a> = (&'a str, &'a str);

impl<'a> Webhook<'a> {
    pub(super) fn for_handler(handler: &'a Registration) -> Self {
        let wanted = Wanted::by_handler(handler);
        Webhook {
            prefix: format!("{}.handlers", handler.name),
            path: handler.path(),
            stage: if handler.mutates { Stage::Mutating } else { Stage::Validating },
            role: Role::Handler,
            targets: wanted.targets.into_iter().collect(),
            fails_closed: wanted.fails_closed,
        }
    }
}

pub(super) fn for_policies<'a>(stage: Stage, wanted: &[Wanted<'a>], kinds: &[Kind]) -> Vec<Webhook<'a>> {
    let all: BTreeSet<_> = wanted.iter().flat_map(|of| &of.targets).copied().collect();
    let mut rest = all.clone();
    let mut by_version: BTreeMap<&str, BTreeSet<Target<'a>>> = BTreeMap::new();
    let mut excepted = Vec::new();
    for ((group, resource), versions) in split(wanted, kinds) {
        for version in versions {
            // All rules, since one for every version also matches by this one, and is then answered only here.
            let reaching = all.iter().filter(|target| target.reaches(group, resource));
            let pinned = |target: &Target<'a>| Target { group, version, resource, ..*target };
            by_version.entry(version).or_default().extend(reaching.map(pinned));
            rest.retain(|target| *target != pinned(target));
            excepted.push(Versioned { group: group.into(), version: version.into(), resource: resource.into() });
        }
    }
    let fails_closed = wanted.iter().any(|of| of.fails_closed);
    let entry = |prefix, partition: Partition, targets| Webhook {
        prefix,
        path: partition.path(stage),
        stage,
        role: Role::Policies,
        targets,
        fails_closed,
    };
    let partition = if excepted.is_empty() { Partition::All } else { Partition::Except(excepted) };
    let name = match stage {
        Stage::Validating => "policies",
        Stage::Mutating => "mutations",
    };
    let mut entries = vec![entry(name.into(), partition, rest)];
    for (version, targets) in by_version {
        entries.push(entry(format!("{version}.{name}"), Partition::Only(version.into()), targets));
    }
    entries.retain(|entry| !entry.targets.is_empty());
    entries
}

/// The resources to split, each with the versions that rules name.
fn split<'a>(wanted: &[Wanted<'a>], kinds: &[Kind]) -> BTreeMap<Resource<'a>, BTreeSet<&'a str>> {
    let named = wanted.iter().flat_map(|of| &of.targets).map(|of| (of.group, of.resource));
    let resources: BTreeSet<_> = named.chain(kinds.iter().map(|of| (of.group, of.resource))).collect();
    let mut split = BTreeMap::new();
    for (group, resource) in resources {
        // What cannot stand in a path is a wildcard or exists in no cluster, and stays with the main entry.
        let is_concrete = is_dns_label(resource) && (group.is_empty() || is_dns_subdomain(group));
        if !is_concrete || is_convertible((group, resource), kinds) {
            continue;
        }
        let lists = version_lists(wanted, (group, resource));
        if lists.len() > 1 {
            let versions = lists.into_iter().flatten().filter(|version| is_dns_label(version));
            split.insert((group, resource), versions.collect());
        }
    }
    split
}

/// The versions in which each policy wants each sort of request for a resource.
fn version_lists<'a>(wanted: &[Wanted<'a>], (group, resource): Resource<'_>) -> BTreeSet<BTreeSet<&'a str>> {
    let mut lists: BTreeMap<(usize, Target<'a>), BTreeSet<&'a str>> = BTreeMap::new();
    for (position, of) in wanted.iter().enumerate() {
        for target in of.targets.iter().filter(|target| target.reaches(group, resource)) {
            lists.entry((position, Target { version: "", ..*target })).or_default().insert(target.version);
        }
    }
    lists.into_values().collect()
}

/// Whether the runtime itself can turn any version of the resource into any other, with nothing lost. An autoscaler of v1
/// has lost its CPU targets but the first.
fn is_convertible(resource: Resource<'_>, kinds: &[Kind]) -> bool {
    let mut served = kinds.iter().filter(|kind| (kind.group, kind.resource) == resource);
    matches!(resource, ("" | "events.k8s.io", "events"))
        || (served.next()).is_some_and(|first| first.relabels || served.next().is_none())
}
