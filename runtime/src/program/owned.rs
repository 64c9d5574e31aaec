//! The owned form of a value: params, namespaces and bindings are decoded once and shared between threads.

use std::sync::Arc;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::Store;
use crate::values::Value;

self_cell!(
    struct Cell {
        // A shared `Bump` is not `Sync`; `MutBorrow` lends it once, to the builder, and never again.
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Store,
    }
);

/// A [`Store`] with the arena that it borrows from. Clones share it.
#[derive(Clone)]
pub(crate) struct Owned(Arc<Cell>);

// Nothing in it changes once it is built, so a panic cannot leave it half changed.
impl std::panic::RefUnwindSafe for Owned {}
impl std::panic::UnwindSafe for Owned {}

impl Owned {
    /// `bytes` is the room that the arena starts with.
    pub fn build<E>(bytes: usize, fill: impl for<'a> FnOnce(&'a Bump) -> Result<Store<'a>, E>) -> Result<Self, E> {
        let cell = Cell::try_new(MutBorrow::new(Bump::with_capacity(bytes)), |arena| fill(arena.borrow_mut()))?;
        Ok(Owned(Arc::new(cell)))
    }

    /// The same for a value that is not read as a binding.
    pub fn of_value<E>(bytes: usize, fill: impl for<'a> FnOnce(&'a Bump) -> Result<Value<'a>, E>) -> Result<Self, E> {
        Self::build(bytes, |arena| Ok(Store { value: arena.alloc(fill(arena)?), binding: None }))
    }

    #[inline]
    pub fn get(&self) -> &Store<'_> {
        self.0.borrow_dependent()
    }
}

impl std::fmt::Debug for Owned {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Not the contents: a param may be a Secret.
        out.debug_struct("Owned").finish_non_exhaustive()
    }
}
