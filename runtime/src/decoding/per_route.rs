//! What a router works out from a cluster's state, once for each route. The state holds it, and drops it on a change.

use std::sync::{Arc, OnceLock};

/// A route among those of its router.
#[derive(Clone, Copy)]
pub(crate) struct RouteId<'r> {
    /// Tells that router from any other.
    pub router: &'r Arc<()>,
    pub routes: usize,
    pub position: usize,
}

type Slots<T> = Box<[OnceLock<Box<T>>]>;

#[derive(Debug)]
pub(crate) struct PerRoute<T>(OnceLock<(Arc<()>, Slots<T>)>);

impl<T> Default for PerRoute<T> {
    fn default() -> Self {
        PerRoute(OnceLock::new())
    }
}

impl<T> PerRoute<T> {
    /// `None` if the state is shared with another set of the same policies, which came first.
    #[inline]
    pub fn get(&self, route: RouteId<'_>, make: impl FnOnce() -> T) -> Option<&T> {
        let empty = || (route.router.clone(), (0..route.routes).map(|_| OnceLock::new()).collect());
        let (owner, slots) = self.0.get_or_init(empty);
        let slot = slots.get(route.position).filter(|_| Arc::ptr_eq(owner, route.router))?;
        Some(slot.get_or_init(|| Box::new(make())))
    }
}
