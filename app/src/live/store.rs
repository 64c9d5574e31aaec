//! The cluster's state as last seen. Watches edit a draft, and requests read published copies with no lock.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;
use celadmit::MemoryCluster;
use kube::core::DynamicObject;
use tokio::sync::Notify;

use super::access::{BINDINGS, NAMESPACES, Watched};

/// How a watch stands.
#[derive(Clone, Default)]
pub(super) struct Standing {
    /// Whether it has listed the kind, or found that the cluster has none.
    pub(super) settled: bool,
    /// Whether the cluster has the kind, and all its objects are here.
    pub(super) served: bool,
    pub(super) objects: usize,
    /// Why it is not connected.
    pub(super) error: Option<String>,
}

#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) cluster: MemoryCluster,
    /// What was embedded and given in files, which applies where the cluster has nothing of that name.
    pub(super) base: Arc<MemoryCluster>,
    pub(super) watches: BTreeMap<Watched, Standing>,
    /// Bindings that could not be read, by name: the policy that each names, and why. Passing over one would enforce
    /// less than the cluster's owner asked for.
    pub(super) unreadable: BTreeMap<String, (String, String)>,
    /// Whether every watch has settled, now or at any time before.
    pub(super) synced: bool,
}

pub(super) struct Store {
    draft: Mutex<Snapshot>,
    pub(super) published: ArcSwap<Snapshot>,
    pub(super) changed: Notify,
}

impl Store {
    pub(super) fn new(base: MemoryCluster, kinds: &[Watched]) -> Self {
        let first: Snapshot = Snapshot {
            cluster: base.clone(),
            base: Arc::new(base),
            watches: kinds.iter().map(|kind: &Watched| (*kind, Standing::default())).collect(),
            unreadable: BTreeMap::new(),
            synced: kinds.is_empty(),
        };
        Store { published: ArcSwap::from_pointee(first.clone()), draft: Mutex::new(first), changed: Notify::new() }
    }

    /// Changes the draft. Requests do not see that before [`Store::publish`].
    pub(super) fn edit(&self) -> MutexGuard<'_, Snapshot> {
        self.draft.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether Namespaces have to be watched from now on.
    pub(super) fn publish(&self) -> bool {
        let mut draft: MutexGuard<'_, Snapshot> = self.edit();
        let starts: bool = !draft.watches.contains_key(&NAMESPACES) && draft.cluster.reads_namespaces();
        if starts {
            draft.watches.insert(NAMESPACES, Standing::default());
        }
        if !draft.synced && draft.watches.values().all(|standing: &Standing| standing.settled) {
            draft.synced = true;
            tracing::info!("cluster state is synced");
        }
        self.published.store(Arc::new(draft.clone()));
        self.changed.notify_waiters();
        starts
    }
}

impl Snapshot {
    pub(super) fn standing(&mut self, kind: Watched) -> &mut Standing {
        self.watches.entry(kind).or_default()
    }

    pub(super) fn apply(&mut self, kind: Watched, object: &DynamicObject) {
        let name: &str = object.metadata.name.as_deref().unwrap_or_default();
        let policy: &str = object.data["spec"]["policyName"].as_str().unwrap_or_default();
        match self.cluster.apply(object) {
            Ok(usable) if kind == BINDINGS => {
                self.unreadable.remove(name);
                if !usable {
                    tracing::warn!(binding = name, policy, "a binding names no compiled policy");
                }
            }
            Ok(_) => {}
            Err(error) if kind == BINDINGS => {
                tracing::error!(binding = name, policy, %error, "a binding cannot be read; its policy denies until it is mended");
                self.unreadable.insert(name.into(), (policy.into(), error.to_string()));
            }
            Err(_) => tracing::error!(kind = kind.kind, name, "an object cannot be read"),
        }
    }

    pub(super) fn remove(&mut self, kind: Watched, namespace: &str, name: &str) {
        self.cluster.revert(&self.base, kind.api_version, kind.kind, namespace, name);
        if kind == BINDINGS {
            self.unreadable.remove(name);
        }
    }
}
