//! The options of a [`Live`], and its start.

use std::fmt;
use std::sync::Arc;

use celadmit::{MAX_REQUEST_BYTES, PolicySet};
use k8s_openapi::api::rbac::v1::PolicyRule;
use kube::Client;
use tokio::runtime::Handle;

use super::access::Access;
use super::decider::{Decider, Settings};
use super::memory::MemoryBudget;
use super::retry::retrying;
use super::stage::Stage;
use super::{DEFAULT_NAME, Error, Live, permissions};
use crate::webhook::service::Limits;

const DEFAULT_MEMORY: usize = 256 << 20;
const LEAST_MEMORY: usize = 16 << 20;
const MOST_MEMORY: u64 = 1 << 40;

/// The options of a [`Live`], from [`Live::builder`].
///
/// ```no_run
/// # async fn run(policies: celadmit::PolicySet, client: kube::Client) -> Result<(), celadmit_kube::Error> {
/// let live = celadmit_kube::Live::builder(&policies).name("shop").memory_budget(64 << 20).start(client).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct LiveBuilder {
    policies: PolicySet,
    name: String,
    memory_budget: usize,
    max_body_bytes: usize,
}

impl LiveBuilder {
    pub(super) fn new(policies: &PolicySet) -> Self {
        LiveBuilder {
            policies: policies.clone(),
            name: DEFAULT_NAME.into(),
            memory_budget: DEFAULT_MEMORY,
            max_body_bytes: MAX_REQUEST_BYTES,
        }
    }

    /// Takes the cluster's bindings that have the label `celadmit.dev/webhook=NAME`. The default is `celadmit`.
    pub fn name(self, name: impl Into<String>) -> Self {
        LiveBuilder { name: name.into(), ..self }
    }

    /// Sets the memory for all evaluations together, from 16 MiB to 1 TiB. The default is 256 MiB. A request that needs
    /// more than five eighths of it is denied.
    pub fn memory_budget(self, bytes: usize) -> Self {
        LiveBuilder { memory_budget: bytes, ..self }
    }

    /// Sets the largest body that a [`Webhook`](crate::Webhook) reads. The default is also the most: 16 MiB.
    pub fn max_body_bytes(self, bytes: usize) -> Self {
        LiveBuilder { max_body_bytes: bytes, ..self }
    }

    /// The rules of a ClusterRole that grants all that the policies need. It asks no cluster.
    ///
    /// For a param kind whose CRD was not compiled in, the resource is the kind's regular plural.
    ///
    /// ```
    /// # let policies = celadmit::PolicySet::empty();
    /// use k8s_openapi::api::rbac::v1::ClusterRole;
    ///
    /// let rules = celadmit_kube::Live::builder(&policies).permissions()?;
    /// let role = ClusterRole { rules: Some(rules), ..ClusterRole::default() };
    /// # Ok::<(), celadmit_kube::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If OPA's rules read `data.kubernetes` in a way that does not tell which kinds to watch.
    pub fn permissions(&self) -> Result<Vec<PolicyRule>, Error> {
        Ok(Access::of(&self.policies)?.rules())
    }

    /// Checks the client's [permissions](Self::permissions), starts the watches on the current tokio runtime, and returns
    /// once each has read its kind. A param kind that the cluster does not serve yet is picked up when it appears.
    ///
    /// It waits for as long as the client does. Dropping the future, as `tokio::time::timeout` would, ends the watches.
    ///
    /// # Errors
    ///
    /// [`Error::Forbidden`] has every permission that is missing. [`Error::Cluster`] is the first failure to read a
    /// kind. [`Error::Setup`] names an option that is out of range, or a feature of this crate that the policies need.
    pub async fn start(self, client: Client) -> Result<Live, Error> {
        self.check().map_err(Error::Setup)?;
        let client = retrying(client);
        let missing = permissions::missing(&client, Access::of(&self.policies)?).await;
        if !missing.is_empty() {
            return Err(Error::Forbidden(missing));
        }
        let settings = self.settings();
        let decider = Decider::connect(&self.policies, &Stage::BOTH, client, settings)?;
        decider.synced().await?;
        let mutations_are_idle = Arc::new(self.policies.has_mutations().into());
        Ok(Live { decider, limits: Arc::new(Limits::new(self.max_body_bytes)), mutations_are_idle })
    }

    fn check(&self) -> Result<(), String> {
        let turn_on = |feature| Err(format!("the policies need the feature `{feature}` of celadmit-kube"));
        if self.policies.has_mutations() && !cfg!(feature = "mutation") {
            turn_on("mutation")
        } else if self.policies.has_rego() && !cfg!(feature = "rego") {
            turn_on("rego")
        } else if self.name.is_empty() || !celadmit::host::is_label_value(&self.name) {
            Err(format!("the name {:?} is not a label's value", self.name))
        } else if self.memory_budget < LEAST_MEMORY || self.memory_budget as u64 > MOST_MEMORY {
            Err(format!("a memory budget of {} bytes is not from 16 MiB to 1 TiB", self.memory_budget))
        } else if !(1..=MAX_REQUEST_BYTES).contains(&self.max_body_bytes) {
            Err(format!("a body limit of {} bytes is not from 1 byte to 16 MiB", self.max_body_bytes))
        } else {
            Ok(())
        }
    }

    fn settings(&self) -> Settings {
        let show = |bytes| format!("{} MiB", bytes >> 20);
        let memory = MemoryBudget { bytes: self.memory_budget, name: "the memory budget of", show };
        Settings {
            name: self.name.clone(),
            base: self.policies.cluster(),
            memory,
            workers: Handle::current().metrics().num_workers(),
        }
    }
}

impl fmt::Debug for LiveBuilder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LiveBuilder").field("name", &self.name).finish_non_exhaustive()
    }
}
