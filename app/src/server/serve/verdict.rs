//! Asks the policies or a handler, and records what they say.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Instant;

use celadmit::{Decision, Error, ErrorKind};
use celadmit_kube::host::{Answer, Question, RequestOutcome, Unanswered};
use hyper::body::Bytes;
use tokio::time::timeout_at;

use super::metrics::{Metrics, Requests};
use super::{Server, decisions};
use crate::server::handler::Handler;

/// A handler at its path.
pub(super) struct HandlerRoute {
    handler: Handler,
    pub(super) path: String,
    pub(super) requests: Requests,
}

pub(super) fn mount(handlers: &[Handler], metrics: &Metrics) -> Vec<HandlerRoute> {
    let mounted = |handler: &Handler| {
        let requests = metrics.of_handler(&handler.registration.name);
        HandlerRoute { handler: handler.clone(), path: handler.registration.path(), requests }
    };
    handlers.iter().map(mounted).collect()
}

pub(super) async fn of_policies(
    server: &'static Server,
    question: Question,
    began: Instant,
) -> Result<Answer, Unanswered> {
    let read = move |result: Result<&Decision<'_>, &Error>| match result {
        Ok(decision) => decided(server, decision, began),
        Err(error) => undecided(server, error, began),
    };
    batched(server, server.live.decide(question, read)).await
}

/// Requests that arrive together are all read, then all evaluated, then all answered. Taken one at a time, the kernel,
/// TLS and the policies would drive each other out of the processor's caches.
pub(super) async fn batched<T>(server: &Server, evaluation: impl Future<Output = T>) -> T {
    give_way().await;
    let answer = evaluation.await;
    if server.requests.used() > 1 {
        give_way().await;
    }
    answer
}

/// Lets the tasks that are ready run first. Unlike tokio's `yield_now`, it does not wait for the sockets to be polled.
async fn give_way() {
    let mut has_waited = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

fn decided(server: &Server, decision: &Decision<'_>, began: Instant) -> Answer {
    let answer = Answer::of_decision(decision);
    server.metrics.violations.count(decision.violations());
    if let Some(metrics) = &server.metrics.pod_security {
        metrics.count(decision);
    }
    if let Some(log) = &server.decisions {
        log.push(decisions::of_policies(decision, answer.outcome, began));
    }
    answer
}

pub(super) fn undecided(server: &Server, error: &Error, began: Instant) -> Answer {
    let cause = if error.kind() == ErrorKind::TooLarge { "too_large" } else { "cluster_state" };
    logged(server, cause, Answer::of_error(error), began)
}

/// Logs the answer with this cause, if it denies a request that could not be evaluated.
pub(super) fn logged(server: &Server, cause: &str, answer: Answer, began: Instant) -> Answer {
    if answer.outcome == RequestOutcome::Failed {
        tracing::warn!(cause, "denied a request that could not be evaluated");
        if let Some(log) = &server.decisions {
            log.push(decisions::of_failure(cause, &answer.body, began));
        }
    }
    answer
}

pub(super) async fn of_handler(
    server: &Server,
    mounted: &'static HandlerRoute,
    review: Bytes,
    began: Instant,
    deadline: Instant,
) -> Result<Answer, Unanswered> {
    let name = &mounted.handler.registration.name;
    let footprint = mounted.handler.footprint(&review);
    let answer = async move {
        timeout_at(deadline.into(), mounted.handler.answer(&review)).await.map_err(|_| {
            tracing::warn!(handler = name, "a handler did not answer in time");
            Unanswered::TimedOut
        })
    };
    let answered = match server.live.memory().for_handler(footprint, deadline, answer).await? {
        Ok(answered) => answered,
        Err(cause) => return Ok(Answer { outcome: RequestOutcome::BadRequest, body: cause.into() }),
    };
    let outcome = RequestOutcome::of_verdict(answered.allowed);
    if let Some(log) = &server.decisions {
        log.push(decisions::of_handler(name, &answered.review, outcome, began));
    }
    Ok(Answer { outcome, body: answered.review.into() })
}
