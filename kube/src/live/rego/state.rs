//! Keeps track of which kinds are synced, and of the rules whose lookups would miss objects.

use std::collections::BTreeSet;
use std::sync::Arc;

use celadmit::host::gatekeeper::{CONFIG_NAME, CONFIG_NAMESPACE, CONSTRAINTS};
use celadmit::host::is_dns_subdomain;
use celadmit::host::rego::{ADMISSION, TemplateEngine};
use celadmit::{Cluster, MemoryCluster, PolicySet, RegoData};

use super::CONFIGS;
use super::lookups::{self, KindPattern};
use crate::live::json::Json;
use crate::live::kinds::Watched;
use crate::live::stage::Stage;
use crate::live::store::{Availability, Key, Snapshot, WatchStatus};

/// A template in Rego, or OPA's rules.
struct InventoryReader {
    name: &'static str,
    sought: BTreeSet<KindPattern>,
    /// Its kinds under `data.kubernetes`.
    resources: Vec<Watched>,
}

#[derive(Clone, Default)]
pub(in crate::live) struct Inventory {
    readers: Arc<[InventoryReader]>,
    params: Arc<[Watched]>,
    /// What a Config or SyncSet names. It is empty if no rule reads `data.inventory`.
    synced: BTreeSet<Watched>,
    gaps: Vec<(&'static str, String)>,
    /// The warnings that were logged last.
    logged: Vec<String>,
}

impl Inventory {
    pub(in crate::live) fn new(policies: &PolicySet, cluster: &MemoryCluster) -> Self {
        let Some(bundle) = policies.rego() else { return Inventory::default() };
        let reader = |name, rule, resources| InventoryReader { name, sought: lookups::in_inventory(rule), resources };
        let mut readers = Vec::new();
        for template in bundle.templates {
            if let TemplateEngine::Rego(rule) = &template.engine {
                readers.push(reader(template.name, rule, Vec::new()));
            }
        }
        if let Some((rule, _)) = &bundle.admission {
            // Where this fails, no cluster is watched.
            readers.push(reader(ADMISSION, rule, lookups::by_resource(policies).unwrap_or_default()));
        }
        let params = Watched::for_policies(policies, &Stage::BOTH).into();
        let mut inventory = Inventory { readers: readers.into(), params, ..Self::default() };
        inventory.read_configs(cluster);
        inventory
    }

    pub(in crate::live) fn read_configs(&mut self, cluster: &MemoryCluster) {
        // The names go into a path. No cluster has a kind that is named otherwise.
        let can_exist = |[group, version, kind]: &[&str; 3]| {
            (group.is_empty() || is_dns_subdomain(group))
                && is_dns_subdomain(version)
                && is_dns_subdomain(&kind.to_ascii_lowercase())
        };
        if self.is_read() {
            self.synced = (cluster.rego().into_iter().flat_map(RegoData::synced).filter(can_exist))
                .map(|[group, version, kind]| Watched::named(group, version, kind))
                .collect();
        }
    }

    /// Whether any rule reads `data.inventory`.
    pub(in crate::live) fn is_read(&self) -> bool {
        self.readers.iter().any(|reader| !reader.sought.is_empty())
    }

    /// The synced kinds to watch.
    pub(in crate::live) fn kinds(&self) -> impl Iterator<Item = Watched> {
        self.synced.iter().copied().filter(|kind| self.obstacle(*kind).is_none())
    }

    /// Why a kind cannot be watched without changing what the policies see.
    fn obstacle(&self, kind: Watched) -> Option<&'static str> {
        if lookups::is_binding(kind, &self.params) {
            return Some("only this webhook's bindings are watched");
        }
        (self.params.iter().any(|param| param.is(kind) && *param != kind))
            .then_some("a policy takes them as params in another version")
    }

    /// A sentence for each lookup of a kind that nothing syncs.
    pub(in crate::live) fn unsynced(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for InventoryReader { name, sought, .. } in self.readers.iter() {
            for sought in sought {
                if !self.synced.iter().any(|kind| sought.reaches(*kind)) {
                    sentences
                        .push(format!("{name} looks up {sought} in data.inventory, which no Config or SyncSet syncs"));
                }
            }
        }
        sentences
    }

    pub(in crate::live) fn gap(&self, rule: &str) -> Option<&str> {
        self.gaps.iter().find(|(own, _)| *own == rule).map(|(_, why)| &**why)
    }
}

impl Snapshot {
    /// Notes which rules would miss objects, and once the cluster's Config is known, warns of what it does not sync.
    pub(in crate::live) fn survey_inventory(&mut self) {
        let inventory = &self.inventory;
        let gap = |reader: &InventoryReader| {
            let is_sought = |kind: &&Watched| reader.sought.iter().any(|sought| sought.reaches(**kind));
            inventory.synced.iter().filter(is_sought).chain(&reader.resources).find_map(|kind| {
                let why = self.shortfall(*kind)?;
                Some((reader.name, format!("cannot read the cluster's {} objects: {why}", kind.kind)))
            })
        };
        self.inventory.gaps = inventory.readers.iter().filter_map(gap).collect();
        if self.synced {
            let unsynced = self.inventory.unsynced();
            for sentence in unsynced.iter().filter(|sentence| !self.inventory.logged.contains(sentence)) {
                tracing::warn!("{sentence}");
            }
            self.inventory.logged = unsynced;
        }
    }

    /// Why the objects of a kind are not all here.
    fn shortfall(&self, kind: Watched) -> Option<String> {
        if let Some(why) = self.inventory.obstacle(kind) {
            return Some(why.into());
        }
        match (self.availability(kind), self.watches.get(&kind)) {
            (Availability::Broken(why), _) => Some(why),
            (_, Some(WatchStatus { listed: true, .. } | WatchStatus { settled: true, exists: false, .. })) => None,
            (_, Some(WatchStatus { error: Some(why), .. })) => Some(why.clone()),
            _ => Some("they are not listed yet".into()),
        }
    }

    /// Whether it is a Config that Gatekeeper would pass over.
    pub(in crate::live) fn ignores(kind: Watched, (namespace, name): &Key) -> bool {
        kind == CONFIGS && (namespace.as_str(), name.as_str()) != (CONFIG_NAMESPACE, CONFIG_NAME)
    }

    /// Returns whether the object is dealt with, as a constraint is.
    pub(in crate::live) fn apply_gatekeepers(&mut self, kind: Watched, key: &Key, object: Json<'_>) -> bool {
        let (namespace, name): (&str, &str) = (&key.0, &key.1);
        if Self::ignores(kind, key) {
            tracing::warn!(namespace, name, "a Config is ignored: only {CONFIG_NAMESPACE}/{CONFIG_NAME} counts");
            return true;
        } else if kind.group() != CONSTRAINTS {
            return false;
        }
        let Err(error) = self.cluster.apply_json(object.typed(kind).as_bytes()) else { return true };
        tracing::error!(kind = kind.kind, name, %error, "a constraint is invalid; it fails what it names until it is mended");
        // One that cannot even be decoded leaves an invalid one in its place, if possible for the same kinds.
        let stand_in = |criteria: &str| -> String {
            let (Watched { api_version, kind }, name): (Watched, serde_json::Value) = (kind, name.into());
            let head = format!(r#""apiVersion":"{api_version}","kind":"{kind}","metadata":{{"name":{name}}}"#);
            format!(r#"{{{head},"spec":{{"match":{criteria},"unreadable":true}}}}"#)
        };
        let criteria = object.at("spec").and_then(|spec| spec.at("match"));
        (self.cluster.apply_stored(object.typed(kind).as_bytes()))
            .or_else(|_| self.cluster.apply_stored(stand_in(criteria.map_or("{}", |of| of.0)).as_bytes()))
            .or_else(|_| self.cluster.apply_stored(stand_in("{}").as_bytes()))
            .is_ok()
    }
}
