//! The flags with which `serve` and `audit` find a cluster and follow its state.

use std::path::PathBuf;

use celadmit::PolicySet;
use celadmit::pod_security::Standard;
use celadmit_kube::host::{DEFAULT_NAME, Decider, MemoryBudget, Settings, Stage, explain};

use super::client;
use crate::cluster;
use crate::failure::Failure;
use crate::memory::Size;

/// Each worker has memory of its own, and a node can have hundreds of cores.
const MOST_WORKERS: usize = 8;

/// The threads on which quick evaluations run. With a single one, a handler that blocks would hold up the probes.
pub(crate) fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).clamp(2, MOST_WORKERS)
}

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

    /// Watches no cluster.
    pub(crate) fn standalone(&self, policies: &PolicySet) -> Result<Decider, Failure> {
        Ok(Decider::standalone(policies, self.settings(policies)?)?)
    }

    /// Starts the watches that these stages need on the current runtime, and does not wait for them.
    pub(crate) async fn connect(&self, policies: &PolicySet, stages: &[Stage]) -> Result<Decider, Failure> {
        let settings = self.settings(policies)?;
        let client = (client::connect(self.kubeconfig.as_deref()).await)
            .map_err(|error| Failure::cannot("find a cluster", explain(&*error)))?;
        Ok(Decider::connect(policies, stages, client, settings)?)
    }

    fn settings(&self, policies: &PolicySet) -> Result<Settings, Failure> {
        let memory = MemoryBudget {
            bytes: self.memory.memory_budget.0,
            name: "--memory-budget",
            show: |bytes| Size(bytes).to_string(),
        };
        Ok(Settings { name: self.name.clone(), base: self.cluster.load(policies)?, memory, workers: workers() })
    }
}

fn label_value(name: &str) -> Result<String, &'static str> {
    let is_valid = !name.is_empty() && celadmit::host::is_label_value(name);
    is_valid.then(|| name.into()).ok_or("it must be a label's value")
}

impl From<celadmit_kube::Error> for Failure {
    fn from(error: celadmit_kube::Error) -> Self {
        Failure::of(error)
    }
}
