//! Evaluation against a live cluster: watches keep its state, and what they lack is fetched for each request.

pub(crate) mod access;
mod builder;
mod calls;
pub(crate) mod decide;
pub(crate) mod decider;
mod duplicates;
mod error;
pub(crate) mod explain;
mod feed;
mod fetch;
pub(crate) mod json;
mod kinds;
mod lookups;
pub(crate) mod memory;
pub(crate) mod partition;
mod pending;
mod permissions;
mod reader;
#[cfg_attr(not(feature = "rego"), path = "without_rego.rs")]
mod rego;
pub(crate) mod retry;
pub(crate) mod stage;
mod store;
mod view;
mod watch;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use celadmit::PolicySet;
use kube::Client;

pub use self::builder::LiveBuilder;
use self::decide::Unanswered;
use self::decider::Decider;
pub use self::error::Error;
use self::explain::explain;
use self::stage::Stage;
use crate::webhook::service::{Limits, Webhook};

/// The label of the bindings that a webhook takes from the cluster. Its value is the webhook's name.
const BINDING_LABEL: &str = "celadmit.dev/webhook";
/// The name of a webhook that was given none.
pub const DEFAULT_NAME: &str = "celadmit";

/// Policies, with the state of a cluster that they read: params, namespaces and bindings.
///
/// Watches keep that state up to date. What they do not hold, such as an `authorizer` check, is fetched for the
/// request that needs it. Clones share the watches, which end when the last clone and the last [`Webhook`] are dropped.
///
/// The bindings that were compiled in apply, and so do the cluster's that have the label
/// `celadmit.dev/webhook=celadmit`: see [`LiveBuilder::name`].
///
/// ```no_run
/// # async fn run(policies: celadmit::PolicySet) -> Result<(), Box<dyn std::error::Error>> {
/// use celadmit_kube::Live;
///
/// let live = Live::start(&policies, kube::Client::try_default().await?).await?;
/// let app: axum::Router = axum::Router::new().route_service("/validate", live.validating_service());
///
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// let decision = live.validate(&celadmit::Request::create(&pod)).await?;
/// println!("allowed: {}", decision.allowed());
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Live {
    pub(crate) decider: Decider,
    pub(crate) limits: Arc<Limits>,
    /// Whether there are mutating policies, nothing runs them so far, and the log has yet to say so.
    mutations_are_idle: Arc<AtomicBool>,
}

impl Live {
    /// Starts watching with the default options, and returns once the state is read. See [`LiveBuilder::start`].
    ///
    /// # Errors
    ///
    /// If the cluster cannot be read, or the client lacks a permission.
    pub async fn start(policies: &PolicySet, client: Client) -> Result<Live, Error> {
        Live::builder(policies).start(client).await
    }

    /// Sets options before the start, or tells the permissions that it needs.
    pub fn builder(policies: &PolicySet) -> LiveBuilder {
        LiveBuilder::new(policies)
    }

    /// The service that a ValidatingWebhookConfiguration calls. It runs no mutating policy, and logs a warning at its first
    /// review if there are some that nothing else runs.
    pub fn validating_service(&self) -> Webhook {
        Webhook::new(self.clone(), Stage::Validating)
    }

    /// The service that a MutatingWebhookConfiguration calls.
    #[cfg(feature = "mutation")]
    pub fn mutating_service(&self) -> Webhook {
        self.note_mutation();
        Webhook::new(self.clone(), Stage::Mutating)
    }

    /// Whether every watch is connected. While one is not, it keeps trying, and the state last seen stays in use.
    ///
    /// The watches end for good with the runtime that they were started on.
    pub fn is_connected(&self) -> bool {
        self.decider.sources().iter().all(|source| source.connected && self.decider.is_watching())
    }

    /// Something runs the mutating policies.
    #[cfg(feature = "admit")]
    fn note_mutation(&self) {
        self.mutations_are_idle.store(false, Relaxed);
    }

    /// Warns once. It is no error, since a reconciler may be all that needs them.
    pub(crate) fn warn_of_idle_mutations(&self) {
        if self.mutations_are_idle.load(Relaxed) && self.mutations_are_idle.swap(false, Relaxed) {
            tracing::warn!(
                "nothing has run the mutating policies; mount `mutating_service`, unless only `admit` needs them"
            );
        }
    }
}

impl fmt::Debug for Live {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Live").field("policies", &self.decider.0.policies).finish_non_exhaustive()
    }
}
