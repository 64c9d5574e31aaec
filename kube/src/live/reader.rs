//! What is asked of the policies about a review, and what is made of their answer.

use bytes::Bytes;
#[cfg(feature = "mutation")]
use celadmit::Mutated;
use celadmit::{Decision, Error, Evaluator, Scratch, pod_security};

/// Evaluates a review in the form `I`, perhaps several times, and makes a `T` of the last answer.
pub(super) trait Reader<T, I = Bytes> {
    type Answer<'a>;

    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a I,
        scratch: &'a mut Scratch,
    ) -> Result<Self::Answer<'a>, Error>;

    fn allows(answer: &Self::Answer<'_>) -> bool;

    /// Whether a deadline may have left something out of the answer before it passed.
    fn may_be_incomplete(_answer: &Self::Answer<'_>) -> bool {
        false
    }

    fn read(self, answer: Result<Self::Answer<'_>, Error>) -> T;
}

/// Asks for a decision, and gives it to a function.
pub(super) struct Validator<F>(pub(super) F);

impl<T, F: FnOnce(Result<&Decision<'_>, &Error>) -> T> Reader<T> for Validator<F> {
    type Answer<'a> = Decision<'a>;

    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a Bytes,
        scratch: &'a mut Scratch,
    ) -> Result<Decision<'a>, Error> {
        evaluator.review(review, scratch)
    }

    fn allows(decision: &Decision<'_>) -> bool {
        decision.allowed()
    }

    fn may_be_incomplete(decision: &Decision<'_>) -> bool {
        has_checked_pods(decision)
    }

    fn read(self, decision: Result<Decision<'_>, Error>) -> T {
        (self.0)(decision.as_ref())
    }
}

/// Pod Security has something to say about a Namespace that it allows, so it has checked the existing pods.
pub(super) fn has_checked_pods(decision: &Decision<'_>) -> bool {
    decision.allowed()
        && decision.violations().iter().any(|violation| violation.policy == pod_security::NAME)
        && decision.request_info().is_some_and(|subject| subject.resource == "namespaces")
}

/// Asks the mutating policies, and gives what they did to a function.
#[cfg(feature = "mutation")]
pub(super) struct Mutator<F>(pub(super) F);

#[cfg(feature = "mutation")]
impl<T, F: FnOnce(Result<&Mutated<'_>, &Error>) -> T> Reader<T> for Mutator<F> {
    type Answer<'a> = Mutated<'a>;

    /// Both passes, with no stock plugin between them: the API server runs those again once it has the patch.
    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a Bytes,
        scratch: &'a mut Scratch,
    ) -> Result<Mutated<'a>, Error> {
        evaluator.mutate_review(review, scratch)
    }

    fn allows(mutated: &Mutated<'_>) -> bool {
        mutated.allowed()
    }

    fn read(self, mutated: Result<Mutated<'_>, Error>) -> T {
        (self.0)(mutated.as_ref())
    }
}
