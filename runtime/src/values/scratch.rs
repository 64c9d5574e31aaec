//! The memory of an evaluation, and its limit.
//!
//! An allocation in the arena cannot fail, so whatever can grow far asks first, and loops look as they go. A refusal is
//! remembered: the request then ends in an error, whatever the code that was refused went on to return.

use std::any::Any;
use std::cell::{Cell, OnceCell};

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::Error;

/// Cost does not bound memory: `+` on `dyn` costs 1 at any size, and Rego has no cost.
const DEFAULT_LIMIT: usize = 1 << 30;
/// What one large request may leave behind for later ones.
const RETAINED: usize = 8 << 20;

/// Memory that evaluations reuse. Keep one for each thread, and a warm evaluation allocates nothing.
#[derive(Debug)]
pub struct Scratch {
    pub(crate) arena: Bump,
    pub(crate) cache: OnceCell<Box<dyn Any + Send>>,
    limit: usize,
    /// What the cache leaves of the limit. It is 0 once memory has been refused.
    ceiling: Cell<usize>,
    cached: Cell<usize>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::limited(DEFAULT_LIMIT)
    }
}

impl Scratch {
    /// An empty scratch; it grows to fit the requests that it sees.
    pub fn new() -> Self {
        Self::default()
    }

    /// A scratch in which a request that needs more than this many bytes fails.
    pub fn limited(limit: usize) -> Self {
        Scratch { arena: Bump::new(), cache: OnceCell::new(), limit, ceiling: Cell::new(limit), cached: Cell::new(0) }
    }

    /// Takes the address space for the whole limit in one piece. An allocator returns so large a piece to the system
    /// when it is freed, but keeps the smaller ones by which an arena grows.
    #[must_use]
    pub fn preallocated(self) -> Self {
        Scratch { arena: Bump::try_with_capacity(self.limit).unwrap_or_default(), ..self }
    }

    pub(crate) fn reset(&mut self) {
        if self.used() > RETAINED {
            self.arena = Bump::new();
        }
        self.arena.reset();
        // What the cache holds must not make one request fail after another.
        if self.is_exhausted() {
            self.cache.take();
            self.cached.set(0);
        }
        self.ceiling.set(self.limit.saturating_sub(self.cached.get()));
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    pub(crate) fn has_own_limit(&self) -> bool {
        self.limit != DEFAULT_LIMIT
    }

    /// The rest of the arena's newest chunk is not counted: it has not been written to, so it takes no memory.
    #[inline]
    pub(crate) fn used(&self) -> usize {
        self.arena.allocated_bytes().saturating_sub(self.arena.chunk_capacity())
    }

    /// Whether this many more bytes fit, in the arena or outside it.
    #[inline]
    pub(crate) fn fits(&self, bytes: usize) -> bool {
        self.used().saturating_add(bytes) < self.ceiling.get()
    }

    /// As [`Scratch::fits`], but the request fails if they do not.
    #[inline]
    pub(crate) fn grant(&self, bytes: usize) -> bool {
        let fits = self.fits(bytes);
        if !fits {
            self.ceiling.set(0);
        }
        fits
    }

    /// Adds an item, unless the list would have to grow past the limit.
    #[inline]
    pub(crate) fn push<T>(&self, list: &mut Vec<'_, T>, item: T) {
        if self.grant_growth(list) {
            list.push(item);
        }
    }

    /// Whether a list may take one more item.
    #[inline]
    pub(crate) fn grant_growth<T>(&self, list: &Vec<'_, T>) -> bool {
        list.len() < list.capacity() || self.grant(2 * size_of_val(list.as_slice()))
    }

    /// Says how much the cache holds.
    pub(crate) fn set_cached(&self, bytes: usize) {
        self.cached.set(bytes);
        if !self.is_exhausted() {
            self.ceiling.set(self.limit.saturating_sub(bytes));
        }
    }

    #[inline]
    pub(crate) fn is_exhausted(&self) -> bool {
        self.ceiling.get() == 0
    }

    #[cold]
    pub(crate) fn error(&self) -> Error {
        Error::out_of_memory(match self.limit {
            DEFAULT_LIMIT => "evaluating the request needs more than 1 GiB of memory".into(),
            limit => format!("evaluating the request needs more than {limit} bytes of memory"),
        })
    }
}
