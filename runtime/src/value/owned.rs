//! The owned form of a value: params, namespaces and bindings are decoded once and shared between threads.

use std::sync::Arc;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::Value;
use crate::binding::Binding;

/// An object of the cluster, in static data or in an arena of its own.
pub struct Store<'a> {
    /// The object; null for an embedded binding, of which only the reading is kept.
    pub value: &'a Value<'a>,
    /// The value read as a binding, if it is one.
    pub binding: Option<&'a Binding<'a>>,
}

impl std::fmt::Debug for Store<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Not the contents: a param may be a Secret.
        out.debug_struct("Store").finish_non_exhaustive()
    }
}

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

impl Owned {
    /// `bytes` is the room that the arena starts with.
    pub fn build<E>(bytes: usize, fill: impl for<'a> FnOnce(&'a Bump) -> Result<Store<'a>, E>) -> Result<Self, E> {
        let cell = Cell::try_new(MutBorrow::new(Bump::with_capacity(bytes)), |arena| fill(arena.borrow_mut()))?;
        Ok(Owned(Arc::new(cell)))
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
