//! Tells which element of one list became which of another. Elements carry no identity, so it goes by what
//! they hold, from the surest sign to the weakest.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use serde_json::Value;

/// With more pairs than this to compare, elements are compared only in their order.
const MOST_COMPARED: usize = 1 << 16;

/// The fields that tell the items of Kubernetes' lists apart. The first that an item has counts.
const ITEM_KEYS: [&str; 8] = ["mountPath", "name", "containerPort", "port", "key", "type", "ip", "topologyKey"];

/// An element and its place.
type Placed<'v> = (usize, &'v Value);
/// Whether the name was kept, and how many other fields were.
type Likeness = (bool, usize);

/// For each element of `new`, its place in `old`. No place is given twice. An edit may have changed any field.
#[cfg(feature = "server")]
pub(crate) fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut pairs = Pairs::new(old, new);
    // Of several equal elements, the one that stayed in place is the same one.
    if old.len() == new.len() {
        pairs.in_place(|old, new| old == new);
    }
    pairs.by_key(Some);
    pairs.by_sole_name();
    pairs.by_likeness(|_| true);
    if old.len() == new.len() {
        pairs.in_place(|old, new| name(old).is_none() || name(new).is_none());
    }
    pairs.origins
}

/// The same, where elements with different keys are different elements.
pub(crate) fn keyed_origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let (mut pairs, has_no_key) = (Pairs::new(old, new), |item: &Value| key_of(item).is_none());
    pairs.by_key(Some);
    pairs.by_key(key_of);
    pairs.by_likeness(has_no_key);
    pairs.in_place(|old, new| has_no_key(old) && has_no_key(new));
    pairs.origins
}

struct Pairs<'v> {
    old: &'v [Value],
    new: &'v [Value],
    origins: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'v> Pairs<'v> {
    fn new(old: &'v [Value], new: &'v [Value]) -> Self {
        Pairs { old, new, origins: vec![None; new.len()], taken: vec![false; old.len()] }
    }

    /// Does nothing if either has its pair already.
    fn join(&mut self, old: usize, new: usize) {
        if let (Some(taken @ false), Some(origin @ None)) = (self.taken.get_mut(old), self.origins.get_mut(new)) {
            (*taken, *origin) = (true, Some(old));
        }
    }

    /// The old and the new elements that have no pair yet.
    fn left(&self) -> [Vec<Placed<'v>>; 2] {
        let old = |(at, _): &Placed<'_>| self.taken.get(*at) == Some(&false);
        let new = |(at, _): &Placed<'_>| self.origins.get(*at) == Some(&None);
        [self.old.iter().enumerate().filter(old).collect(), self.new.iter().enumerate().filter(new).collect()]
    }

    fn in_place(&mut self, same: impl Fn(&Value, &Value) -> bool) {
        for (at, (old, new)) in self.old.iter().zip(self.new).enumerate() {
            if same(old, new) {
                self.join(at, at);
            }
        }
    }

    /// Pairs, in order, those that have the same key.
    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&'v Value) -> Option<K>) {
        let [old, new] = self.left();
        let mut places: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (at, key) in old.into_iter().filter_map(|(at, value)| Some((at, key(value)?))) {
            places.entry(key).or_default().push_back(at);
        }
        for (at, value) in new {
            if let Some(origin) = key(value).and_then(|key| places.get_mut(&key)?.pop_front()) {
                self.join(origin, at);
            }
        }
    }

    #[cfg(feature = "server")]
    fn by_sole_name(&mut self) {
        let mut places: HashMap<&str, (Vec<usize>, Vec<usize>)> = HashMap::new();
        let [old, new] = self.left();
        let named = |(at, value)| Some((at, name(value)?));
        for (at, name) in old.into_iter().filter_map(named) {
            places.entry(name).or_default().0.push(at);
        }
        for (at, name) in new.into_iter().filter_map(named) {
            places.entry(name).or_default().1.push(at);
        }
        for (old, new) in places.values() {
            if let ([old], [new]) = (old.as_slice(), new.as_slice()) {
                self.join(*old, *new);
            }
        }
    }

    fn by_likeness(&mut self, takes_part: impl Fn(&Value) -> bool) {
        let [old, new] = self.left().map(|left| Vec::from_iter(left.into_iter().filter(|(_, item)| takes_part(item))));
        let compare = |((from, old), (to, new)): (&Placed<'_>, &Placed<'_>)| {
            Some((Reverse(likeness(old, new)?), from.abs_diff(*to), *from, *to))
        };
        let mut alike = Vec::new();
        if old.len().saturating_mul(new.len()) > MOST_COMPARED {
            alike.extend(old.iter().zip(&new).filter_map(compare));
        } else {
            for one in &old {
                alike.extend(std::iter::repeat(one).zip(&new).filter_map(compare));
            }
        }
        alike.sort_unstable();
        for (_, _, from, to) in alike {
            self.join(from, to);
        }
    }
}

fn key_of(item: &Value) -> Option<(&'static str, &Value)> {
    ITEM_KEYS.iter().find_map(|key| Some((*key, item.get(key)?)))
}

fn name(element: &Value) -> Option<&str> {
    element.get("name")?.as_str()
}

/// `None` if they share too little to be one element.
fn likeness(old: &Value, new: &Value) -> Option<Likeness> {
    let same_name = name(old).is_some() && name(old) == name(new);
    let (old, new) = (old.as_object()?, new.as_object()?);
    let others = || old.iter().filter(|(key, value)| *key != "name" && !value.is_null());
    let kept = others().filter(|(key, value)| new.get(*key) == Some(*value)).count();
    (same_name || (kept > 0 && kept * 2 >= others().count())).then_some((same_name, kept))
}
