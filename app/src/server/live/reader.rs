//! What is asked of the policies about a review, and what is made of their answer.

use celadmit::{Decision, Error, Evaluator, Scratch, pod_security};

/// Evaluates a review, perhaps several times, and makes a `T` of the last answer.
pub(crate) trait Reader<T> {
    type Answer<'a>;

    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a [u8],
        scratch: &'a mut Scratch,
    ) -> Result<Self::Answer<'a>, Error>;

    fn allows(answer: &Self::Answer<'_>) -> bool;

    /// Whether a deadline may have left something out of the answer before it passed.
    fn may_be_incomplete(_answer: &Self::Answer<'_>) -> bool {
        false
    }

    fn read(self, answer: Result<&Self::Answer<'_>, &Error>) -> T;
}

/// Asks for a decision, and gives it to a function.
pub(super) struct Validator<F>(pub(super) F);

impl<T, F: FnOnce(Result<&Decision<'_>, &Error>) -> T> Reader<T> for Validator<F> {
    type Answer<'a> = Decision<'a>;

    fn evaluate<'a>(
        evaluator: Evaluator<'a>,
        review: &'a [u8],
        scratch: &'a mut Scratch,
    ) -> Result<Decision<'a>, Error> {
        evaluator.review(review, scratch)
    }

    fn allows(decision: &Decision<'_>) -> bool {
        decision.allowed()
    }

    /// Pod Security has something to say about a Namespace that it allows, so it has checked the existing pods.
    fn may_be_incomplete(decision: &Decision<'_>) -> bool {
        decision.allowed()
            && decision.violations().iter().any(|violation| violation.policy == pod_security::NAME)
            && decision.request_info().is_some_and(|subject| subject.resource == "namespaces")
    }

    fn read(self, decision: Result<&Decision<'_>, &Error>) -> T {
        (self.0)(decision)
    }
}
