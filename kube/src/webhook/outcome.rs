//! What can become of a request, and the response that says so.

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use http_body_util::Full;

use self::RequestOutcome::*;

/// A response whose body is at hand.
pub type HttpResponse = Response<Full<Bytes>>;

const TEXT: &str = "text/plain; charset=utf-8";

/// What can become of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`OUTCOMES` words each")]
pub enum RequestOutcome {
    Allowed,
    Denied,
    /// Denied, since it could not be evaluated.
    Failed,
    BadRequest,
    Unauthenticated,
    NotFound,
    WrongMethod,
    SlowBody,
    TooLarge,
    WrongContentType,
    Panicked,
    NotSynced,
    Overloaded,
    TimedOut,
}

/// Each outcome in the order of the enum, with its label, its status and what the client is told.
pub const OUTCOMES: [(RequestOutcome, &str, StatusCode, &str); 14] = [
    (Allowed, "allowed", StatusCode::OK, ""),
    (Denied, "denied", StatusCode::OK, ""),
    (Failed, "failed", StatusCode::OK, ""),
    (BadRequest, "bad_request", StatusCode::BAD_REQUEST, "the body could not be read"),
    (Unauthenticated, "unauthenticated", StatusCode::FORBIDDEN, "a client certificate is required"),
    (
        NotFound,
        "not_found",
        StatusCode::NOT_FOUND,
        "no such path; policies answer at /validate, and mutating ones, if any, at /mutate",
    ),
    (WrongMethod, "wrong_method", StatusCode::METHOD_NOT_ALLOWED, "the path does not take this method"),
    (SlowBody, "slow_body", StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"),
    (TooLarge, "too_large", StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than the webhook's limit"),
    (WrongContentType, "wrong_content_type", StatusCode::UNSUPPORTED_MEDIA_TYPE, "send application/json"),
    (Panicked, "panicked", StatusCode::INTERNAL_SERVER_ERROR, "the webhook panicked; its log says where"),
    (NotSynced, "not_synced", StatusCode::SERVICE_UNAVAILABLE, "the webhook is still reading cluster state"),
    (Overloaded, "overloaded", StatusCode::SERVICE_UNAVAILABLE, "the webhook is overloaded"),
    (TimedOut, "timed_out", StatusCode::GATEWAY_TIMEOUT, "there was no verdict in time"),
];

impl RequestOutcome {
    /// `Allowed` or `Denied`.
    pub fn of_verdict(allowed: bool) -> Self {
        if allowed { Allowed } else { Denied }
    }

    fn row(self) -> (&'static str, StatusCode, &'static str) {
        match OUTCOMES.get(self as usize) {
            Some(&(_, label, status, text)) => (label, status, text),
            None => ("unknown", StatusCode::INTERNAL_SERVER_ERROR, ""),
        }
    }

    /// Its name in metrics and logs.
    pub fn label(self) -> &'static str {
        self.row().0
    }

    /// Whether the client gets an AdmissionReview.
    pub fn is_verdict(self) -> bool {
        matches!(self, Allowed | Denied | Failed)
    }
}

/// An outcome, with the AdmissionReview or the text that goes with it.
pub struct Answer {
    /// What became of the request.
    pub outcome: RequestOutcome,
    /// What the client is sent.
    pub body: Bytes,
}

impl From<RequestOutcome> for Answer {
    fn from(outcome: RequestOutcome) -> Self {
        Answer { outcome, body: Bytes::from_static(outcome.row().2.as_bytes()) }
    }
}

impl Answer {
    /// The response, for a path that takes these methods.
    pub fn reply(self, methods: &'static str) -> HttpResponse {
        let content_type = if self.outcome.is_verdict() { "application/json" } else { TEXT };
        let mut reply = reply(self.outcome.row().1, content_type, self.body);
        // A 503 has no `Retry-After`: the API server would try again until its timeout, whatever the `failurePolicy`.
        if self.outcome == WrongMethod {
            reply.headers_mut().insert(ALLOW, HeaderValue::from_static(methods));
        }
        reply
    }
}

/// A response in plain text.
pub fn text_reply(status: StatusCode, text: &'static str) -> HttpResponse {
    reply(status, TEXT, Bytes::from_static(text.as_bytes()))
}

/// A response of any type.
pub fn reply(status: StatusCode, content_type: &'static str, body: Bytes) -> HttpResponse {
    let mut reply = Response::new(Full::new(body));
    *reply.status_mut() = status;
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    reply
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_table_is_in_the_order_of_the_enum() {
        for (index, (outcome, ..)) in super::OUTCOMES.into_iter().enumerate() {
            assert_eq!(outcome as usize, index);
        }
    }
}
