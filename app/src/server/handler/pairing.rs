//! Tells which element of one list became which of another. A struct's elements carry no identity, so it goes by what
//! they hold, from the surest sign to the weakest.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

use serde_json::Value;

/// With more pairs than this to compare, elements are compared only in their order.
const MOST_COMPARED: usize = 1 << 16;

/// An element and its place.
type Placed<'v> = (usize, &'v Value);
/// Whether the name was kept, and how many other fields were.
type Likeness = (bool, usize);

/// For each element of a struct's list, its place in the list that it was read from. They differ for a set.
pub(super) fn as_read(raw: &[Value], read: &[Value]) -> Vec<Option<usize>> {
    match raw.len() == read.len() && raw.iter().zip(read).all(|(raw, read)| agree(raw, read)) {
        true => (0..raw.len()).map(Some).collect(),
        false => origins(raw, read),
    }
}

/// Whether they are equal in what both have.
fn agree(raw: &Value, read: &Value) -> bool {
    match (raw, read) {
        (Value::Object(raw), Value::Object(read)) => {
            read.iter().all(|(key, read)| raw.get(key).is_none_or(|raw| agree(raw, read)))
        }
        (Value::Array(raw), Value::Array(read)) => raw.iter().zip(read).all(|(raw, read)| agree(raw, read)),
        _ => raw.is_null() || raw == read,
    }
}

/// For each element of `new`, its place in `old`. No place is given twice.
pub(super) fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut pairs = Pairs { old, new, origins: vec![None; new.len()], taken: vec![false; old.len()] };
    // Of several equal elements, the one that stayed in place is the same one.
    if old.len() == new.len() {
        pairs.in_place(|old, new| old == new);
    }
    pairs.by_equality();
    pairs.by_sole_name();
    pairs.by_likeness();
    if old.len() == new.len() {
        pairs.in_place(|old, new| name(old).is_none() || name(new).is_none());
    }
    pairs.origins
}

struct Pairs<'v> {
    old: &'v [Value],
    new: &'v [Value],
    origins: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'v> Pairs<'v> {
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

    fn by_equality(&mut self) {
        let [old, new] = self.left();
        let mut places: HashMap<&Value, VecDeque<usize>> = HashMap::new();
        old.into_iter().for_each(|(at, value)| places.entry(value).or_default().push_back(at));
        for (at, value) in new {
            if let Some(origin) = places.get_mut(value).and_then(VecDeque::pop_front) {
                self.join(origin, at);
            }
        }
    }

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

    fn by_likeness(&mut self) {
        let [old, new] = self.left();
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
