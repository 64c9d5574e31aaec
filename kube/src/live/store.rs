//! The cluster's state as last seen. Watches edit a draft, and requests read published copies with no lock.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;
use celadmit::host::LookedUp;
use celadmit::{MemoryCluster, PolicySet};
use tokio::sync::Notify;

use super::duplicates::Duplicates;
use super::json::Json;
use super::kinds::{BINDINGS, MUTATING_BINDINGS, MUTATING_POLICIES, NAMESPACES, Watched};
use super::rego::Inventory;
use crate::live::stage::Stage;

/// A namespace and a name.
pub(super) type Key = (String, String);

/// How a watch stands.
#[derive(Clone, Default)]
pub(super) struct WatchStatus {
    /// Whether it has listed the kind, or found that the cluster has none.
    pub(super) settled: bool,
    /// Whether the cluster has the kind.
    pub(super) exists: bool,
    /// Whether all its objects are here.
    pub(super) listed: bool,
    pub(super) objects: usize,
    /// Why it is not connected.
    pub(super) error: Option<String>,
}

#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) cluster: MemoryCluster,
    /// What was embedded and given in files, which applies where the cluster has nothing of that name.
    pub(super) base: Arc<MemoryCluster>,
    pub(super) watches: BTreeMap<Watched, WatchStatus>,
    /// The kinds that stay watched whatever is synced.
    lasting: BTreeSet<Watched>,
    pub(super) inventory: Inventory,
    /// Sorted.
    pub(super) lookups: Arc<[LookedUp]>,
    /// Bindings that could not be read, by stage and name: the policy that each names, and why. Passing over one would
    /// enforce less than the cluster's owner asked for.
    pub(super) unreadable: BTreeMap<(Stage, String), (String, String)>,
    /// Whether there are mutating policies. Without any, their bindings are objects like any other.
    mutates: bool,
    pub(super) duplicates: Duplicates,
    /// Params and synced objects that could not be read.
    unreadable_params: BTreeSet<(Watched, Key)>,
    /// Whether every watch has settled, now or at any time before.
    pub(super) synced: bool,
    /// Whether `cluster` holds every binding and param as it is.
    pub(super) is_whole: bool,
}

pub(super) struct Store {
    param_kinds: BTreeSet<Watched>,
    draft: Mutex<Snapshot>,
    pub(super) published: ArcSwap<Snapshot>,
    pub(super) changed: Notify,
}

impl Store {
    pub(super) fn new(policies: &PolicySet, base: MemoryCluster, kinds: &[Watched]) -> Self {
        let mut cluster = base.clone();
        cluster.expect_each_version();
        let first = Snapshot {
            cluster,
            lasting: kinds.iter().copied().collect(),
            inventory: Inventory::new(policies, &base),
            lookups: super::lookups::of(policies, &Stage::BOTH).into(),
            base: Arc::new(base),
            watches: kinds.iter().map(|kind| (*kind, WatchStatus::default())).collect(),
            unreadable: BTreeMap::new(),
            mutates: policies.has_mutations(),
            duplicates: Duplicates::new(policies),
            unreadable_params: BTreeSet::new(),
            synced: kinds.is_empty(),
            is_whole: false,
        };
        let all = Stage::BOTH.into_iter().flat_map(|stage| stage.policies(policies));
        let of_params = all.filter_map(|policy| policy.param_kind);
        let param_kinds = of_params.map(|(api_version, kind)| Watched { api_version, kind }).collect();
        Store {
            param_kinds,
            published: ArcSwap::from_pointee(first.clone()),
            draft: Mutex::new(first),
            changed: Notify::new(),
        }
    }

    /// Changes the draft. Requests do not see that before [`Store::publish`].
    pub(super) fn edit(&self) -> MutexGuard<'_, Snapshot> {
        self.draft.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the kinds that have to be watched from now on.
    pub(super) fn publish(&self) -> Vec<Watched> {
        let mut draft = self.edit();
        if !draft.lasting.contains(&NAMESPACES) && draft.cluster.reads_namespaces() {
            draft.lasting.insert(NAMESPACES);
        }
        let Snapshot { inventory, cluster, .. } = &mut *draft;
        inventory.read_configs(cluster);
        let mut starts: Vec<_> = draft.wanted().collect();
        starts.retain(|kind| {
            !draft.watches.contains_key(kind) && draft.watches.insert(*kind, WatchStatus::default()).is_none()
        });
        if !draft.synced && draft.watches.values().all(|status| status.settled) {
            draft.synced = true;
            tracing::info!("cluster state is synced");
        }
        draft.survey_inventory();
        draft.is_whole = draft.unreadable.is_empty()
            && self.param_kinds.iter().all(|kind| matches!(draft.availability(*kind), Availability::Whole));
        self.published.store(Arc::new(draft.clone()));
        self.changed.notify_waiters();
        starts
    }
}

/// Whether the params of a kind can be used.
pub(super) enum Availability {
    Whole,
    /// The cluster has no such kind.
    Missing,
    /// The first list is under way.
    Coming,
    Broken(String),
}

impl Snapshot {
    /// The kinds to watch.
    pub(super) fn wanted(&self) -> impl Iterator<Item = Watched> {
        self.lasting.iter().copied().chain(self.inventory.kinds())
    }

    /// Whether a watch goes on. Params and `data.kubernetes` hold all versions of a kind in one place, so the end of one
    /// version's watch would take their objects away.
    pub(super) fn keeps(&self, kind: Watched) -> bool {
        self.wanted().any(|wanted| wanted == kind) || self.lasting.iter().any(|other| other.is(kind))
    }

    /// The stage whose policies a kind's objects bind. Of such a kind, only this webhook's objects are watched.
    pub(super) fn bound_by(&self, kind: Watched) -> Option<Stage> {
        match kind {
            BINDINGS => Some(Stage::Validating),
            MUTATING_BINDINGS if self.mutates => Some(Stage::Mutating),
            _ => None,
        }
    }

    pub(super) fn availability(&self, kind: Watched) -> Availability {
        if let Some((_, (_, name))) = self.unreadable_params.iter().find(|(of, _)| of.is(kind)) {
            return Availability::Broken(format!("{name:?} cannot be read"));
        }
        match self.watches.get_key_value(&kind).or_else(|| self.watches.iter().find(|(watched, _)| watched.is(kind))) {
            Some((_, WatchStatus { listed: true, .. })) => Availability::Whole,
            Some((_, WatchStatus { exists: true, error, .. })) => {
                error.clone().map_or(Availability::Coming, Availability::Broken)
            }
            _ => Availability::Missing,
        }
    }

    pub(super) fn status(&mut self, kind: Watched) -> &mut WatchStatus {
        self.watches.entry(kind).or_default()
    }

    pub(super) fn apply(&mut self, kind: Watched, key: &Key, object: Json<'_>) {
        if self.apply_gatekeepers(kind, key, object) {
            return;
        }
        let name = &key.1;
        if kind == MUTATING_POLICIES {
            self.duplicates.add(name);
        }
        let policy = || object.at("spec").and_then(|spec| spec.string_at("policyName")).unwrap_or_default();
        let kind_name = self.kind_name(kind);
        match (self.cluster.apply_json(object.typed_as(kind.api_version, &kind_name).as_bytes()), self.bound_by(kind)) {
            (Ok(usable), stage) => {
                self.clear(kind, key);
                if stage.is_some() && !usable {
                    tracing::warn!(binding = name, policy = policy(), "a binding names no compiled policy");
                }
            }
            (Err(error), Some(stage)) => {
                let policy = policy();
                tracing::error!(binding = name, policy, %error, "a binding cannot be read; its policy denies until it is mended");
                self.unreadable.insert((stage, name.into()), (policy, error.to_string()));
            }
            (Err(_), None) => {
                tracing::error!(kind = kind.kind, name, "an object cannot be read; what needs it is denied");
                // An earlier version must not stand in. A Namespace that is missing here is fetched.
                self.cluster.remove(kind.api_version, &kind_name, &key.0, name);
                self.unreadable_params.insert((kind, key.clone()));
            }
        }
    }

    pub(super) fn remove(&mut self, kind: Watched, key: &Key) {
        if Self::ignores(kind, key) {
            return;
        }
        if kind == MUTATING_POLICIES {
            self.duplicates.remove(&key.1);
        }
        let kind_name = self.kind_name(kind);
        self.cluster.revert(&self.base, kind.api_version, &kind_name, &key.0, &key.1);
        self.clear(kind, key);
    }

    fn clear(&mut self, kind: Watched, key: &Key) {
        if let Some(stage) = self.bound_by(kind) {
            self.unreadable.remove(&(stage, key.1.clone()));
        }
        self.unreadable_params.retain(|(of, other)| (*of, other) != (kind, key));
    }
}
