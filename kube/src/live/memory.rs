//! Divides the memory budget, so that no request can take what a smaller one needs.
//!
//! An eighth each goes to the quick evaluations, the slow ones and the handlers of small requests. The rest is for one
//! request at a time that has outgrown its share of those.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use std::{fmt, io, thread};

use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout_at;

use super::Unanswered;

type Job = Box<dyn FnOnce() + Send>;

/// The memory for all evaluations together, and the host's words for it.
#[derive(Clone, Copy)]
pub struct MemoryBudget {
    /// Its size.
    pub bytes: usize,
    /// What stands before its size in a message, such as the flag that sets it.
    pub name: &'static str,
    /// Words a number of bytes.
    pub show: fn(usize) -> String,
}

impl fmt::Display for MemoryBudget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.name, (self.show)(self.bytes))
    }
}

/// A budget, and who uses its parts now.
pub struct Memory {
    budget: MemoryBudget,
    /// A permit for each KiB.
    handlers: Semaphore,
    /// The one permit to use the large part.
    turn: Arc<Semaphore>,
    /// To the one thread that uses it. An allocator keeps freed memory for each thread, which several would multiply.
    jobs: mpsc::Sender<Job>,
}

impl Memory {
    pub(super) fn new(budget: MemoryBudget) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        // A job that panics drops its result's sender, which tells whoever waits.
        let work = move || queue.into_iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
        thread::Builder::new().name("large".into()).spawn(work)?;
        Ok(Memory {
            budget,
            handlers: Semaphore::new(budget.bytes / 8 / 1024),
            turn: Arc::new(Semaphore::new(1)),
            jobs,
        })
    }

    /// What one of this many quick evaluations may use, or one of this many slow ones.
    pub(super) fn share(&self, threads: usize) -> usize {
        self.budget.bytes / 8 / threads
    }

    /// The most that one request may use.
    pub(super) fn large_part(&self) -> usize {
        self.budget.bytes / 8 * 5
    }

    /// Runs a job once the large part is free. Under `failurePolicy: Ignore`, a queue of greedy requests must not let
    /// the last of them pass, so running out of time after a wait counts as running out of memory.
    pub(super) async fn alone<T: Send + 'static>(
        &self,
        deadline: Instant,
        job: impl FnOnce() -> Result<T, Unanswered> + Send + 'static,
    ) -> Result<T, Unanswered> {
        let must_wait = self.turn.available_permits() == 0;
        let turn = timeout_at(deadline.into(), self.turn.clone().acquire_owned()).await.map_err(|_| self.in_use())?;
        let (sender, result) = oneshot::channel();
        // The job holds the turn, since it goes on when the client hangs up.
        let job = move || {
            let _turn = turn;
            let _ = sender.send(job());
        };
        self.jobs.send(Box::new(job)).or(Err(Unanswered::Panicked))?;
        match result.await.or(Err(Unanswered::Panicked))? {
            Err(Unanswered::TimedOut) if must_wait => Err(self.in_use()),
            result => result,
        }
    }

    /// Runs a handler once there is this much memory for it.
    pub async fn for_handler<T: Send + 'static>(
        &self,
        bytes: usize,
        deadline: Instant,
        handler: impl Future<Output = Result<T, Unanswered>> + Send + 'static,
    ) -> Result<T, Unanswered> {
        if bytes <= self.share(2) {
            let kibibytes = u32::try_from(bytes.div_ceil(1024)).unwrap_or(u32::MAX);
            let permit = timeout_at(deadline.into(), self.handlers.acquire_many(kibibytes)).await;
            let _permit = permit.map_err(|_| self.in_use())?;
            handler.await
        } else if bytes <= self.large_part() {
            let runtime = Handle::current();
            self.alone(deadline, move || runtime.block_on(handler)).await
        } else {
            Err(self.exceeded())
        }
    }

    pub(super) fn exceeded(&self) -> Unanswered {
        Unanswered::OutOfMemory(format!(
            "evaluating the request needs more than {} of memory, the most that one request gets of {}",
            (self.budget.show)(self.large_part()),
            self.budget
        ))
    }

    fn in_use(&self) -> Unanswered {
        Unanswered::OutOfMemory(format!(
            "the request waited too long for memory, since other requests were using {}",
            self.budget
        ))
    }
}
