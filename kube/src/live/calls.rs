//! Decides requests that are made of structs, against live state.

use std::time::Instant;

use celadmit::host::{OwnedRequest, undecided};
use celadmit::{Decision, Error, ErrorKind, Evaluator, Request, Scratch};
use serde::Serialize;

use super::Live;
use super::decide::{Question, Unanswered};
use super::reader::{Reader, has_checked_pods};
use crate::webhook::request::time_allowed;

impl Live {
    /// Like [`PolicySet::validate`](celadmit::PolicySet::validate), against the cluster's state. What the policies wait
    /// for is fetched.
    ///
    /// It evaluates in place. Only if that takes more than 5 ms are the objects cloned, to go on on a thread apart.
    ///
    /// # Errors
    ///
    /// As for `PolicySet::validate`, and if a lookup fails, the memory budget has no room, or 9 seconds pass.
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
        call(Tools { evaluator, scratch })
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
