//! Takes a request to its decision without holding up others: quick evaluations run in place, slow ones on threads of
//! their own, those that need much memory one at a time, and what is pending is fetched between attempts.

use std::cell::RefCell;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use celadmit::host::Detail;
use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{Cluster, Decision, Error, ErrorKind, Scratch};
use tokio::sync::Semaphore;
use tokio::time::timeout_at;

use super::Decider;
use super::reader::{Reader, Validator};
use super::view::{Fetched, View};
use crate::live::partition::Partition;

/// An evaluation that takes longer starts again on a thread of its own.
const QUICK: Duration = Duration::from_millis(5);
/// Decoding has no deadline, so a larger review is slow from the start.
const QUICK_BYTES: usize = 512 << 10;
const MOST_SLOW_WAITING: usize = 64;

thread_local! {
    /// With its limit, which differs between the deciders of a process.
    static SCRATCH: RefCell<Option<(usize, Scratch)>> = const { RefCell::new(None) };
}

/// A review, and how to evaluate it.
pub struct Question<I = Bytes> {
    /// The AdmissionReview.
    pub review: I,
    /// The policies that answer.
    pub partition: Partition,
    /// When the answer is due.
    pub deadline: Instant,
    /// Whether the decision carries a trace.
    pub traced: bool,
    /// How much evidence to gather for each violation.
    pub detail: Option<Detail>,
    /// Whether `audit` asks, about an object that the cluster holds.
    pub is_stored: bool,
}

impl<I> Question<I> {
    /// As an API server asks it, of all the policies.
    pub fn new(review: I, deadline: Instant) -> Self {
        Question { review, partition: Partition::All, deadline, traced: false, detail: None, is_stored: false }
    }

    fn about<J>(self, review: J) -> Question<J> {
        let Question { partition, deadline, traced, detail, is_stored, .. } = self;
        Question { review, partition, deadline, traced, detail, is_stored }
    }
}

/// Why a question got no answer.
#[derive(Debug)]
pub enum Unanswered {
    /// Too many slow evaluations were waiting.
    Overloaded,
    /// The time ran out, and no policy had denied.
    TimedOut,
    /// The evaluation panicked.
    Panicked,
    /// The memory budget has no room for it, as this message says.
    OutOfMemory(String),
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
struct Work<R, I> {
    question: Question<I>,
    fetched: Fetched,
    reader: R,
}

enum Attempt<T, R, I> {
    Done(T),
    TimedOut,
    Again(Work<R, I>, Setback),
}

/// Why an attempt has to be made again.
enum Setback {
    Slow,
    OutOfMemory,
    Pending(Error),
}

impl Decider {
    /// `read` is called once, with the last word.
    pub async fn decide<T: Send + 'static>(
        &self,
        question: Question,
        read: impl FnOnce(Result<&Decision<'_>, &Error>) -> T + Send + 'static,
    ) -> Result<T, Unanswered> {
        self.ask(question, Validator(read)).await
    }

    /// Like [`Decider::decide`], for the mutating policies.
    #[cfg(feature = "mutation")]
    pub async fn mutate<T: Send + 'static>(
        &self,
        question: Question,
        read: impl FnOnce(Result<&celadmit::Mutated<'_>, &Error>) -> T + Send + 'static,
    ) -> Result<T, Unanswered> {
        self.ask(question, super::reader::Mutator(read)).await
    }

    async fn ask<T, R>(&self, question: Question, reader: R) -> Result<T, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T> + Send + 'static,
    {
        let mut work = Work { question, fetched: Fetched::default(), reader };
        if work.question.review.len() <= QUICK_BYTES {
            work = match self.in_place(work).await {
                Break(answer) => return answer,
                Continue(work) => work,
            };
        }
        self.on_threads(work).await
    }

    /// For a review that cannot leave this task. `owned` gives the same review in a form that can.
    pub(super) async fn ask_borrowing<T, R, I, J>(
        &self,
        question: Question<I>,
        owned: impl FnOnce() -> J,
        reader: R,
    ) -> Result<T, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T, I> + Reader<T, J> + Send + 'static,
        J: Send + 'static,
    {
        let work = match self.in_place(Work { question, fetched: Fetched::default(), reader }).await {
            Break(answer) => return answer,
            Continue(Work { question, fetched, reader }) => Work { question: question.about(owned()), fetched, reader },
        };
        self.on_threads(work).await
    }

    /// Gives the work back if it is slow, or outgrows a worker's memory.
    async fn in_place<T, R, I>(&self, mut work: Work<R, I>) -> ControlFlow<Result<T, Unanswered>, Work<R, I>>
    where
        R: Reader<T, I>,
    {
        let share = self.0.memory.share(self.0.workers);
        loop {
            let error;
            (work, error) = match SCRATCH.with_borrow_mut(|kept| {
                kept.take_if(|(limit, _)| *limit != share);
                let (_, scratch) = kept.get_or_insert_with(|| (share, Scratch::limited(share)));
                self.attempt(work, Some(Instant::now() + QUICK), scratch)
            }) {
                Attempt::Done(answer) => return Break(Ok(answer)),
                Attempt::TimedOut => return Break(Err(Unanswered::TimedOut)),
                Attempt::Again(work, Setback::Slow | Setback::OutOfMemory) => return Continue(work),
                Attempt::Again(work, Setback::Pending(error)) => (work, error),
            };
            if let Err(why) = self.fetch(error.need(), work.question.deadline, &mut work.fetched).await {
                return Break(Ok(work.reader.read(Err(error.fetch_failed(&why)))));
            }
        }
    }

    /// In the slow lane, and if that has too little memory, alone with most of the budget.
    async fn on_threads<T, R, I>(&self, mut work: Work<R, I>) -> Result<T, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T, I> + Send + 'static,
        I: Send + 'static,
    {
        let mut is_large = false;
        loop {
            let attempt = if is_large { self.attempt_alone(work).await? } else { self.attempt_apart(work).await? };
            let setback;
            (work, setback) = match attempt {
                Attempt::Done(answer) => return Ok(answer),
                Attempt::TimedOut => return Err(Unanswered::TimedOut),
                Attempt::Again(work, setback) => (work, setback),
            };
            match setback {
                Setback::Slow => {}
                Setback::OutOfMemory if is_large => return Err(self.0.memory.exceeded()),
                Setback::OutOfMemory => is_large = true,
                Setback::Pending(error) => {
                    if let Err(why) = self.fetch(error.need(), work.question.deadline, &mut work.fetched).await {
                        return Ok(work.reader.read(Err(error.fetch_failed(&why))));
                    }
                }
            }
        }
    }

    async fn attempt_apart<T, R, I>(&self, work: Work<R, I>) -> Result<Attempt<T, R, I>, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T, I> + Send + 'static,
        I: Send + 'static,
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

    async fn attempt_alone<T, R, I>(&self, work: Work<R, I>) -> Result<Attempt<T, R, I>, Unanswered>
    where
        T: Send + 'static,
        R: Reader<T, I> + Send + 'static,
        I: Send + 'static,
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

    fn attempt<T, R, I>(&self, work: Work<R, I>, give_up: Option<Instant>, scratch: &mut Scratch) -> Attempt<T, R, I>
    where
        R: Reader<T, I>,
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
        if *is_stored {
            evaluator = evaluator.kyverno_mode(celadmit::host::KyvernoMode::Background);
        }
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
            outcome => return Attempt::Done(work.reader.read(outcome)),
        };
        Attempt::Again(work, setback)
    }
}
