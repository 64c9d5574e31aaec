//! The tower service that answers AdmissionReviews.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::FutureExt;
use http::{Method, Request, Response};
use http_body::Body;
use http_body_util::Full;
use tokio::time::timeout_at;

use super::budget::Budget;
use super::outcome::{Answer, RequestOutcome};
use super::request::{is_json, read_body, time_allowed};
use crate::Live;
use crate::live::decide::Question;
use crate::live::stage::Stage;

const MOST_REQUESTS: usize = 1000;
const MOST_BUFFERED_BYTES: usize = 64 << 20;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// What the services of one [`Live`] may hold together.
pub(crate) struct Limits {
    body_bytes: usize,
    requests: Budget,
    bytes: Budget,
}

impl Limits {
    pub(crate) fn new(body_bytes: usize) -> Self {
        Limits { body_bytes, requests: Budget::new(MOST_REQUESTS), bytes: Budget::new(MOST_BUFFERED_BYTES) }
    }
}

/// A tower service that answers an API server's AdmissionReviews, at whatever path it is mounted. TLS is the server's.
///
/// ```
/// fn routes(live: &celadmit_kube::Live) -> axum::Router {
///     axum::Router::new().route_service("/validate", live.validating_service())
/// }
/// ```
///
/// It answers within the request's `timeout`, and never allows what it could not evaluate:
///
/// | when | the answer |
/// |---|---|
/// | a lookup fails, or the object is past a limit on nesting or memory | a denial that names the cause |
/// | the request is no `POST` of an AdmissionReview as `application/json` | 405, 415 or 400 |
/// | the body is past the limit, or takes more than 10 seconds | 413 or 408 |
/// | 1000 reviews or 64 MiB are in flight, or too many are slow | 503 |
/// | the time runs out before any policy denies | 504 |
///
/// After an HTTP error, the `failurePolicy` of the webhook's configuration decides. An evaluation that takes more than
/// 5 ms moves to a blocking thread, so that it holds up none of the runtime's other tasks.
#[derive(Clone, Debug)]
#[must_use]
pub struct Webhook {
    live: Live,
    stage: Stage,
}

impl Webhook {
    pub(crate) fn new(live: Live, stage: Stage) -> Self {
        Webhook { live, stage }
    }

    async fn answer(self, request: Request<impl Body<Data = Bytes>>) -> Result<Answer, RequestOutcome> {
        let (began, Live { decider, limits, .. }) = (Instant::now(), &self.live);
        if request.method() != Method::POST {
            return Err(RequestOutcome::WrongMethod);
        } else if !is_json(request.headers()) {
            return Err(RequestOutcome::WrongContentType);
        }
        let (mut place, mut bytes) = (limits.requests.claim(), limits.bytes.claim());
        place.grow(1)?;
        let deadline = began + time_allowed(request.uri().query());
        let body = read_body(request.into_body(), limits.body_bytes, &mut bytes);
        let review = timeout_at(deadline.min(began + READ_TIMEOUT).into(), body).await;
        let review = review.unwrap_or(Err(RequestOutcome::SlowBody))?;
        let question = Question::new(review.clone(), deadline);
        let answer = match self.stage {
            Stage::Validating => {
                self.live.warn_of_idle_mutations();
                decider.decide(question, |result| result.map_or_else(Answer::of_error, Answer::of_decision)).await
            }
            #[cfg(feature = "mutation")]
            Stage::Mutating => {
                // An API server reads both forms of a patch, and a test that uses kube's types only this one.
                let answer =
                    |mutated: &celadmit::Mutated<'_>| Answer::of_mutated(mutated, celadmit::Mutated::write_kube_review);
                decider.mutate(question, move |result| result.map_or_else(Answer::of_error, answer)).await
            }
            #[cfg(not(feature = "mutation"))]
            Stage::Mutating => return Err(RequestOutcome::NotFound),
        };
        Ok(answer.unwrap_or_else(|why| Answer::of_unanswered(why, &review)))
    }
}

impl<B: Body<Data = Bytes> + Send + 'static> tower::Service<Request<B>> for Webhook {
    type Response = Response<Full<Bytes>>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        // Requests share only counters and snapshots, which a panic cannot leave half changed.
        let answer = AssertUnwindSafe(self.clone().answer(request)).catch_unwind();
        Box::pin(answer.map(|answer| {
            let answer = answer.unwrap_or(Err(RequestOutcome::Panicked)).unwrap_or_else(Answer::from);
            if !matches!(answer.outcome, RequestOutcome::Allowed | RequestOutcome::Denied) {
                tracing::warn!(outcome = answer.outcome.label(), "a review could not be evaluated");
            }
            Ok(answer.reply("POST"))
        }))
    }
}
