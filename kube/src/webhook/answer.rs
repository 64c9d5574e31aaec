//! Words what the policies said, or why they said nothing, as an [`Answer`].

#[cfg(feature = "mutation")]
use celadmit::Mutated;
use celadmit::{Decision, Error, ErrorKind};
use serde_json::json;

use super::outcome::{Answer, RequestOutcome};
use crate::live::decide::Unanswered;
use crate::live::json::Json;

/// About what a violation adds to an answer.
const BYTES_PER_VIOLATION: usize = 320;
/// About what an answer with a sidecar takes.
#[cfg(feature = "mutation")]
const MUTATED_BYTES: usize = 2 << 10;

impl Answer {
    /// The AdmissionReview of a decision.
    pub fn of_decision(decision: &Decision<'_>) -> Self {
        let mut review = Vec::with_capacity(BYTES_PER_VIOLATION * (1 + decision.violations().len()));
        decision.write_webhook_review(&mut review);
        Answer { outcome: RequestOutcome::of_verdict(decision.allowed()), body: review.into() }
    }

    /// The AdmissionReview with a patch, or with a mutating policy's denial, in the form that `write` gives it.
    #[cfg(feature = "mutation")]
    pub fn of_mutated<'a>(mutated: &Mutated<'a>, write: fn(&Mutated<'a>, &mut Vec<u8>)) -> Self {
        let mut review = Vec::with_capacity(MUTATED_BYTES);
        write(mutated, &mut review);
        Answer { outcome: RequestOutcome::of_verdict(mutated.allowed()), body: review.into() }
    }

    /// What the author of an object can bring about is a denial. As an HTTP error, a webhook's `failurePolicy: Ignore`
    /// would turn it into an allow.
    pub fn of_error(error: &Error) -> Self {
        if matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Invalid) {
            return Answer { outcome: RequestOutcome::BadRequest, body: error.to_string().into() };
        }
        let mut review = Vec::new();
        error.write_review(&mut review);
        Answer { outcome: RequestOutcome::Failed, body: review.into() }
    }

    /// A denial where there was no memory, and otherwise an HTTP error. It reads no more of the review than it must.
    pub fn of_unanswered(why: Unanswered, review: &[u8]) -> Self {
        let message = match why {
            Unanswered::OutOfMemory(message) => message,
            Unanswered::Overloaded => return RequestOutcome::Overloaded.into(),
            Unanswered::TimedOut => return RequestOutcome::TimedOut.into(),
            Unanswered::Panicked => return RequestOutcome::Panicked.into(),
        };
        let review = Json(str::from_utf8(review).unwrap_or_default());
        let api_version = review.string_at("apiVersion").unwrap_or_else(|| "admission.k8s.io/v1".into());
        let uid = review.at("request").and_then(|request| request.string_at("uid")).unwrap_or_default();
        let status = json!({"status": "Failure", "code": 413, "reason": "RequestEntityTooLarge", "message": message});
        let response = json!({"uid": uid, "allowed": false, "status": status});
        let denial = json!({"apiVersion": api_version, "kind": "AdmissionReview", "response": response});
        Answer { outcome: RequestOutcome::Failed, body: denial.to_string().into() }
    }
}
