//! Evaluation against a live cluster, for `serve` and `audit`.

mod access;
mod client;
mod decide;
mod duplicates;
mod feed;
mod fetch;
mod json;
mod kinds;
mod memory;
mod reader;
#[cfg_attr(not(feature = "rego"), path = "without_rego.rs")]
mod rego;
mod store;
mod view;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use celadmit::PolicySet;
use celadmit::pod_security::Standard;
use kube::Client;

pub(crate) use self::access::Access;
pub(crate) use self::client::explain;
#[cfg(test)]
pub(crate) use self::client::retrying;
use self::decide::SlowLane;
pub(crate) use self::decide::{Question, Unanswered, workers};
use self::fetch::Fetcher;
pub(crate) use self::json::Json;
use self::kinds::Watched;
use self::memory::Memory;
#[cfg(feature = "mutation")]
pub(crate) use self::reader::Reader;
use self::store::{Store, WatchStatus};
use self::watch::Watches;
use crate::cluster;
use crate::failure::Failure;
use crate::server::stage::Stage;

/// The label of the bindings that a webhook takes from the cluster. Its value is `--name`.
pub(crate) const BINDING_LABEL: &str = "celadmit.dev/webhook";
pub(crate) const DEFAULT_NAME: &str = "celadmit";

#[derive(clap::Args)]
#[group(id = "live-state")]
pub(crate) struct Arguments {
    /// The cluster to connect to [default: as kubectl finds it, or else the one that this Pod runs in]
    #[arg(long, value_name = "FILE")]
    pub(crate) kubeconfig: Option<PathBuf>,
    /// Take the cluster's bindings that are labelled celadmit.dev/webhook=NAME
    #[arg(long, default_value = DEFAULT_NAME, value_parser = label_value)]
    name: String,
    #[command(flatten)]
    cluster: cluster::Arguments,
    /// Apply Pod Security by namespaces' labels. With a level, also enforce that everywhere, on workloads as on Pods
    #[arg(long, value_name = "LEVEL[:VERSION]")]
    pod_security: Option<Option<Standard>>,
    #[command(flatten)]
    memory: crate::memory::Arguments,
}

impl Arguments {
    /// The policies, behind Pod Security if a flag asks for it or they are already.
    pub(crate) fn enforced(&self, policies: &PolicySet) -> Result<PolicySet, Failure> {
        if self.pod_security.is_none() && self.cluster.admission_config.is_none() {
            return Ok(policies.clone());
        }
        self.cluster.with_pod_security(policies, self.pod_security.flatten())
    }
}

fn label_value(name: &str) -> Result<String, &'static str> {
    let is_valid = !name.is_empty() && celadmit::host::is_label_value(name);
    is_valid.then(|| name.into()).ok_or("it must be a label's value")
}

/// One watched kind.
pub(crate) struct WatchSummary {
    pub(crate) kind: String,
    pub(crate) objects: usize,
    pub(crate) connected: bool,
}

/// The policies, with the state that they read. Clones share it.
#[derive(Clone)]
pub(crate) struct Live(Arc<Shared>);

struct Shared {
    policies: PolicySet,
    store: Arc<Store>,
    /// `None` with no cluster.
    fetcher: Option<Fetcher>,
    slow: SlowLane,
    memory: Memory,
}

impl Live {
    /// Watches no cluster.
    pub(crate) fn standalone(policies: &PolicySet, arguments: &Arguments) -> Result<Self, Failure> {
        Live::new(policies, Arc::new(Store::new(policies, arguments.cluster.load(policies)?, &[])), None, arguments)
    }

    /// Starts the watches that these stages need on the current runtime, and does not wait for them.
    pub(crate) async fn connect(
        policies: &PolicySet,
        stages: &[Stage],
        arguments: &Arguments,
    ) -> Result<Self, Failure> {
        let kinds = Watched::always(policies, stages)?;
        let store = Arc::new(Store::new(policies, arguments.cluster.load(policies)?, &kinds));
        let client = (client::connect(arguments.kubeconfig.as_deref()).await)
            .map_err(|error| Failure::cannot("find a cluster", explain(&*error)))?;
        let watches = Watches { client: client.clone(), store: store.clone(), name: arguments.name.clone() };
        watches.publish();
        kinds.into_iter().for_each(|kind| watches.start(kind));
        Live::new(policies, store, Some(Fetcher::new(client)), arguments)
    }

    fn new(
        policies: &PolicySet,
        store: Arc<Store>,
        fetcher: Option<Fetcher>,
        arguments: &Arguments,
    ) -> Result<Self, Failure> {
        let memory = Memory::new(arguments.memory.memory_budget).map_err(Failure::thread)?;
        Ok(Live(Arc::new(Shared { policies: policies.clone(), store, fetcher, slow: SlowLane::new(), memory })))
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.0.memory
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        self.0.fetcher.as_ref().map(|fetcher| &fetcher.client)
    }

    /// Stays true once it is.
    pub(crate) fn is_synced(&self) -> bool {
        self.0.store.published.load().synced
    }

    /// Waits for the first sync, or for the first error before it.
    pub(crate) async fn synced(&self) -> Result<(), Failure> {
        loop {
            let changed = self.0.store.changed.notified();
            let snapshot = self.0.store.published.load_full();
            if snapshot.synced {
                return Ok(());
            }
            for (watched, status) in &snapshot.watches {
                if let Some(error) = &status.error {
                    return Err(Failure::cannot(format!("read the cluster's {} objects", watched.kind), error));
                }
            }
            changed.await;
        }
    }

    /// A sentence for each lookup of a kind that nothing syncs.
    pub(crate) fn unsynced(&self) -> Vec<String> {
        self.0.store.published.load().inventory.unsynced()
    }

    /// How many of the mutating policies the cluster holds too.
    pub(crate) fn duplicates(&self) -> usize {
        self.0.store.published.load().duplicates.count()
    }

    pub(crate) fn sources(&self) -> Vec<WatchSummary> {
        let source = |(watched, status): (&Watched, &WatchStatus)| WatchSummary {
            kind: format!("{}.{}", watched.kind, watched.group()).trim_end_matches('.').into(),
            objects: status.objects,
            connected: status.settled && status.error.is_none(),
        };
        self.0.store.published.load().watches.iter().map(source).collect()
    }
}
