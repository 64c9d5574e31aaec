//! The entry points: a compiled set of policies, and an evaluator that pairs it with cluster state.

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::admission::Admission;
use crate::cluster::{Cluster, MemoryCluster};
use crate::context::Scratch;
use crate::decision::Decision;
use crate::decode::decode_review;
use crate::error::Error;
use crate::evaluate::{Setting, Share, evaluate};
#[cfg(feature = "pod-security")]
use crate::pod_security::{Configuration, Plugin};
use crate::program::{Kind, Policy, Program};
#[cfg(feature = "rego")]
use crate::rego::{ADMISSION, Bundle, Occasion, RegoData, Template};
use crate::request::Request;
use crate::route::{Planner, Route, Routes};

/// Compiled policies, with the bindings and params that were embedded beside them.
///
/// `celadmit_macros::policies!` and [`include_policies!`](crate::include_policies) give one. It is `Send + Sync`, and
/// clones share it; make it once.
#[derive(Clone, Debug)]
pub struct PolicySet(Arc<Shared>);

#[derive(Debug)]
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

    #[doc(hidden)]
    #[cfg(feature = "rego")]
    pub fn rego(&self) -> Option<&'static Bundle> {
        self.0.routes.settings.rego
    }

    /// Lets a host without the feature `rego` refuse a set that it would serve only in part.
    #[doc(hidden)]
    pub fn has_rego(&self) -> bool {
        #[cfg(feature = "rego")]
        return self.rego().is_some();
        #[cfg(not(feature = "rego"))]
        false
    }

    fn with(program: &'static Program, settings: Settings) -> Self {
        let embedded: MemoryCluster = MemoryCluster::new(program, &settings);
        PolicySet(Arc::new(Shared { routes: Routes::new(program, settings), embedded }))
    }

    /// A set of no policies, for Kubernetes 1.34. It allows everything, until Pod Security is added to it.
    pub fn empty() -> Self {
        Self::new(&Program {
            policies: &[],
            embedded: &[],
            kinds: &KINDS_WITH_PODS,
            definitions: &[],
            kubernetes: "1.34",
        })
    }

    /// The same policies behind Pod Security admission, as in a cluster: a request that it denies reaches no policy.
    ///
    /// Its `latest` is the Kubernetes version that the policies were compiled for. It reads labels from the Namespaces in
    /// the new set's [`cluster`](PolicySet::cluster), which also takes the Pods that a stricter label should warn about.
    #[cfg(feature = "pod-security")]
    #[must_use]
    pub fn with_pod_security(&self, configuration: Configuration) -> Self {
        let Routes { program, settings, .. }: &Routes = &self.0.routes;
        let minor: Option<u32> = program.kubernetes.strip_prefix("1.").and_then(|minor: &str| minor.parse().ok());
        let plugin: Plugin = Plugin { configuration, newest: minor.unwrap_or(u32::MAX) };
        Self::with(program, Settings { pod_security: Some(plugin), ..settings.clone() })
    }

    /// What `with_pod_security` was given, if that made the set.
    #[doc(hidden)]
    #[cfg(feature = "pod-security")]
    pub fn pod_security(&self) -> Option<&Configuration> {
        self.0.routes.settings.pod_security.as_ref().map(|plugin: &Plugin| &plugin.configuration)
    }

    /// The same policies with no read plans, to test that the plans change nothing.
    #[doc(hidden)]
    pub fn keeping_everything(&self) -> Self {
        let mut settings: Settings = self.0.routes.settings.clone();
        settings.keep_everything = true;
        Self::with(self.program(), settings)
    }

    #[doc(hidden)]
    pub fn program(&self) -> &'static Program {
        self.0.routes.program
    }

    /// The names of the policies, sorted. Gatekeeper's templates are among them, and OPA's rules as `kubernetes.admission`.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        let mut names: Vec<&'static str> =
            self.program().policies.iter().map(|policy: &&'static Policy| policy.name).collect();
        #[cfg(feature = "rego")]
        if let Some(Bundle { templates, admission, .. }) = self.rego() {
            names.extend(
                templates
                    .iter()
                    .map(|template: &Template| template.name)
                    .chain(admission.as_ref().and(Some(ADMISSION))),
            );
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
        Evaluator {
            routes: &self.0.routes,
            cluster,
            deadline: None,
            traced: false,
            share: None,
            #[cfg(feature = "rego")]
            occasion: Occasion::default(),
        }
    }
}

/// Evaluates requests against given cluster state, in reused memory.
#[derive(Clone, Copy)]
#[must_use]
pub struct Evaluator<'a> {
    routes: &'a Routes,
    cluster: &'a dyn Cluster,
    deadline: Option<Instant>,
    traced: bool,
    share: Option<Share<'a>>,
    #[cfg(feature = "rego")]
    occasion: Occasion,
}

impl<'a> Evaluator<'a> {
    /// Sets a time after which each policy that has yet to finish fails, under its `failurePolicy`. Cost alone does
    /// not bound time, so a server needs one.
    pub fn deadline(self, deadline: Instant) -> Self {
        Evaluator { deadline: Some(deadline), ..self }
    }

    /// Has decisions carry a trace.
    #[doc(hidden)]
    pub fn traced(self) -> Self {
        Evaluator { traced: true, ..self }
    }

    /// Leaves out each policy unless `covers` accepts the group, version and resource by which it matched.
    #[doc(hidden)]
    pub fn sharing(self, covers: Share<'a>) -> Self {
        Evaluator { share: Some(covers), ..self }
    }

    /// Says who asks Gatekeeper's constraints and OPA's rules.
    #[doc(hidden)]
    #[cfg(feature = "rego")]
    pub fn on(self, occasion: Occasion) -> Self {
        Evaluator { occasion, ..self }
    }

    /// Decides an AdmissionReview.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::review`], and if a lookup is pending or the bindings cannot be read.
    pub fn review(self, review: &'a [u8], scratch: &'a mut Scratch) -> Result<Decision<'a>, Error> {
        scratch.reset();
        let planner: Planner<'a> = self.planner();
        self.decide(scratch, planner, decode_review(review, &scratch.arena, planner)?, review.len())
    }

    /// Decides a request made of structs.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::validate`], and if a lookup is pending or the bindings cannot be read.
    pub fn validate<T: Serialize>(
        self,
        request: &Request<'_, T>,
        scratch: &'a mut Scratch,
    ) -> Result<Decision<'a>, Error> {
        scratch.reset();
        let planner: Planner<'a> = self.planner();
        let decoded: (Admission<'a>, &Route) = request.decode(&scratch.arena, planner)?;
        // All that was read of the structs is in the arena.
        self.decide(
            scratch,
            planner,
            decoded,
            scratch.arena.allocated_bytes().saturating_sub(scratch.arena.chunk_capacity()),
        )
    }

    #[inline]
    fn planner(self) -> Planner<'a> {
        Planner {
            routes: self.routes,
            #[cfg(feature = "rego")]
            rego: self.routes.settings.rego.and_then(|own: &Bundle| {
                self.cluster.rego().filter(|state: &&RegoData| std::ptr::eq(state.bundle, own))
            }),
        }
    }

    fn decide(
        self,
        scratch: &'a Scratch,
        planner: Planner<'a>,
        (admission, route): (Admission<'a>, &Route),
        size: usize,
    ) -> Result<Decision<'a>, Error> {
        let setting: Setting<'a> = Setting {
            planner,
            #[cfg(feature = "rego")]
            occasion: self.occasion,
            cluster: self.cluster,
            deadline: self.deadline,
            traced: self.traced,
            share: self.share,
            size,
        };
        evaluate(setting, scratch, admission, route).map(Decision::borrowing)
    }
}

impl std::fmt::Debug for Evaluator<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Evaluator").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}

/// What Pod Security judges, so that a set of no policies can tell these structs' resources.
const KINDS_WITH_PODS: [Kind; 10] = [
    Kind { namespaced: false, ..stable("", "Namespace", "namespaces") },
    stable("", "Pod", "pods"),
    stable("", "PodTemplate", "podtemplates"),
    stable("", "ReplicationController", "replicationcontrollers"),
    stable("apps", "DaemonSet", "daemonsets"),
    stable("apps", "Deployment", "deployments"),
    stable("apps", "ReplicaSet", "replicasets"),
    stable("apps", "StatefulSet", "statefulsets"),
    stable("batch", "CronJob", "cronjobs"),
    stable("batch", "Job", "jobs"),
];

const fn stable(group: &'static str, kind: &'static str, resource: &'static str) -> Kind {
    Kind { group, version: "v1", kind, resource, namespaced: true, shape: None }
}
