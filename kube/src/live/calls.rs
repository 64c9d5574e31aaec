//! Decides requests that are made of structs, against live state.

use std::time::Instant;

use celadmit::host::gatekeeper::ReviewOptions;
use celadmit::host::{OwnedRequest, undecided};
#[cfg(feature = "admit")]
use celadmit::{Admitted, Refusal};
use celadmit::{Decision, Error, ErrorKind, Evaluator, Request, Scratch};
use kube::Resource;
use kube::core::admission::{AdmissionRequest, AdmissionResponse};
use serde::Serialize;

use super::Live;
use super::decide::{Question, Unanswered};
use super::reader::{Reader, has_checked_pods};
use crate::response;
use crate::webhook::request::time_allowed;

impl Live {
    /// Like [`PolicySet::validate`](celadmit::PolicySet::validate), against the cluster's state. What the policies wait
    /// for is fetched.
    ///
    /// Without [`Request::user`], the request is made by a member of `system:masters`, not by the client's account. The
    /// cluster then allows every `authorizer` check.
    ///
    /// It evaluates in place. Only if that takes more than 5 ms are the objects cloned, to go on on a thread apart.
    ///
    /// # Errors
    ///
    /// As for `PolicySet::validate`, and if a lookup fails, the memory budget has no room, or 9 seconds pass with no
    /// denial. A policy that is cut short then denies if its `failurePolicy` is `Fail`.
    pub async fn validate<T>(&self, request: &Request<'_, T>) -> Result<Decision<'static>, Error>
    where
        T: Serialize + Clone + Send + 'static,
    {
        fn validate<T: Serialize>(request: &Request<'_, T>, with: Tools<'_>) -> Called<Decision<'static>> {
            Ok(Verdict::of(with.evaluator.validate(request, with.scratch)?, Decision::into_owned))
        }
        let apart = || {
            let owned = OwnedRequest::from(request);
            move |with: Tools<'_>| owned.with(|request| validate(request, with))
        };
        self.call(|with| validate(request, with), apart).await
    }

    /// Like [`PolicySet::admit`](celadmit::PolicySet::admit), against the cluster's state, and evaluated as in
    /// [`Live::validate`].
    ///
    /// The objects that stock admission plugins read, such as LimitRanges and PriorityClasses, are not watched, and nor are
    /// CRDs. A CRD's rules are bounded by their cost alone, so a slow one holds its thread for longer than 5 ms.
    ///
    /// # Errors
    ///
    /// As for `PolicySet::admit`. What is an error of [`Live::validate`] is [`Refusal::Failed`] here.
    #[cfg(feature = "admit")]
    pub async fn admit<T>(&self, request: &Request<'_, T>) -> Result<Admitted<T>, Refusal>
    where
        T: Serialize + serde::de::DeserializeOwned + Clone + Send + 'static,
    {
        self.note_mutation();
        let has_pod_security = self.decider.0.policies.pod_security().is_some();
        let admit = move |request: &Request<'_, T>, with: Tools<'_>| match with.evaluator.admit(request, with.scratch) {
            Err(Refusal::Failed(error)) => Err(error),
            answer => {
                // A warning may be about the pods of a Namespace.
                let warns = answer.as_ref().is_ok_and(|admitted| !admitted.warnings.is_empty());
                Ok(Verdict { allows: answer.is_ok(), may_be_incomplete: has_pod_security && warns, answer })
            }
        };
        let apart = || {
            let owned = OwnedRequest::from(request);
            move |with: Tools<'_>| owned.with(|request| admit(request, with))
        };
        self.call(|with| admit(request, with), apart).await.map_err(Refusal::Failed)?
    }

    /// Like [`AdmissionExt::review_request`](crate::AdmissionExt::review_request), against the cluster's state, and
    /// evaluated as in [`Live::validate`]. What is an error there is a denial here.
    pub async fn review_request<T>(&self, request: &AdmissionRequest<T>) -> AdmissionResponse
    where
        T: Resource + Serialize + Clone + Send + 'static,
    {
        self.respond(request, |request, with| {
            let objects = [request.object.as_ref(), request.old_object.as_ref()];
            let decision = with.evaluator.review_struct(request, objects, with.scratch)?;
            Ok(Verdict::of(decision, |decision| response::of_decision(request, &decision)))
        })
        .await
    }

    /// Like [`AdmissionExt::mutate_request`](crate::AdmissionExt::mutate_request), against the cluster's state, and
    /// evaluated as in [`Live::validate`]. What is an error there is a denial here.
    #[cfg(feature = "mutation")]
    pub async fn mutate_request(&self, request: &AdmissionRequest<kube::core::DynamicObject>) -> AdmissionResponse {
        self.note_mutation();
        self.respond(request, |request, with| {
            let answer = crate::admission::try_mutate(with.evaluator, request, with.scratch)?;
            Ok(Verdict { allows: answer.allowed, may_be_incomplete: false, answer })
        })
        .await
    }

    async fn respond<T: Resource + Clone + Send + 'static>(
        &self,
        request: &AdmissionRequest<T>,
        evaluate: fn(&AdmissionRequest<T>, Tools<'_>) -> Called<AdmissionResponse>,
    ) -> AdmissionResponse {
        let apart = || {
            let owned = request.clone();
            move |with: Tools<'_>| evaluate(&owned, with)
        };
        let answer = self.call(|with| evaluate(request, with), apart).await;
        answer.unwrap_or_else(|error| response::of_error(request, &error))
    }

    /// Makes a call that borrows its request in place, and if it is slow, the one that `apart` gives on another thread.
    async fn call<A, F>(&self, here: impl Fn(Tools<'_>) -> Called<A>, apart: impl FnOnce() -> F) -> Result<A, Error>
    where
        A: Send + 'static,
        F: Fn(Tools<'_>) -> Called<A> + Send + 'static,
    {
        let question = Question::new(here, Instant::now() + time_allowed(None));
        self.decider.ask_borrowing(question, apart, Caller).await.unwrap_or_else(|why| {
            Err(match why {
                Unanswered::OutOfMemory(message) => undecided(ErrorKind::TooLarge, message),
                Unanswered::Overloaded => undecided(ErrorKind::Unavailable, "too many slow requests are waiting"),
                Unanswered::TimedOut => undecided(ErrorKind::Unavailable, "there was no verdict in time"),
                Unanswered::Panicked => undecided(ErrorKind::Unavailable, "the evaluation panicked"),
            })
        })
    }
}

/// What one attempt evaluates with.
struct Tools<'a> {
    evaluator: Evaluator<'a>,
    scratch: &'a mut Scratch,
}

type Called<A> = Result<Verdict<A>, Error>;

/// An answer that borrows nothing, with what [`Reader`] has to know of it.
struct Verdict<A> {
    answer: A,
    allows: bool,
    may_be_incomplete: bool,
}

impl<A> Verdict<A> {
    fn of<'a>(decision: Decision<'a>, answer: impl FnOnce(Decision<'a>) -> A) -> Self {
        Verdict { allows: decision.allowed(), may_be_incomplete: has_checked_pods(&decision), answer: answer(decision) }
    }
}

/// The reader for which a question's review is a function that evaluates it.
struct Caller;

impl<A, F: Fn(Tools<'_>) -> Called<A>> Reader<Result<A, Error>, F> for Caller {
    type Answer<'a> = Verdict<A>;

    fn evaluate<'a>(evaluator: Evaluator<'a>, call: &'a F, scratch: &'a mut Scratch) -> Called<A> {
        // A webhook leaves out the deletes and subresources that Rego was not registered for. A caller means its request.
        call(Tools { evaluator: evaluator.gatekeeper_options(ReviewOptions::default()), scratch })
    }

    fn allows(verdict: &Verdict<A>) -> bool {
        verdict.allows
    }

    fn may_be_incomplete(verdict: &Verdict<A>) -> bool {
        verdict.may_be_incomplete
    }

    fn read(self, verdict: Called<A>) -> Result<A, Error> {
        verdict.map(|verdict| verdict.answer)
    }
}
