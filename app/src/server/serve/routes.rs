//! Takes a request to what answers it, within the limits.

use std::panic::AssertUnwindSafe;
use std::time::Instant;

use celadmit_kube::host::{
    Answer, HttpResponse, Partition, Question, RequestOutcome, Stage, Unanswered, is_json, read_body, text_reply,
    time_allowed,
};
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode};
use tokio::time::timeout_at;

use super::metrics::{self, Requests};
use super::peers::Peer;
use super::verdict::{self, HandlerRoute};
use super::{Server, mutation};

/// The limits on connections and requests bound what answers of this size hold together.
const SMALL_ANSWER_BYTES: usize = 16 << 10;

enum Route {
    Policies(Stage, Partition),
    Handler(&'static HandlerRoute),
}

pub(super) async fn respond(server: &'static Server, peer: &Peer, request: Request<Incoming>) -> HttpResponse {
    let began = Instant::now();
    let path = request.uri().path();
    let Some((target, requests)) = route(server, path) else {
        return observe(server, request.method(), path).unwrap_or_else(|outcome| {
            server.metrics.requests.count(outcome, began.elapsed());
            Answer::from(outcome).reply("GET, HEAD")
        });
    };
    // Requests share only counters and snapshots, which a panic cannot leave half changed.
    let answer = (AssertUnwindSafe(admit(server, peer, target, request, began)).catch_unwind().await)
        .unwrap_or(Err(RequestOutcome::Panicked))
        .unwrap_or_else(Answer::from);
    requests.count(answer.outcome, began.elapsed());
    if answer.outcome.is_verdict() {
        peer.prove();
    } else {
        tracing::debug!(peer = %peer.address, outcome = answer.outcome.label(), "gave no verdict");
    }
    answer.reply("POST")
}

/// What answers reviews at a path, and where they are counted.
fn route(server: &'static Server, path: &str) -> Option<(Route, &'static Requests)> {
    let Some((stage, partition)) = Partition::at(path) else {
        let mounted = server.handlers.iter().find(|mounted| mounted.path == path)?;
        return Some((Route::Handler(mounted), &mounted.requests));
    };
    let requests = match stage {
        Stage::Validating => &server.metrics.requests,
        // A binary with no mutating policy has no such path, so it never passes for one that has mutated.
        Stage::Mutating => &server.metrics.mutation.as_ref()?.requests,
    };
    Some((Route::Policies(stage, partition), requests))
}

/// Answers probes and scrapes, which no limit on requests holds up.
fn observe(server: &Server, method: &Method, path: &str) -> Result<HttpResponse, RequestOutcome> {
    let answer: fn(&Server) -> HttpResponse = match path {
        "/healthz" => |_| text_reply(StatusCode::OK, "ok"),
        "/readyz" => |server: &Server| match server.readiness() {
            Ok(()) => text_reply(StatusCode::OK, "ok"),
            Err(reason) => text_reply(StatusCode::SERVICE_UNAVAILABLE, reason),
        },
        "/metrics" => metrics::report,
        _ => return Err(RequestOutcome::NotFound),
    };
    if matches!(*method, Method::GET | Method::HEAD) { Ok(answer(server)) } else { Err(RequestOutcome::WrongMethod) }
}

async fn admit(
    server: &'static Server,
    peer: &Peer,
    target: Route,
    request: Request<Incoming>,
    began: Instant,
) -> Result<Answer, RequestOutcome> {
    if !peer.is_trusted() {
        return Err(RequestOutcome::Unauthenticated);
    } else if request.method() != Method::POST {
        return Err(RequestOutcome::WrongMethod);
    } else if !is_json(request.headers()) {
        return Err(RequestOutcome::WrongContentType);
    } else if !server.live.is_synced() {
        return Err(RequestOutcome::NotSynced);
    }
    let (mut place, mut bytes) = (server.requests.claim(), server.bytes.claim());
    place.grow(1)?;
    let deadline = began + time_allowed(request.uri().query());
    let read_by = deadline.min(began + server.limits.read_timeout);
    // A body that could never fit is too large: trying again would not help.
    let limit = server.limits.max_body_bytes.min(server.limits.max_buffered_bytes);
    let review = (timeout_at(read_by.into(), read_body(request.into_body(), limit, &mut bytes)).await)
        .unwrap_or(Err(RequestOutcome::SlowBody))?;
    let _judging = peer.judge();
    let answer = match target {
        Route::Policies(stage, partition) => {
            let question = Question { partition, ..Question::new(review.clone(), deadline) };
            match stage {
                Stage::Validating => verdict::of_policies(server, question, began).await,
                Stage::Mutating => mutation::of_policies(server, question, began).await,
            }
        }
        Route::Handler(mounted) => verdict::of_handler(server, mounted, review.clone(), began, deadline).await,
    };
    drop(bytes);
    let answer = answer.and_then(|answer| buffered(server, answer));
    Ok(answer.unwrap_or_else(|why| verdict::logged(server, "memory", Answer::of_unanswered(why, &review), began)))
}

/// A large answer counts as buffered until the client has taken it.
fn buffered(server: &'static Server, answer: Answer) -> Result<Answer, Unanswered> {
    if answer.body.len() <= SMALL_ANSWER_BYTES {
        return Ok(answer);
    }
    let mut claim = server.bytes.claim();
    claim.grow(answer.body.len()).map_err(|_| {
        let (size, limit) = (answer.body.len(), server.limits.max_buffered_bytes);
        Unanswered::OutOfMemory(format!("the answer has {size} bytes, and --max-buffered-bytes {limit} has no room"))
    })?;
    Ok(Answer { body: claim.holding(answer.body), ..answer })
}
