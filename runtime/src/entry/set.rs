//! The entry point: a compiled set of policies.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::engines::Engines;
use super::router::Router;
use super::{Decision, Evaluator, Request};
use crate::program::Program;
use crate::state::{Cluster, MemoryCluster, Retention};
use crate::values::{Error, Scratch};

/// Compiled policies, with the bindings and params that were embedded beside them.
///
/// `celadmit_macros::policies!` and [`include_policies!`](crate::include_policies) give one. It is `Send + Sync`, and
/// clones share it; make it once.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// assert!(policies.validate(&celadmit::Request::create(&pod))?.allowed());
/// # Ok::<(), celadmit::Error>(())
/// ```
#[derive(Clone)]
pub struct PolicySet {
    shared: Arc<Shared>,
    #[cfg(feature = "crd")]
    pub(super) crds: super::crd::CompiledCrds,
}

impl fmt::Debug for PolicySet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PolicySet").field("names", &self.names().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}

struct Shared {
    router: Router,
    embedded: MemoryCluster,
}

impl PolicySet {
    #[doc(hidden)]
    pub fn new(program: &'static Program) -> Self {
        Self::with(Engines::new(program), false)
    }

    /// Whether it has templates or OPA's rules. A host without the feature `rego` can thus refuse it.
    pub fn has_rego(&self) -> bool {
        self.router().engines.gatekeeper.is_some()
    }

    /// Whether it has MutatingAdmissionPolicies. A host without the feature `mutation` can thus refuse it.
    pub fn has_mutations(&self) -> bool {
        !self.router().engines.mutating().is_empty()
    }

    /// Whether it has policies of Kyverno's. A host without the feature `kyverno` can thus refuse it.
    pub fn has_kyverno(&self) -> bool {
        let mutating = self.router().engines.mutating();
        self.program().policies.iter().chain(mutating).any(|policy| policy.kyverno.is_some())
    }

    pub(super) fn embedded(&self) -> &MemoryCluster {
        &self.shared.embedded
    }

    pub(super) fn with(engines: Engines, keep_everything: bool) -> Self {
        let mut retention = Retention::new(engines.program(), keep_everything);
        engines.retain(&mut retention);
        let shared = Shared { router: Router::new(engines, keep_everything), embedded: MemoryCluster::new(retention) };
        PolicySet {
            shared: Arc::new(shared),
            #[cfg(feature = "crd")]
            crds: Default::default(),
        }
    }

    /// The same set, with other engines.
    pub(super) fn rebuilt(&self, engines: Engines, keep_everything: bool) -> Self {
        let mut set = self.clone();
        set.shared = Self::with(engines, keep_everything).shared;
        set
    }

    pub(super) fn router(&self) -> &Router {
        &self.shared.router
    }

    /// A set of no policies, for Kubernetes 1.34. It allows everything, until Pod Security is added to it.
    pub fn empty() -> Self {
        Self::new(const { &Program::empty(34) })
    }

    /// The same policies with no read plans, to test that the plans change nothing.
    #[doc(hidden)]
    pub fn keeping_everything(&self) -> Self {
        self.rebuilt(self.router().engines.clone(), true)
    }

    /// The outline of its policies, for a [host](crate::host).
    pub fn program(&self) -> &'static Program {
        self.router().engines.program()
    }

    /// The names of the policies that validate, sorted. Gatekeeper's templates are among them, and OPA's rules as
    /// `kubernetes.admission`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        let mut names = self.router().engines.names();
        names.sort_unstable();
        names.into_iter()
    }

    /// Decides an AdmissionReview, with the embedded bindings and params. No mutating policy runs: `mutate_review` does that.
    ///
    /// # Errors
    ///
    /// If the bytes are no complete AdmissionReview, or are past the limits on size or nesting.
    pub fn review(&self, review: &[u8]) -> Result<Decision<'static>, Error> {
        self.evaluator(&self.shared.embedded).review(review, &mut Scratch::new()).map(Decision::into_owned)
    }

    /// Decides a request made of structs, with the embedded bindings and params. No mutating policy runs: `mutate` does that.
    ///
    /// # Errors
    ///
    /// If an object cannot be serialized, or its kind or resource cannot be told.
    pub fn validate<T: Serialize>(&self, request: &Request<'_, T>) -> Result<Decision<'static>, Error> {
        self.evaluator(&self.shared.embedded).validate(request, &mut Scratch::new()).map(Decision::into_owned)
    }

    /// Cluster state that holds the embedded bindings and params, and takes more.
    pub fn cluster(&self) -> MemoryCluster {
        self.shared.embedded.clone()
    }

    /// Pairs the policies with the embedded bindings and params, without the copy that [`cluster`](Self::cluster) makes.
    pub fn embedded_evaluator(&self) -> Evaluator<'_> {
        self.evaluator(self.embedded())
    }

    /// Pairs the policies with cluster state. It costs nothing to make.
    pub fn evaluator<'a>(&'a self, cluster: &'a dyn Cluster) -> Evaluator<'a> {
        Evaluator::new(self, cluster)
    }
}
