//! Threads with room for the compiler's recursion. Where none can be started, the work is done on the caller's.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Builder};

/// Every stage recurses over expressions, which may be nested 250 deep. Untouched stack costs nothing.
const STACK_BYTES: usize = 256 << 20;
/// Fewer items are not worth a thread.
const ITEMS_FOR_A_THREAD: usize = 8;

pub(crate) fn on_large_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| match Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => work(),
    })
}

/// The result for each item, in order. The caller's thread, which must have a large stack, takes part.
pub(crate) fn on_each_core<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<_> {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|position| Some((position, work(items.get(position)?)))).collect()
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(items.len() / ITEMS_FOR_A_THREAD);
    let mut results = thread::scope(|scope| {
        let start = |_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_turns).ok();
        let others: Vec<_> = (1..threads).map_while(start).collect();
        let mut results = take_turns();
        results.extend(others.into_iter().flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))));
        results
    });
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
