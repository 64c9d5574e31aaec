//! A limit that is shared between requests, and refuses rather than waits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;

use super::outcome::RequestOutcome;

/// A limit on a sum, such as of bytes or of requests.
pub struct Budget {
    limit: usize,
    used: AtomicUsize,
}

/// A part of a budget, given back when dropped.
pub struct Claim<'a> {
    budget: &'a Budget,
    amount: usize,
}

impl Budget {
    /// With nothing claimed.
    pub fn new(limit: usize) -> Self {
        Budget { limit, used: AtomicUsize::new(0) }
    }

    /// The sum of all claims.
    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// A claim on nothing yet.
    pub fn claim(&self) -> Claim<'_> {
        Claim { budget: self, amount: 0 }
    }
}

impl Claim<'_> {
    /// Fails if all claims together are then past the limit.
    pub fn grow(&mut self, amount: usize) -> Result<(), RequestOutcome> {
        self.amount += amount;
        let used = self.budget.used.fetch_add(amount, Relaxed) + amount;
        if used > self.budget.limit { Err(RequestOutcome::Overloaded) } else { Ok(()) }
    }
}

impl Claim<'static> {
    /// The same bytes, which give the claim back when they are dropped.
    pub fn holding(self, bytes: Bytes) -> Bytes {
        struct ClaimedBytes {
            bytes: Bytes,
            _claim: Claim<'static>,
        }
        impl AsRef<[u8]> for ClaimedBytes {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }
        Bytes::from_owner(ClaimedBytes { bytes, _claim: self })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.amount, Relaxed);
    }
}
