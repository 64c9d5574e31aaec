//! Takes a request to its decision without holding up others: quick evaluations run in place, slow ones on threads of
//! their own, those that need much memory one at a time, and what is pending is fetched between attempts.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use celadmit::host::Detail;
use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{Cluster, Decision, Error, ErrorKind, Lookup, Need, Scratch};
use hyper::body::Bytes;
use tokio::sync::Semaphore;
use tokio::time::{timeout, timeout_at};

use super::Live;
use super::kinds::Watched;
use super::reader::{Reader, Validator};
use super::store::Availability;
use super::view::{Fetched, View};
use crate::server::partition::Partition;

/// An evaluation that takes longer starts again on a thread of its own.
const QUICK: Duration = Duration::from_millis(5);
/// Decoding has no deadline, so a larger review is slow from the start.
const QUICK_BYTES: usize = 512 << 10;
const MOST_SLOW_WAITING: usize = 64;
/// Each worker has memory of its own, and a node can have hundreds of cores.
const MOST_WORKERS: usize = 8;
/// The API server's own limit.
const LISTING_PODS: Duration = Duration::from_secs(1);
const TIMED_OUT: &str = "the API server did not answer in time";

thread_local! {
    static SCRATCH: RefCell<Option<Scratch>> = const { RefCell::new(None) };
}

/// The threads on which quick evaluations run. With a single one, a handler that blocks would hold up the probes.
pub(crate) fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).clamp(2, MOST_WORKERS)
}

pub(crate) struct Question {
    pub(crate) review: Bytes,
    pub(crate) partition: Partition,
    pub(crate) deadline: Instant,
    pub(crate) traced: bool,
    /// How much evidence to gather for each violation.
    pub(crate) detail: Option<Detail>,
    /// Whether `audit` asks, about an object that the cluster holds.
    pub(crate) is_stored: bool,
}

/// Why a question got no answer.
#[derive(Debug)]
pub(crate) enum Unanswered {
    Overloaded,
    /// The time ran out, and no policy had denied.
    TimedOut,
    Panicked,
    /// The memory budget has no room for it, as this message says.
    OutOfMemory(String),
}

/// Where an attempt runs.
#[derive(Clone, Copy)]
enum Lane {
    Quick,
    Slow,
    /// Alone, with most of the memory budget.
    Large,
}

/// Bounds the slow evaluations that run, and those that wait to.
pub(super) struct SlowLane {
    threads: usize,
    running: Arc<Semaphore>,
    admitted: Arc<Semaphore>,
}

impl SlowLane {
    pub(super) fn new() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(4);
        SlowLane {
            threads,
            running: Arc::new(Semaphore::new(threads)),
            admitted: Arc::new(Semaphore::new(threads + MOST_SLOW_WAITING)),
        }
    }
}

/// A question on its way to an answer.
struct Work<R> {
    question: Question,
    fetched: Fetched,
    reader: R,
}

enum Attempt<T, R> {
    Done(T),
    TimedOut,
    Again(Work<R>, Setback),
}

/// Why an attempt has to be made again.
enum Setback {
    Slow,
    OutOfMemory,
    Pending(Error),
}

impl Live {
    /// `read` is called once, with the last word.
    pub(crate) async fn decide<T: Send + 'static>(
        &self,
        question: Question,
        read: impl FnOnce(Result<&Decision<'_>, &Error>) -> T + Send + 'static,
    ) -> Result<T, Unanswered> {
        self.ask(question, Validator(read)).await
    }

    /// Like [`Live::decide`], for whatever the reader asks of the policies.
    pub(crate) async fn ask<T, R>(&self, question: Question, reader: R) -> Result<T, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T> + Send + 'static,
    {
        let mut lane = if question.review.len() > QUICK_BYTES { Lane::Slow } else { Lane::Quick };
        let mut work = Work { question, fetched: Fetched::default(), reader };
        loop {
            let attempt = match lane {
                Lane::Quick => SCRATCH.with_borrow_mut(|scratch| {
                    let scratch = scratch.get_or_insert_with(|| Scratch::limited(self.0.memory.share(workers())));
                    self.attempt(work, Some(Instant::now() + QUICK), scratch)
                }),
                Lane::Slow => self.attempt_apart(work).await?,
                Lane::Large => self.attempt_alone(work).await?,
            };
            let setback;
            (work, setback) = match attempt {
                Attempt::Done(answer) => return Ok(answer),
                Attempt::TimedOut => return Err(Unanswered::TimedOut),
                Attempt::Again(work, setback) => (work, setback),
            };
            match (setback, lane) {
                (Setback::Slow, _) | (Setback::OutOfMemory, Lane::Quick) => lane = Lane::Slow,
                (Setback::OutOfMemory, Lane::Slow) => lane = Lane::Large,
                (Setback::OutOfMemory, Lane::Large) => return Err(self.0.memory.exceeded()),
                (Setback::Pending(error), _) => {
                    if let Err(why) = self.fetch(error.need(), work.question.deadline, &mut work.fetched).await {
                        return Ok(work.reader.read(Err(&error.fetch_failed(&why))));
                    }
                }
            }
        }
    }

    async fn attempt_apart<T, R>(&self, work: Work<R>) -> Result<Attempt<T, R>, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T> + Send + 'static,
    {
        let SlowLane { threads, running, admitted } = &self.0.slow;
        let place = admitted.clone().try_acquire_owned().or(Err(Unanswered::Overloaded))?;
        // Evaluating only once the time is up would let load turn `failurePolicy: Ignore` into a silent pass.
        let Ok(Ok(thread)) = timeout_at(work.question.deadline.into(), running.clone().acquire_owned()).await else {
            return Err(Unanswered::Overloaded);
        };
        let (live, share) = (self.clone(), self.0.memory.share(*threads));
        let run = move || {
            // The thread holds these, since it goes on when the client hangs up.
            let _permits = [place, thread];
            live.attempt(work, None, &mut Scratch::limited(share))
        };
        tokio::task::spawn_blocking(run).await.or(Err(Unanswered::Panicked))
    }

    async fn attempt_alone<T, R>(&self, work: Work<R>) -> Result<Attempt<T, R>, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T> + Send + 'static,
    {
        let (live, deadline) = (self.clone(), work.question.deadline);
        let run = move || {
            let mut scratch = Scratch::limited(live.0.memory.large_part()).preallocated();
            match live.attempt(work, None, &mut scratch) {
                Attempt::TimedOut => Err(Unanswered::TimedOut),
                attempt => Ok(attempt),
            }
        };
        self.0.memory.alone(deadline, run).await
    }

    fn attempt<T, R>(&self, work: Work<R>, give_up: Option<Instant>, scratch: &mut Scratch) -> Attempt<T, R>
    where
        R: Reader<T>,
    {
        let Question { review, partition, deadline, traced, detail, is_stored } = &work.question;
        let give_up = give_up.filter(|early| early < deadline);
        let snapshot = self.0.store.published.load();
        let view = View { snapshot: &snapshot, fetched: &work.fetched };
        let cluster: &dyn Cluster = if self.0.fetcher.is_some() { &view } else { &snapshot.cluster };
        let covers = |matched: [&str; 3]| -> bool { partition.covers(matched) };
        let mut evaluator = self.0.policies.evaluator(cluster).deadline(give_up.unwrap_or(*deadline));
        // A stored object is in the inventory, where one that is being created would not be.
        let point = if *is_stored { EnforcementPoint::Audit } else { EnforcementPoint::Webhook };
        evaluator =
            evaluator.gatekeeper_options(ReviewOptions::new(point).as_registered(true).in_inventory(*is_stored));
        if *partition != Partition::All {
            evaluator = evaluator.only_resources(&covers);
        }
        evaluator = detail.iter().fold(evaluator, |evaluator, detail| evaluator.explained(*detail));
        if *traced {
            evaluator = evaluator.traced();
        }
        // An answer borrows the question, so the work is handed on only once the answer is gone.
        let setback = match R::evaluate(evaluator, review, scratch) {
            // An answer does not show that `failurePolicy: Ignore` absorbed the early deadline, but the clock does.
            Ok(_) if give_up.is_some_and(|early| Instant::now() >= early) => Setback::Slow,
            Ok(answer) if give_up.is_some() && R::may_be_incomplete(&answer) => Setback::Slow,
            // The API server would have evaluated the policies that were cut short, or failed the request.
            Ok(answer) if R::allows(&answer) && Instant::now() >= *deadline => return Attempt::TimedOut,
            Err(error) if error.is_out_of_memory() => Setback::OutOfMemory,
            Err(error) if error.kind() == ErrorKind::Pending => Setback::Pending(error),
            outcome => return Attempt::Done(work.reader.read(outcome.as_ref())),
        };
        Attempt::Again(work, setback)
    }

    async fn fetch(&self, need: Option<&Need>, deadline: Instant, fetched: &mut Fetched) -> Result<(), String> {
        let fetcher = self.0.fetcher.as_ref().ok_or("there is no cluster")?;
        // Boxed, since the client's futures are large and few requests come here.
        match need {
            Some(Need::Namespace(name)) if fetched.namespace.is_none() => {
                let found = timeout_at(deadline.into(), Box::pin(fetcher.namespace(&self.0.policies, name))).await;
                match found.or(Err(TIMED_OUT))? {
                    // The API server would have had it, so `failurePolicy: Ignore` must not absorb this.
                    Lookup::Failed(why) => return Err(why),
                    found => fetched.namespace = Some(found),
                }
            }
            Some(Need::Pods(namespace)) if fetched.pods.is_none() => {
                let allowed = LISTING_PODS.min(deadline.saturating_duration_since(Instant::now()) / 2);
                let pods = (timeout(allowed, Box::pin(fetcher.pods(&self.0.policies, namespace))).await)
                    .unwrap_or_else(|_| Err(TIMED_OUT.into()));
                // Pods only ever give warnings, so a failure is one too, as in the API server.
                if let Err(error) = &pods {
                    tracing::warn!(namespace, error, "cannot list pods");
                }
                fetched.pods = Some(pods);
            }
            Some(Need::Authorization(check)) => {
                let answer = timeout_at(deadline.into(), Box::pin(fetcher.authorize(check))).await;
                fetched.answers.push(((**check).clone(), answer.or(Err(TIMED_OUT))??));
            }
            Some(&Need::Params { api_version, kind }) => {
                timeout_at(deadline.into(), self.listed(Watched { api_version, kind })).await.or(Err(TIMED_OUT))??;
            }
            _ => return Err("it cannot be fetched".into()),
        }
        Ok(())
    }

    /// Waits for the first list of a kind that the cluster has gained.
    async fn listed(&self, kind: Watched) -> Result<(), String> {
        loop {
            let changed = self.0.store.changed.notified();
            let availability = self.0.store.published.load().availability(kind);
            match availability {
                Availability::Whole | Availability::Missing => return Ok(()),
                Availability::Broken(why) => return Err(why),
                Availability::Coming => changed.await,
            }
        }
    }
}
