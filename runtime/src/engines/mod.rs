//! The sixth layer: the engines, each of which judges a request by one kind of policy, and what they share.
//!
//! It imports from `values`, `decoding`, `languages`, `program` and `state`. Each folder here is an engine. No engine
//! imports another, and the shared files beside them import none.

mod bad_value;
mod bindings;
#[cfg(feature = "crd")]
pub(crate) mod crd;
mod evaluation;
mod expression;
mod field_path;
#[cfg(feature = "rego")]
pub(crate) mod gatekeeper;
#[cfg(feature = "kyverno")]
mod kyverno;
#[cfg(feature = "kyverno")]
mod lookups;
mod matching;
#[cfg(feature = "mutation")]
pub(crate) mod mutation;
pub mod object_meta;
#[cfg(feature = "pod-security")]
pub mod pod_security;
pub(crate) mod policies;
mod recorder;
mod trace;
mod validator;
mod variables;
mod versions;
mod violation;

use crate::decoding::{RequestReads, StateReads};
use crate::state::{Cluster, Retention};
use crate::values::Error;
use evaluation::Stop;
pub(crate) use evaluation::{Evaluation, Options};
pub use evaluation::{KyvernoMode, PolicyName};
pub(crate) use recorder::Recorded;
use recorder::{Failure, Recorder};
pub use trace::{KyvernoResult, Outcome, Step, Trace};
pub use violation::Violation;
pub(crate) use violation::Wording;

/// A resource and its group. `*` stands for every one that no engine names.
pub(crate) type RouteKey = (&'static str, &'static str);

/// All that the entry knows of an engine: what it reads, and its verdict.
pub(crate) trait Engine {
    /// What it works out once for each resource.
    type Route;
    /// What it tells a host about a request, beyond violations.
    type Details<'a>: 'a;

    /// The names of its policies.
    fn names(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The resources that it treats apart from the rest.
    fn resources(&self) -> Vec<RouteKey> {
        Vec::new()
    }

    /// Adds what it reads of a request for a resource.
    fn route(&self, resource: RouteKey, wants: &mut RequestReads) -> Self::Route;

    /// Asks for what it needs in the cluster's state.
    fn retain(&self, _retention: &mut Retention) {}

    /// What more it reads of a request for a kind, where that depends on the cluster's state.
    fn state_reads<'c>(&self, _cluster: &'c dyn Cluster, _kind: &str) -> Option<&'c StateReads> {
        None
    }

    /// Judges a request, and records its violations in the evaluation.
    fn admit<'a>(
        &self,
        route: &Self::Route,
        evaluation: &mut Evaluation<'a>,
    ) -> Result<Option<&'a Self::Details<'a>>, Error>;
}
