//! Builders of lists and maps, for literals and for the comprehensions that collect.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use bumpalo::collections::Vec;

use super::{Context, Range};
use crate::values::{Entry, Fault, GoValue, Map, Test, Value, key_order};

/// What a list literal costs, beside its elements.
pub const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;

/// Elements or entries so far, or the error that replaces them.
pub struct Builder<'a, T> {
    items: Vec<'a, T>,
    fault: Option<Fault<'a>>,
    /// The keys so far, where a repeated one is an error.
    keys: Option<BTreeSet<Key<'a>>>,
}

/// Builds a list.
pub type ListBuilder<'a> = Builder<'a, Value<'a>>;
/// Builds a map.
pub type MapBuilder<'a> = Builder<'a, Entry<'a>>;

impl<'a, T> Builder<'a, T> {
    /// A builder with room for this many.
    pub fn new(cx: &Context<'a>, capacity: usize) -> Self {
        let fault = cx.reserve(capacity.saturating_mul(size_of::<T>())).err();
        Builder {
            items: Vec::with_capacity_in(if fault.is_none() { capacity } else { 0 }, cx.arena()),
            fault,
            keys: None,
        }
    }

    /// Whether nothing has failed yet. A literal evaluates no more once something has.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.fault.is_none()
    }

    /// Takes a filter's result, and says whether to collect. Its error replaces an earlier one.
    #[inline]
    pub fn admits(&mut self, test: Test<'a>) -> bool {
        self.fault = test.err().or(self.fault);
        matches!(test, Ok(true))
    }

    /// Takes a part of an element, and says whether to go on. The first error stays.
    #[inline]
    pub fn accepts(&mut self, part: &Value<'a>) -> bool {
        if let Value::Error(fault) = part {
            self.fault.get_or_insert(*fault);
        }
        self.is_open()
    }
}

impl<'a> ListBuilder<'a> {
    /// Adds an element of a literal.
    #[inline]
    pub fn push(&mut self, item: &Value<'a>) {
        if self.accepts(item) {
            self.items.push(*item);
        }
    }

    /// Adds a `?element` of a literal.
    pub fn push_optional(&mut self, cx: &Context<'a>, item: &Value<'a>) {
        match item {
            Value::Optional(None) => {}
            Value::Optional(Some(inner)) => self.push(inner),
            Value::Error(_) => self.push(item),
            _ => {
                let item = GoValue(item);
                self.fault = Some(
                    cx.fault(format_args!("cannot initialize optional list element from non-optional value {item}")),
                );
            }
        }
    }

    /// Adds a result of `map` or `filter`, which the API server does as `accumulator + [item]`.
    #[inline]
    pub fn append(&mut self, cx: &Context<'a>, item: &Value<'a>, item_is_constant: bool) {
        if !item_is_constant {
            cx.charge(LIST_COST);
        }
        cx.steps(1);
        self.push(item);
    }

    /// The value of a literal.
    pub fn literal(self, cx: &Context<'a>) -> Value<'a> {
        cx.charge(LIST_COST);
        self.value()
    }

    /// The value of a comprehension.
    pub fn end(self, cx: &Context<'a>, range: Range<'a>) -> Value<'a> {
        Value::of(range.end(cx, 1).map(|()| self.value()))
    }

    fn value(self) -> Value<'a> {
        self.fault.map_or(Value::List(self.items.into_bump_slice()), Value::Error)
    }
}

impl<'a> MapBuilder<'a> {
    /// Adds an entry whose key [`Builder::accepts`].
    #[inline]
    pub fn put(&mut self, cx: &Context<'a>, key: &Value<'a>, value: &Value<'a>) {
        if self.accepts(value) {
            self.fault = matches!(key, Value::Bytes(_)).then(|| cx.unhashable());
            self.items.push((*key, *value));
        }
    }

    /// Adds a `?key: value` entry. An empty optional removes an earlier entry of that key.
    pub fn put_optional(&mut self, cx: &Context<'a>, key: &Value<'a>, value: &Value<'a>) {
        match value {
            Value::Optional(None) => self.items.retain(|entry| key_order(&entry.0, key).is_ne()),
            Value::Optional(Some(inner)) => self.put(cx, key, inner),
            Value::Error(_) => self.put(cx, key, value),
            _ => {
                let (key, value) = (GoValue(key), GoValue(value));
                self.fault = Some(
                    cx.fault(format_args!("cannot initialize optional entry '{key}' from non-optional value {value}")),
                );
            }
        }
    }

    /// Adds the entries of a result of `transformMapEntry`.
    pub fn merge(&mut self, cx: &Context<'a>, entries: &Value<'a>) {
        cx.steps(1);
        if self.accepts(entries) && !matches!(entries, Value::Map(_)) {
            self.fault = Some(cx.mismatch("cel.@mapInsert", &[&crate::values::EMPTY_MAP, entries]));
        }
        for (key, value) in entries.entries() {
            let canonical = match *key {
                Value::Uint(number) => i64::try_from(number).map_or(*key, Value::Int),
                _ => *key,
            };
            if self.is_open() && !self.keys.get_or_insert_default().insert(Key(canonical)) {
                self.fault = Some(cx.fault(format_args!("insert failed: key {} already exists", GoValue(key))));
            }
            self.put(cx, key, value);
        }
    }

    /// The value of a literal.
    pub fn literal(self, cx: &Context<'a>) -> Value<'a> {
        cx.charge(MAP_COST);
        self.value(cx)
    }

    /// The value of a comprehension.
    pub fn end(self, cx: &Context<'a>, range: Range<'a>) -> Value<'a> {
        Value::of(range.end(cx, 1).map(|()| self.value(cx)))
    }

    pub(crate) fn value(self, cx: &Context<'a>) -> Value<'a> {
        self.fault.map_or_else(|| Value::Map(Map::build(cx.arena(), &self.items)), Value::Error)
    }
}

struct Key<'a>(Value<'a>);

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        key_order(&self.0, &other.0)
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key<'_> {}
