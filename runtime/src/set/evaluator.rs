//! A set of policies paired with cluster state.

use std::time::{Instant, SystemTime};

use serde::Serialize;

use crate::admission::Admission;
use crate::cluster::Cluster;
use crate::context::Scratch;
use crate::decision::Decision;
use crate::decode::decode_review;
use crate::error::Error;
use crate::evaluate::{Setting, Share, evaluate};
use crate::gatekeeper::ReviewOptions;
use crate::request::Request;
use crate::route::{Planner, Route, Routes};

/// The most that the names and words around a violation's message add to an answer.
const BYTES_PER_VIOLATION: usize = 600;
/// Pod Security builds its reports outside the arena. They take at most so many times the request and its decoded form.
#[cfg(feature = "pod-security")]
const POD_SECURITY_FACTOR: usize = 8;

/// Evaluates requests against given cluster state, in reused memory.
#[derive(Clone, Copy)]
#[must_use]
pub struct Evaluator<'a> {
    routes: &'a Routes,
    cluster: &'a dyn Cluster,
    deadline: Option<Instant>,
    now: Option<SystemTime>,
    traced: bool,
    is_offline: bool,
    share: Option<Share<'a>>,
    options: ReviewOptions,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn new(routes: &'a Routes, cluster: &'a dyn Cluster) -> Self {
        Evaluator {
            routes,
            cluster,
            deadline: None,
            now: None,
            traced: false,
            is_offline: false,
            share: None,
            options: ReviewOptions::default(),
        }
    }

    /// Sets a time after which each policy that has yet to finish fails, under its `failurePolicy`. Cost alone does
    /// not bound time, so a server needs one.
    pub fn deadline(self, deadline: Instant) -> Self {
        Evaluator { deadline: Some(deadline), ..self }
    }

    /// Sets the time that Rego's `time.now_ns()` gives, as a test needs to. Otherwise the system's clock is read once
    /// for each request in which a rule asks for it.
    pub fn at(self, now: SystemTime) -> Self {
        Evaluator { now: Some(now), ..self }
    }

    /// Makes decisions carry a [trace](Decision::trace).
    pub fn traced(self) -> Self {
        Evaluator { traced: true, ..self }
    }

    /// For a host that predicts a cluster's answer: an object that only the API server can convert is then an error,
    /// whatever `failurePolicy` says.
    pub fn offline(self) -> Self {
        Evaluator { is_offline: true, ..self }
    }

    /// Leaves out each policy unless `covers` accepts the group, version and resource by which it matched.
    pub fn only_resources(self, covers: &'a dyn Fn([&str; 3]) -> bool) -> Self {
        Evaluator { share: Some(covers), ..self }
    }

    /// Says who asks Gatekeeper's constraints and OPA's rules.
    pub fn gatekeeper_options(self, options: ReviewOptions) -> Self {
        Evaluator { options, ..self }
    }

    /// Decides an AdmissionReview.
    ///
    /// # Errors
    ///
    /// As for [`PolicySet::review`](super::PolicySet::review), and if a lookup is pending or the bindings cannot be read.
    pub fn review(self, review: &'a [u8], scratch: &'a mut Scratch) -> Result<Decision<'a>, Error> {
        scratch.reset();
        let planner = self.planner();
        self.decide(scratch, planner, decode_review(review, scratch, planner)?, review.len())
    }

    /// Decides a request made of structs.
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
        let planner = self.planner();
        let decoded = request.decode(&scratch.arena, planner)?;
        // All that was read of the structs is in the arena.
        self.decide(scratch, planner, decoded, scratch.used())
    }

    #[inline]
    fn planner(self) -> Planner<'a> {
        Planner {
            routes: self.routes,
            #[cfg(feature = "rego")]
            rego: self
                .routes
                .settings
                .rego
                .and_then(|own| self.cluster.rego().filter(|state| std::ptr::eq(state.bundle, own))),
        }
    }

    fn decide(
        self,
        scratch: &'a Scratch,
        planner: Planner<'a>,
        (admission, route): (Admission<'a>, &Route),
        size: usize,
    ) -> Result<Decision<'a>, Error> {
        let setting = Setting {
            planner,
            options: self.options,
            cluster: self.cluster,
            deadline: self.deadline,
            now: self.now,
            traced: self.traced,
            is_offline: self.is_offline,
            share: self.share,
            size,
        };
        let out_of_memory = || scratch.error().answering(&admission);
        #[cfg(feature = "pod-security")]
        if !scratch.fits(scratch.used().saturating_add(size).saturating_mul(POD_SECURITY_FACTOR))
            && self.routes.settings.pod_security.is_some()
            && crate::pod_security::carries_pod(admission.resource.group, admission.resource.name)
        {
            return Err(out_of_memory());
        }
        match evaluate(setting, scratch, admission, route).map(Decision::borrowing) {
            _ if scratch.is_exhausted() => Err(out_of_memory()),
            Ok(decision) if !answer_fits(&decision, scratch) => Err(out_of_memory()),
            outcome => outcome,
        }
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
        out.debug_struct("Evaluator").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}
