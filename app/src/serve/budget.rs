//! A limit that is shared between requests, and refuses rather than waits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::outcome::Outcome;

pub(super) struct Budget {
    limit: usize,
    used: AtomicUsize,
}

/// A part of a budget, given back when dropped.
pub(super) struct Claim<'a> {
    budget: &'a Budget,
    amount: usize,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Self {
        Budget { limit, used: AtomicUsize::new(0) }
    }

    pub(super) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// A claim on nothing yet.
    pub(super) fn claim(&self) -> Claim<'_> {
        Claim { budget: self, amount: 0 }
    }
}

impl Claim<'_> {
    pub(super) fn grow(&mut self, amount: usize) -> Result<(), Outcome> {
        self.amount += amount;
        let used: usize = self.budget.used.fetch_add(amount, Relaxed) + amount;
        if used > self.budget.limit { Err(Outcome::Overloaded) } else { Ok(()) }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.amount, Relaxed);
    }
}
