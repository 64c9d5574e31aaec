//! A set for finding repeats, which allocates nothing for a list of an everyday length.

use std::collections::BTreeSet;

const INLINE: usize = 12;

pub(super) struct Seen<T> {
    first: [Option<T>; INLINE],
    rest: BTreeSet<T>,
}

impl<T: Copy + Ord> Seen<T> {
    pub fn new() -> Self {
        Seen { first: [None; INLINE], rest: BTreeSet::new() }
    }

    pub fn contains(&self, item: T) -> bool {
        self.first.contains(&Some(item)) || self.rest.contains(&item)
    }

    /// Tells whether the item is new.
    pub fn insert(&mut self, item: T) -> bool {
        match self.first.iter_mut().find(|slot| slot.is_none_or(|seen| seen == item)) {
            Some(slot) => slot.replace(item).is_none(),
            None => self.rest.insert(item),
        }
    }
}
