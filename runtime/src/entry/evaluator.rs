//! A set of policies paired with cluster state.

use std::time::{Instant, SystemTime};

use serde::Serialize;

use super::Request;
use super::decision::{Decision, Findings};
use super::router::{Route, Router, Routing};
use crate::decoding::{decode_json, decode_review, decode_review_struct};
use crate::engines::{Evaluation, Options, PolicyName};
use crate::program::Expression;
use crate::program::gatekeeper::ReviewOptions;
use crate::state::Cluster;
use crate::values::{Admission, Detail, Error, Scratch, Value};

/// The most that the names and words around a violation's message add to an answer.
const BYTES_PER_VIOLATION: usize = 600;

/// Evaluates requests against given cluster state, in reused memory.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// # let policies = celadmit::PolicySet::empty();
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// let (cluster, mut scratch) = (policies.cluster(), celadmit::Scratch::new());
/// let evaluator = policies.evaluator(&cluster).deadline(Instant::now() + Duration::from_secs(2));
/// assert!(evaluator.validate(&celadmit::Request::create(&pod), &mut scratch)?.allowed());
/// # Ok::<(), celadmit::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Evaluator<'a> {
    pub(super) routing: Routing<'a>,
    pub(super) options: Options<'a>,
    #[cfg(feature = "admit")]
    pub(super) crds: &'a super::crd::CompiledCrds,
    #[cfg(feature = "mutation")]
    pub(super) host: crate::engines::mutation::Host<'a>,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn new(set: &'a super::PolicySet, cluster: &'a dyn Cluster) -> Self {
        Evaluator {
            routing: Routing { router: set.router(), cluster, is_whole: false },
            #[cfg(feature = "admit")]
            crds: &set.crds,
            options: Options::default(),
            #[cfg(feature = "mutation")]
            host: crate::engines::mutation::Host::Webhook,
        }
    }

    /// Sets a time after which each policy that has yet to finish fails, under its `failurePolicy`. Cost alone does
    /// not bound time, so a server needs one.
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.options.deadline = Some(deadline);
        self
    }

    /// Sets the time that Rego's `time.now_ns()` and Kyverno's `time.now()` give, and by which Kyverno's exceptions
    /// expire, as a test needs to. Otherwise the system's clock is read once for each request that needs it.
    pub fn at(mut self, now: SystemTime) -> Self {
        self.options.now = Some(now);
        self
    }

    /// Makes decisions carry a [trace](Decision::trace).
    pub fn traced(mut self) -> Self {
        self.options.traced = true;
        self
    }

    /// Makes decisions carry [evidence](Decision::evidence). It changes neither the answer nor the cost.
    ///
    /// Only policies that were loaded at run time, as the `celadmit` command does, can give it. Compiled ones give none.
    pub fn explained(mut self, detail: Detail) -> Self {
        self.options.detail = Some(detail);
        self.routing.is_whole = detail >= Detail::Values;
        self
    }

    /// For a host that predicts a cluster's answer: an object that only the API server can convert is then an error,
    /// whatever `failurePolicy` says.
    pub fn offline(mut self) -> Self {
        self.options.is_offline = true;
        self
    }

    /// Leaves out each policy unless `covers` accepts the group, version and resource by which it matched.
    pub fn only_resources(mut self, covers: &'a dyn Fn([&str; 3]) -> bool) -> Self {
        self.options.covers = Some(covers);
        self
    }

    /// Leaves out each policy and constraint that `chosen` refuses, as if the cluster did not have it.
    pub fn only_policies(mut self, chosen: &'a dyn Fn(PolicyName<'_>) -> bool) -> Self {
        self.options.chosen = Some(chosen);
        self
    }

    /// Says who asks Gatekeeper's constraints and OPA's rules.
    pub fn gatekeeper_options(mut self, options: ReviewOptions) -> Self {
        self.options.gatekeeper = options;
        self
    }

    /// Says which part of Kyverno to stand for, where that is not its webhook.
    pub fn kyverno_mode(mut self, mode: crate::engines::KyvernoMode) -> Self {
        self.options.kyverno = mode;
        self
    }

    /// Decides an AdmissionReview. No mutating policy runs: `mutate_review` does that.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::review`](super::PolicySet::review), and if a lookup is pending or the bindings cannot be read.
    pub fn review(self, review: &'a [u8], scratch: &'a mut Scratch) -> Result<Decision<'a>, Error> {
        scratch.reset();
        self.decide(scratch, decode_review(review, scratch, self.routing)?, review.len())
    }

    /// Decides an AdmissionRequest that has been read into a struct, given with its object and old object.
    ///
    /// # Errors
    ///
    /// As for [`review`](Self::review), and if a struct cannot be serialized.
    pub fn review_struct<T: Serialize>(
        self,
        request: &impl Serialize,
        objects: [Option<&T>; 2],
        scratch: &'a mut Scratch,
    ) -> Result<Decision<'a>, Error> {
        scratch.reset();
        let decoded = decode_review_struct(request, objects, &scratch.arena, self.routing)?;
        self.decide(scratch, decoded, scratch.used())
    }

    /// Decides a request made of structs. No mutating policy runs: `mutate` does that.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::validate`](super::PolicySet::validate), and if a lookup is pending or the bindings cannot be read.
    pub fn validate<T: Serialize>(
        self,
        request: &Request<'_, T>,
        scratch: &'a mut Scratch,
    ) -> Result<Decision<'a>, Error> {
        scratch.reset();
        let decoded = request.decode(&scratch.arena, self.routing)?;
        // All that was read of the structs is in the arena.
        self.decide(scratch, decoded, scratch.used())
    }

    /// The value and cost of the expression that the compiler made a set of, for `celadmit eval`.
    #[doc(hidden)]
    pub fn expression(self, review: Option<&'a [u8]>, scratch: &'a mut Scratch) -> Result<(Value<'a>, u64), Error> {
        scratch.reset();
        let (scratch, Routing { router, cluster, .. }) = (&*scratch, self.routing);
        let program = router.engines.program();
        let Some((_, Expression(_, code))) = program.policies.first().and_then(|only| only.annotations.first()) else {
            return Ok((Value::Null, 0));
        };
        let decoded = review
            .map(|review| decode_review(review, scratch, Routing { is_whole: true, ..self.routing }))
            .transpose()?;
        let request = (decoded.map_or(Admission::BLANK, |(admission, _)| admission), review.map_or(0, <[u8]>::len));
        let params = program.embedded.objects.first().map(|json| decode_json(json.as_bytes(), &scratch.arena));
        let params = scratch.arena.alloc(params.transpose()?.unwrap_or(Value::Null));
        Evaluation::new((program, &router.definitions), cluster, self.options, scratch, request)
            .expression(code, params)
    }

    pub(super) fn decide(
        self,
        scratch: &'a Scratch,
        (admission, route): (Admission<'a>, &Route),
        size: usize,
    ) -> Result<Decision<'a>, Error> {
        let Routing { router: Router { engines, definitions, .. }, cluster, .. } = self.routing;
        let mut evaluation =
            Evaluation::new((engines.program(), definitions), cluster, self.options, scratch, (admission, size));
        let is_general = self.options.traced || self.options.chosen.is_some();
        evaluation.schedule = if is_general { None } else { self.routing.schedule(route) };
        let decision = engines.admit(&route.candidates, &mut evaluation).map(|pod_security| {
            Decision::borrowing(scratch.arena.alloc(Findings { recorded: evaluation.finish(), pod_security }))
        });
        match decision {
            _ if scratch.is_exhausted() => Err(scratch.error()),
            Ok(decision) if !answer_fits(&decision, scratch) => Err(scratch.error()),
            outcome => outcome,
        }
        .map_err(|error| error.answering(&admission))
    }
}

/// Whether there is memory to write the answer too. Many violations can share one long message.
#[inline]
fn answer_fits(decision: &Decision<'_>, scratch: &Scratch) -> bool {
    let fits = |size: fn(&str) -> usize| {
        let mut total = 0usize;
        decision.violations().iter().all(|violation| {
            total = total.saturating_add(BYTES_PER_VIOLATION + size(violation.message));
            scratch.fits(total)
        })
    };
    // An escape has up to six bytes.
    fits(|text| 6 * text.len())
        || fits(|text| text.len() + 5 * text.bytes().filter(|byte| matches!(byte, ..b' ' | b'"' | b'\\')).count())
}

impl std::fmt::Debug for Evaluator<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Evaluator").field("deadline", &self.options.deadline).finish_non_exhaustive()
    }
}
