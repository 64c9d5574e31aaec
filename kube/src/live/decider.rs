//! The policies with the state that they read, and the life of the watches that keep it.

use std::sync::Arc;

use celadmit::{MemoryCluster, PolicySet};
use kube::Client;
use tokio::sync::watch;

use super::Error;
use super::decide::SlowLane;
use super::fetch::Fetcher;
use super::kinds::Watched;
use super::memory::{Memory, MemoryBudget};
use super::stage::Stage;
use super::store::{Store, WatchStatus};
use super::watch::Watches;

/// What a host chooses.
pub struct Settings {
    /// The value of the label on the bindings to take from the cluster.
    pub name: String,
    /// The state that applies where the cluster has nothing of that name.
    pub base: MemoryCluster,
    /// The memory for all evaluations together.
    pub memory: MemoryBudget,
    /// The number of threads on which quick evaluations run.
    pub workers: usize,
}

/// One watched kind.
pub struct WatchSummary {
    /// Such as `Widget.example.com`.
    pub kind: String,
    /// How many are held.
    pub objects: usize,
    /// Whether the watch is up to date.
    pub connected: bool,
}

/// The policies, with the state that they read. Clones share it.
#[derive(Clone)]
pub struct Decider(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) policies: PolicySet,
    pub(super) store: Arc<Store>,
    /// `None` with no cluster.
    pub(super) fetcher: Option<Fetcher>,
    pub(super) slow: SlowLane,
    pub(super) memory: Memory,
    pub(super) workers: usize,
    /// The watches end when it is dropped.
    alive: watch::Sender<()>,
}

impl Decider {
    /// Watches no cluster.
    pub fn standalone(policies: &PolicySet, settings: Settings) -> Result<Self, Error> {
        Decider::new(policies, &[], None, settings)
    }

    /// Starts the watches that these stages need on the current runtime, and does not wait for them.
    pub fn connect(policies: &PolicySet, stages: &[Stage], client: Client, settings: Settings) -> Result<Self, Error> {
        let (kinds, name) = (Watched::always(policies, stages)?, settings.name.clone());
        let decider = Decider::new(policies, &kinds, Some(Fetcher::new(client.clone())), settings)?;
        let watches = Watches { client, store: decider.0.store.clone(), name, owner: decider.0.alive.subscribe() };
        watches.publish();
        kinds.into_iter().for_each(|kind| watches.start(kind));
        Ok(decider)
    }

    fn new(
        policies: &PolicySet,
        kinds: &[Watched],
        fetcher: Option<Fetcher>,
        settings: Settings,
    ) -> Result<Self, Error> {
        Ok(Decider(Arc::new(Shared {
            policies: policies.clone(),
            store: Arc::new(Store::new(policies, settings.base, kinds)),
            fetcher,
            slow: SlowLane::new(),
            memory: Memory::new(settings.memory).map_err(|cause| Error::cannot("start a thread", cause))?,
            workers: settings.workers.max(1),
            alive: watch::Sender::new(()),
        })))
    }

    /// The memory that handlers share with the policies.
    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    /// `None` with no cluster.
    pub fn client(&self) -> Option<&Client> {
        self.0.fetcher.as_ref().map(|fetcher| &fetcher.client)
    }

    /// Whether any watch's task is alive. One that is dropped with its runtime leaves its last status behind.
    pub(super) fn is_watching(&self) -> bool {
        self.0.alive.receiver_count() > 0
    }

    /// Stays true once it is.
    pub fn is_synced(&self) -> bool {
        self.0.store.published.load().synced
    }

    /// Waits for the first sync, or for the first error before it.
    pub async fn synced(&self) -> Result<(), Error> {
        loop {
            let changed = self.0.store.changed.notified();
            let snapshot = self.0.store.published.load_full();
            if snapshot.synced {
                return Ok(());
            }
            for (watched, status) in &snapshot.watches {
                if let Some(error) = &status.error {
                    return Err(Error::Cluster(format!("cannot read the cluster's {} objects: {error}", watched.kind)));
                }
            }
            changed.await;
        }
    }

    /// A sentence for each lookup of a kind that nothing syncs.
    pub fn unsynced(&self) -> Vec<String> {
        self.0.store.published.load().inventory.unsynced()
    }

    /// How many of the mutating policies the cluster holds too.
    pub fn duplicates(&self) -> usize {
        self.0.store.published.load().duplicates.count()
    }

    /// How each watch stands.
    pub fn sources(&self) -> Vec<WatchSummary> {
        let source = |(watched, status): (&Watched, &WatchStatus)| WatchSummary {
            kind: format!("{}.{}", watched.kind, watched.group()).trim_end_matches('.').into(),
            objects: status.objects,
            connected: status.settled && status.error.is_none(),
        };
        self.0.store.published.load().watches.iter().map(source).collect()
    }
}
