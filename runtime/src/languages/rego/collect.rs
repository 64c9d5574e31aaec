//! Builds arrays, sets and objects: from literals, from comprehensions, and from rules with several results.

use bumpalo::collections::Vec;

use super::access::members;
use super::order::{compare, equal};
use crate::languages::context::Context;
use crate::values::{Entry, Map, Scratch, Value, canonical_entries};

/// An array of these values.
#[inline]
pub fn array<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Value<'a> {
    Value::List(cx.arena().alloc_slice_copy(items))
}

/// A set of these values.
pub fn set<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Value<'a> {
    let mut all = Values::new(cx);
    all.0.extend_from_slice_copy(items);
    all.set()
}

/// An object of these entries. Of two with one key, the last wins.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn object<'a>(cx: &Context<'a>, entries: &[Entry<'a>]) -> Value<'a> {
    Map::of_names(cx.arena(), entries).map_or_else(|| with_any_keys(cx, entries), Value::Map)
}

/// A map tells composite keys apart by identity, and `1` from `1.0`, so equal keys are merged first.
#[cold]
fn with_any_keys<'a>(cx: &Context<'a>, entries: &[Entry<'a>]) -> Value<'a> {
    if entries.iter().all(|entry| matches!(entry.0, Value::Str(..))) {
        return Value::Map(cx.arena().alloc(Map::new(canonical_entries(cx.arena(), entries))));
    }
    let mut distinct: std::vec::Vec<Entry<'a>> = entries.iter().rev().copied().collect();
    distinct.sort_by(|a, b| compare(&a.0, &b.0));
    distinct.dedup_by(|a, b| equal(&a.0, &b.0));
    Value::Map(Map::build(cx.arena(), &distinct))
}

/// An array or a set that is being built.
pub struct Values<'a>(Vec<'a, Value<'a>>, &'a Scratch);

impl<'a> Values<'a> {
    /// With nothing in it.
    #[inline]
    pub fn new(cx: &Context<'a>) -> Self {
        Values(Vec::new_in(cx.arena()), cx.scratch)
    }

    /// Adds one.
    #[inline]
    pub fn push(&mut self, value: &Value<'a>) {
        if self.0.len() < self.0.capacity() { self.0.push(*value) } else { self.grow(value) }
    }

    /// Most collections have a few members or none, so the first takes room for a few.
    #[inline(never)]
    fn grow(&mut self, value: &Value<'a>) {
        if self.0.is_empty() {
            self.0 = Vec::with_capacity_in(4, &self.1.arena);
        }
        self.1.push(&mut self.0, *value);
    }

    /// In the order in which they came.
    #[inline]
    pub fn array(self) -> Value<'a> {
        Value::List(self.0.into_bump_slice())
    }

    /// Sorted, and each once.
    #[inline]
    pub fn set(mut self) -> Value<'a> {
        if self.0.len() > 1 {
            self.normalise();
        }
        Value::Set(self.0.into_bump_slice())
    }

    fn normalise(&mut self) {
        self.0.sort_unstable_by(compare);
        self.0.dedup_by(|a, b| equal(a, b));
    }
}

/// What stands at a path of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    /// The value itself. Any other there, or below, conflicts with it.
    Value,
    /// One member of a set.
    Member,
    /// An object, to which others may add keys.
    Branch,
}

type Put<'a> = (&'a [Value<'a>], Value<'a>, Leaf);

/// An object that is being built, from values at paths of any length.
pub struct Tree<'a>(Vec<'a, Put<'a>>);

impl<'a> Tree<'a> {
    /// With nothing in it.
    #[inline]
    pub fn new(cx: &Context<'a>) -> Self {
        Tree(Vec::new_in(cx.arena()))
    }

    /// Adds a value.
    pub fn put(&mut self, cx: &Context<'a>, path: &[Value<'a>], value: &Value<'a>, leaf: Leaf) {
        if let (Leaf::Branch, Value::Map(_)) = (leaf, value) {
            for (key, member) in members(value) {
                let longer = cx.arena().alloc_slice_fill_with(path.len() + 1, |at| *path.get(at).unwrap_or(&key));
                cx.scratch.push(&mut self.0, (longer, *member, Leaf::Value));
            }
        }
        cx.scratch.push(&mut self.0, (cx.arena().alloc_slice_copy(path), *value, leaf));
    }

    /// The object. If two values conflict, the evaluation ends with this error.
    pub fn object(mut self, cx: &Context<'a>, conflict: &'static str) -> Option<Value<'a>> {
        // The entries grow by doubling, and are then copied into a map.
        cx.reserve(self.0.len().saturating_mul(5 * size_of::<Entry<'a>>())).ok()?;
        self.0.sort_unstable_by(|a, b| compare(&Value::List(a.0), &Value::List(b.0)));
        subtree(cx, &self.0, 0).or_else(|| cx.fail(conflict))
    }
}

/// The value of puts that agree in their first `depth` keys. Shorter paths come first.
fn subtree<'a>(cx: &Context<'a>, puts: &[Put<'a>], depth: usize) -> Option<Value<'a>> {
    let (here, below) = puts.split_at(puts.partition_point(|put| put.0.len() == depth));
    match here.first() {
        Some(&(_, _, leaf)) if here.iter().any(|put| put.2 != leaf) => None,
        Some((_, _, Leaf::Value | Leaf::Member)) if !below.is_empty() => None,
        Some((_, value, Leaf::Value)) => here.iter().skip(1).all(|put| equal(&put.1, value)).then_some(*value),
        Some((_, _, Leaf::Member)) => {
            let mut all = Values::new(cx);
            here.iter().for_each(|put| all.push(&put.1));
            Some(all.set())
        }
        Some((_, _, Leaf::Branch)) | None => {
            let key = |put: &Put<'a>| put.0.get(depth).unwrap_or(&Value::Null);
            let mut entries = Vec::new_in(cx.arena());
            for of_key in below.chunk_by(|a, b| equal(key(a), key(b))) {
                entries.push((*key(of_key.first()?), subtree(cx, of_key, depth + 1)?));
            }
            Some(object(cx, &entries))
        }
    }
}

/// Takes one result of a rule or function that may have only one. `None` ends the evaluation with the error.
#[inline]
pub fn agree<'a>(
    cx: &Context<'a>,
    known: &mut Option<Value<'a>>,
    value: &Value<'a>,
    conflict: &'static str,
) -> Option<()> {
    match known {
        None => *known = Some(*value),
        Some(known) if equal(known, value) => {}
        Some(_) => return cx.fail(conflict),
    }
    Some(())
}

/// `root`, with another value at a path, or with none. What is no object on the way becomes one.
pub(crate) fn replaced<'a>(
    cx: &Context<'a>,
    root: &Value<'a>,
    path: &[&'a str],
    value: Option<&Value<'a>>,
) -> Option<Value<'a>> {
    let Some((key, rest)) = path.split_first() else { return value.copied() };
    let mut entries = Vec::with_capacity_in(root.entries().len() + 1, cx.arena());
    entries.extend(root.entries().iter().filter(|entry| entry.0.as_str() != Some(key)));
    entries.extend(replaced(cx, root.at(key), rest, value).map(|inner| (Value::text(key), inner)));
    // What a removal leaves empty goes too, as if it had never held anything.
    (!entries.is_empty()).then(|| object(cx, &entries))
}
