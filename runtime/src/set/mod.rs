//! The entry point: a compiled set of policies.

mod evaluator;

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

pub use self::evaluator::Evaluator;
use crate::cluster::{Cluster, MemoryCluster};
use crate::context::Scratch;
use crate::decision::Decision;
use crate::error::Error;
#[cfg(feature = "pod-security")]
use crate::pod_security::{Configuration, Plugin};
use crate::program::Program;
#[cfg(feature = "rego")]
use crate::rego::{ADMISSION, Bundle};
use crate::request::Request;
use crate::route::Routes;

/// Compiled policies, with the bindings and params that were embedded beside them.
///
/// `celadmit_macros::policies!` and [`include_policies!`](crate::include_policies) give one. It is `Send + Sync`, and
/// clones share it; make it once.
#[derive(Clone)]
pub struct PolicySet(Arc<Shared>);

impl fmt::Debug for PolicySet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PolicySet").field("names", &self.names().collect::<Vec<_>>()).finish_non_exhaustive()
    }
}

struct Shared {
    routes: Routes,
    embedded: MemoryCluster,
}

/// What tells sets of one program apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub keep_everything: bool,
    #[cfg(feature = "pod-security")]
    pub pod_security: Option<Plugin>,
    #[cfg(feature = "rego")]
    pub rego: Option<&'static Bundle>,
}

impl Settings {
    pub fn judges_pods(&self) -> bool {
        #[cfg(feature = "pod-security")]
        return self.pod_security.is_some();
        #[cfg(not(feature = "pod-security"))]
        false
    }
}

impl PolicySet {
    #[doc(hidden)]
    pub fn new(program: &'static Program) -> Self {
        Self::with(program, Settings::default())
    }

    #[doc(hidden)]
    #[cfg(feature = "rego")]
    pub fn with_rego(program: &'static Program, rego: &'static Bundle) -> Self {
        Self::with(program, Settings { rego: Some(rego), ..Settings::default() })
    }

    /// A set of these templates and nothing else, as in `gator verify`. It knows no kind, so it gives no object a namespace.
    #[cfg(feature = "rego")]
    pub fn for_gator(rego: &'static Bundle) -> Self {
        Self::with_rego(&Program { policies: &[], embedded: &[], custom_kinds: &[], definitions: &[], minor: 0 }, rego)
    }

    /// Its templates and OPA's rules, if it has any.
    #[cfg(feature = "rego")]
    pub fn rego(&self) -> Option<&'static Bundle> {
        self.0.routes.settings.rego
    }

    /// Whether it has templates or OPA's rules. A host without the feature `rego` can thus refuse it.
    pub fn has_rego(&self) -> bool {
        #[cfg(feature = "rego")]
        return self.rego().is_some();
        #[cfg(not(feature = "rego"))]
        false
    }

    fn with(program: &'static Program, settings: Settings) -> Self {
        let embedded = MemoryCluster::new(program, &settings);
        PolicySet(Arc::new(Shared { routes: Routes::new(program, settings), embedded }))
    }

    /// A set of no policies, for Kubernetes 1.34. It allows everything, until Pod Security is added to it.
    pub fn empty() -> Self {
        Self::new(&Program { policies: &[], embedded: &[], custom_kinds: &[], definitions: &[], minor: 34 })
    }

    /// The same policies behind Pod Security admission, as in a cluster: a request that it denies reaches no policy.
    ///
    /// Its `latest` is the Kubernetes version that the policies were compiled for. It reads labels from the Namespaces in
    /// the new set's [`cluster`](PolicySet::cluster), which also takes the Pods that a stricter label should warn about.
    #[cfg(feature = "pod-security")]
    #[must_use]
    pub fn with_pod_security(&self, configuration: Configuration) -> Self {
        let Routes { program, settings, .. } = &self.0.routes;
        let plugin = Plugin { configuration, newest: program.minor.into() };
        Self::with(program, Settings { pod_security: Some(plugin), ..settings.clone() })
    }

    /// What `with_pod_security` was given, if that made the set.
    #[cfg(feature = "pod-security")]
    pub fn pod_security(&self) -> Option<&Configuration> {
        self.0.routes.settings.pod_security.as_ref().map(|plugin| &plugin.configuration)
    }

    /// The same policies with no read plans, to test that the plans change nothing.
    #[doc(hidden)]
    pub fn keeping_everything(&self) -> Self {
        let mut settings = self.0.routes.settings.clone();
        settings.keep_everything = true;
        Self::with(self.program(), settings)
    }

    /// The outline of its policies, for a [host](crate::host).
    pub fn program(&self) -> &'static Program {
        self.0.routes.program
    }

    /// The names of the policies, sorted. Gatekeeper's templates are among them, and OPA's rules as `kubernetes.admission`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        let mut names: Vec<_> = self.program().policies.iter().map(|policy| policy.name).collect();
        #[cfg(feature = "rego")]
        if let Some(Bundle { templates, admission, .. }) = self.rego() {
            names.extend(templates.iter().map(|template| template.name).chain(admission.as_ref().and(Some(ADMISSION))));
        }
        names.sort_unstable();
        names.into_iter()
    }

    /// Decides an AdmissionReview, with the embedded bindings and params.
    ///
    /// # Errors
    ///
    /// If the bytes are no complete AdmissionReview, or are past the limits on size or nesting.
    pub fn review(&self, review: &[u8]) -> Result<Decision<'static>, Error> {
        self.evaluator(&self.0.embedded).review(review, &mut Scratch::new()).map(Decision::into_owned)
    }

    /// Decides a request made of structs, with the embedded bindings and params.
    ///
    /// # Errors
    ///
    /// If an object cannot be serialized, or its kind or resource cannot be told.
    pub fn validate<T: Serialize>(&self, request: &Request<'_, T>) -> Result<Decision<'static>, Error> {
        self.evaluator(&self.0.embedded).validate(request, &mut Scratch::new()).map(Decision::into_owned)
    }

    /// Cluster state that holds the embedded bindings and params, and takes more.
    pub fn cluster(&self) -> MemoryCluster {
        self.0.embedded.clone()
    }

    /// Pairs the policies with cluster state. It costs nothing to make.
    pub fn evaluator<'a>(&'a self, cluster: &'a dyn Cluster) -> Evaluator<'a> {
        Evaluator::new(&self.0.routes, cluster)
    }
}
