//! The calls that run a set's mutating policies.

use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::engines::Engines;
use super::mutated::{Given, Mutated};
use super::router::{Router, Routing, WHOLE};
use super::{Evaluator, PolicySet, Request};
use crate::decoding::{Planner, RequestPlan, RequestReads, decode_review, decode_review_struct, decode_struct};
use crate::engines::Evaluation;
use crate::engines::mutation::{Host, Mutator, Report};
use crate::program::mutation::{MutatingPolicy, Mutations};
use crate::scheme::StockPlugins;
use crate::values::{Admission, Error, Scratch};

/// For a review that no mutating policy can match.
static LEAST: LazyLock<RequestPlan> = LazyLock::new(|| RequestPlan::new(&RequestReads::default()));

static NO_MUTATIONS: Mutations = Mutations { policies: &[], bindings: &[], crds: &[] };

impl PolicySet {
    #[doc(hidden)]
    #[must_use]
    pub fn with_mutations(self, mutations: &'static Mutations) -> Self {
        let Router { engines, keep_everything, .. } = self.router();
        let mutator = Some(Arc::new(Mutator::new(self.program(), mutations)));
        self.rebuilt(Engines { mutator, ..engines.clone() }, *keep_everything)
    }

    /// The outline of its mutating policies, sorted by name, for a [host](crate::host).
    pub fn mutating_policies(&self) -> &'static [&'static MutatingPolicy] {
        self.router().engines.mutator.as_ref().map_or(&[], |mutator| mutator.mutations.policies)
    }

    /// Runs the mutating policies on a request made of structs, with the embedded bindings and params.
    ///
    /// Like the API server, it first fills in the defaults of the object's kind, does so again after each mutation, and
    /// runs the `IfNeeded` policies a second time. It runs no stock admission plugin, and validates nothing.
    ///
    /// ```
    /// use serde_json::{Value, json};
    ///
    /// # let policies = celadmit::PolicySet::empty();
    /// let spec = json!({"containers": [{"name": "app", "image": "shop/app:1.0"}]});
    /// let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    /// let mutated = policies.mutate(&celadmit::Request::create(&pod))?;
    /// assert!(mutated.allowed());
    /// let pod: Value = mutated.object()?;
    /// assert_eq!(pod["spec"]["restartPolicy"], "Always");
    /// # Ok::<(), celadmit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an object cannot be serialized or decoded as its kind, or its kind or resource cannot be told. Also if it is, or
    /// becomes, larger than 16 MiB or deeper than 256 levels, or if an ApplyConfiguration meets a kind whose CRD is not
    /// known. A policy that fails is no error but a [denial](Mutated::denial).
    pub fn mutate<T: Serialize>(&self, request: &Request<'_, T>) -> Result<Mutated<'static>, Error> {
        self.evaluator(self.embedded()).mutate(request, &mut Scratch::new()).map(Mutated::into_owned)
    }

    /// Runs the mutating policies on an AdmissionReview, with the embedded bindings and params. The API server has filled
    /// in the defaults of its object already.
    ///
    /// ```
    /// /// The body of a mutating webhook's response.
    /// fn answer(policies: &celadmit::PolicySet, review: &[u8]) -> Vec<u8> {
    ///     let mut response = Vec::new();
    ///     match policies.mutate_review(review) {
    ///         Ok(mutated) => mutated.write_review(&mut response),
    ///         Err(error) => error.write_review(&mut response),
    ///     }
    ///     response
    /// }
    /// # let refusal = String::from_utf8(answer(&celadmit::PolicySet::empty(), b"{}")).unwrap();
    /// # assert!(refusal.contains(r#""allowed":false"#));
    /// ```
    ///
    /// # Errors
    ///
    /// If the bytes are no complete AdmissionReview, and for the limits and schemas as in [`PolicySet::mutate`].
    pub fn mutate_review(&self, review: &[u8]) -> Result<Mutated<'static>, Error> {
        self.evaluator(self.embedded()).mutate_review(review, &mut Scratch::new()).map(Mutated::into_owned)
    }
}

impl<'a> Evaluator<'a> {
    /// For a host that stands in for the API server: runs the stock plugins between the two passes of mutation. Their
    /// first run, before any policy, is the host's.
    pub fn with_stock_plugins(mut self, plugins: &'a StockPlugins) -> Self {
        self.host = Host::ApiServer(Some(plugins));
        self
    }

    /// Runs the mutating policies on a request made of structs.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::mutate`], and if a lookup is pending or the bindings cannot be read.
    pub fn mutate<T: Serialize>(
        self,
        request: &Request<'_, T>,
        scratch: &'a mut Scratch,
    ) -> Result<Mutated<'a>, Error> {
        scratch.reset();
        let (scratch, Routing { router, cluster, .. }) = (&*scratch, self.routing);
        let ((mut admission, _), given) =
            request.decode_beside_given(&scratch.arena, Routing { is_whole: true, ..self.routing })?;
        let mutator: &Mutator = match &router.engines.mutator {
            Some(mutator) => mutator,
            None => router.idle_mutator.get_or_init(|| Mutator::new(router.engines.program(), &NO_MUTATIONS)),
        };
        mutator.fill_defaults(&scratch.arena, cluster, &mut admission)?;
        let evaluator = Evaluator { host: Host::ApiServer(self.host.plugins()), ..self };
        let report = evaluator.run(Some(mutator), scratch, (admission, scratch.used()))?;
        Ok(Mutated::new(&scratch.arena, report, Given::Struct(given)))
    }

    /// Runs the mutating policies on an AdmissionReview.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::mutate_review`], and if a lookup is pending or the bindings cannot be read.
    pub fn mutate_review(self, review: &'a [u8], scratch: &'a mut Scratch) -> Result<Mutated<'a>, Error> {
        scratch.reset();
        let scratch = &*scratch;
        let (admission, mutator) = decode_review(review, scratch, self.mutating())?;
        let report = self.run(mutator, scratch, (admission, review.len()))?;
        Ok(Mutated::new(&scratch.arena, report, Given::Review(review, admission.object)))
    }

    /// Runs the mutating policies on a request as [`Evaluator::review_struct`] takes it.
    ///
    /// # Errors
    ///
    /// As for [`mutate_review`](Self::mutate_review), and if a struct cannot be serialized.
    pub fn mutate_review_struct<T: Serialize>(
        self,
        request: &impl Serialize,
        objects: [Option<&T>; 2],
        scratch: &'a mut Scratch,
    ) -> Result<Mutated<'a>, Error> {
        scratch.reset();
        let (scratch, arena) = (&*scratch, &scratch.arena);
        let (mut admission, mutator) = decode_review_struct(request, objects, arena, self.mutating())?;
        if mutator.is_none() {
            // No policy reads it, but `Mutated::object` has no text to take it from.
            admission.object = arena.alloc(decode_struct(&objects[0], arena).map_err(|it| it.answering(&admission))?);
        }
        let report = self.run(mutator, scratch, (admission, scratch.used()))?;
        Ok(Mutated::new(arena, report, Given::Struct(admission.object)))
    }

    fn mutating(self) -> Mutating<'a> {
        let Routing { router, is_whole, .. } = self.routing;
        let is_whole = is_whole || router.keep_everything || self.host.plugins().is_some();
        Mutating { mutator: router.engines.mutator.as_deref(), is_whole }
    }

    pub(super) fn run(
        self,
        mutator: Option<&'a Mutator>,
        scratch: &'a Scratch,
        (admission, size): (Admission<'a>, usize),
    ) -> Result<Report<'a>, Error> {
        let Routing { router: Router { engines, definitions, .. }, cluster, .. } = self.routing;
        let Some(mutator) = mutator else {
            let admission = scratch.arena.alloc(admission);
            return Ok(Report { admission, is_changed: false, size: 0, denial: None, cost: 0, trace: &[] });
        };
        let mut evaluation =
            Evaluation::new((engines.program(), definitions), cluster, self.options, scratch, (admission, size));
        match mutator.run(&mut evaluation, self.host) {
            _ if scratch.is_exhausted() => Err(scratch.error()),
            Ok(report) if !scratch.fits(Mutated::answer_size(&report)) => Err(scratch.error()),
            outcome => outcome,
        }
        .map_err(|error| error.answering(&admission))
    }
}

/// Plans a review for mutation, and finds the policies if any can match it.
#[derive(Clone, Copy)]
struct Mutating<'r> {
    mutator: Option<&'r Mutator>,
    is_whole: bool,
}

impl<'r> Planner<'r> for Mutating<'r> {
    type Route = Option<&'r Mutator>;

    fn find(self, admission: &Admission<'_>) -> (Self::Route, &'r RequestPlan) {
        let Some(mutator) = self.mutator.filter(|mutator| mutator.can_match(admission.resource)) else {
            return (None, &LEAST);
        };
        (Some(mutator), mutator.plan(admission.resource).filter(|_| !self.is_whole).unwrap_or(&WHOLE))
    }
}
