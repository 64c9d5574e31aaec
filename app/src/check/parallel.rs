//! Spreads work over every core, keeps its order, and holds only a few jobs at a time.

use std::num::NonZero;
use std::sync::mpsc::sync_channel;
use std::thread::{self, Builder};

use crate::failure::Failure;

/// The jobs, and the results, that may wait for each worker.
const QUEUED: usize = 2;
const STACK_BYTES: usize = 16 << 20;

/// Hands `take` the result of `work` on each job. Each worker has an `S` of its own to reuse.
pub(super) fn in_order<J: Send, R: Send, S: Default>(
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J, &mut S) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), Failure>,
) -> Result<(), Failure> {
    thread::scope(|scope| {
        let mut inboxes = Vec::new();
        let mut outboxes = Vec::new();
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            let (inbox, waiting) = sync_channel(QUEUED);
            let (done, outbox) = sync_channel(QUEUED);
            let work = &work;
            let worker = move || {
                let mut own = S::default();
                waiting.into_iter().try_for_each(|job| done.send(work(job, &mut own)).ok())
            };
            Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).map_err(Failure::thread)?;
            inboxes.push(inbox);
            outboxes.push(outbox);
        }
        // Jobs are dealt and collected in the same rotation, which is what keeps their order.
        let dealer = move || jobs.zip(inboxes.iter().cycle()).try_for_each(|(job, inbox)| inbox.send(job).ok());
        Builder::new().spawn_scoped(scope, dealer).map_err(Failure::thread)?;
        outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()).try_for_each(&mut take)
    })
}
