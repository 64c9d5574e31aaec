//! The entries of a baseline, and how a run's faults become them.

use std::collections::{BTreeMap, HashMap};

use crate::check::identity::{Fault, Object};

/// An object, and the overlay or chart that the entries are for. That is empty if they are for any.
pub(super) type Key = (Object, String);

/// The faults of each object, sorted, each with how often it occurs.
#[derive(Default)]
pub(super) struct Entries(pub(super) BTreeMap<Key, Vec<(Fault, usize)>>);

impl Entries {
    /// Sorts the faults, and adds up those that are equal.
    pub(super) fn sorted(mut self) -> Self {
        self.0.retain(|_, faults| !faults.is_empty());
        for faults in self.0.values_mut() {
            faults.sort_unstable();
            faults.dedup_by(|(later, more), (earlier, count)| {
                let is_same = later == earlier;
                *count = count.saturating_add(if is_same { *more } else { 0 });
                is_same
            });
        }
        self
    }

    /// Takes entries by the whole path of their overlay or chart, and with an empty list for an object that was
    /// rendered without faults. Keeps only as much of each path as tells an object's renderings apart, which mostly is
    /// nothing, so that entries survive a move.
    pub(super) fn with_short_overlays(self) -> Self {
        let (mut short, mut all) = (Entries::default(), self.0.into_iter().peekable());
        while let Some(((object, root), faults)) = all.next() {
            let mut renderings = vec![(root, faults)];
            while let Some(((_, root), faults)) = all.next_if(|((next, _), _)| *next == object) {
                renderings.push((root, faults));
            }
            let mut uses = HashMap::<String, usize>::new();
            for ending in renderings.iter().flat_map(|(root, _)| endings(root)) {
                *uses.entry(ending.into()).or_default() += 1;
            }
            for (root, faults) in renderings {
                let ending = endings(&root).find(|ending| uses.get(*ending) == Some(&1)).unwrap_or(&root);
                short.0.entry((object.clone(), ending.into())).or_default().extend(faults);
            }
        }
        short.sorted()
    }

    /// Each entry that `other` lacks or has less often, with the difference.
    pub(super) fn beyond<'a>(&'a self, other: &'a Entries) -> impl Iterator<Item = (&'a Key, &'a Fault, usize)> {
        let each = self.0.iter().flat_map(|(key, faults)| faults.iter().map(move |entry| (key, entry)));
        let surplus = each.map(|(key, (fault, count))| {
            let others = other.0.get(key).map_or(&[][..], Vec::as_slice);
            let theirs = others.binary_search_by(|(it, _)| it.cmp(fault)).map_or(0, |at| others[at].1);
            (key, fault, count.saturating_sub(theirs))
        });
        surplus.filter(|(.., count)| *count > 0)
    }
}

/// For `eu/prod`: nothing, `prod` and `eu/prod`.
pub(super) fn endings(root: &str) -> impl DoubleEndedIterator<Item = &str> {
    let inner = root.rmatch_indices('/').map(|(at, _)| &root[at + 1..]);
    std::iter::once("").chain(inner.chain([root]).filter(|ending| !ending.is_empty()))
}

/// An entry as a closing note names it.
pub(super) fn named((object, overlay): &Key, fault: &Fault) -> String {
    let overlay = if overlay.is_empty() { String::new() } else { format!(" in {overlay}") };
    format!("{object}{overlay}: {} [{}]", fault.message, fault.policy)
}
