//! What tells the items of a set or a keyed list apart.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::scheme::{ListKind, Node};
use crate::values::go_quote::Quoted;
use crate::values::{GoFloat, GoValue, Value, identical, key_order};

/// Up to this many items, comparing every pair is faster than sorting.
const FEW: usize = 16;

/// The key of a list's items.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'s> {
    element: Node<'s>,
    /// The fields that make it up. A set has none: an item is its own key.
    names: &'s [&'s str],
}

/// One field of a key, in a form that compares. `None` is left out of the key.
type Part<'k> = Option<Value<'k>>;

impl<'s> Keys<'s> {
    /// `None` for an atomic list.
    pub fn of(element: Node<'s>, kind: ListKind<'s>) -> Option<Self> {
        match kind {
            ListKind::Atomic => None,
            ListKind::Set => Some(Keys { element, names: &[] }),
            ListKind::Keyed(names) => Some(Keys { element, names }),
        }
    }

    fn field<'k>(&self, item: &Value<'k>, name: &str) -> Part<'k>
    where
        's: 'k,
    {
        let Value::Map(map) = item else { return None };
        map.get_str(name).copied().or_else(|| self.element.key_default(name))
    }

    /// Why an item has no key, if it has none.
    #[inline]
    pub fn refusal(&self, item: &Value<'_>) -> Option<String> {
        let why = match (self.names, item) {
            ([], Value::Map(_)) => "associative list without keys has an element that's a map type",
            ([], Value::List(_)) => "not supported: associative list with lists as elements",
            ([], Value::Null) => "associative list without keys has an element that's an explicit null",
            ([], _) => return None,
            (_, Value::Null) => "associative list with keys may not have a null element",
            (names, Value::Map(_)) if names.iter().any(|name| self.field(item, name).is_some()) => return None,
            (_, Value::Map(_)) => return Some(self.omitted()),
            _ => "associative list with keys may not have non-map elements",
        };
        Some(why.to_owned())
    }

    #[cold]
    fn omitted(&self) -> String {
        let names = self.names.iter().map(|name| Quoted(name).to_string()).collect::<std::vec::Vec<_>>().join(" ");
        format!(
            "associative list with keys has an element that omits all key fields [{names}] (and doesn't have default \
             values for any key fields)"
        )
    }

    /// An item's step in a path, as in `[containerPort=53,protocol="TCP"]`.
    pub fn step(&self, item: &Value<'_>) -> String {
        if self.names.is_empty() {
            return format!("[={}]", InKey(item));
        }
        let mut names = self.names.to_vec();
        names.sort_unstable();
        let fields = names.iter().filter_map(|name| Some(format!("{name}={}", InKey(&self.field(item, name)?))));
        format!("[{}]", fields.collect::<std::vec::Vec<_>>().join(","))
    }

    /// For each item of the two lists, taken as one: the position of the first item with its key.
    pub fn firsts<'k>(&self, arena: &'k Bump, front: &[Value<'k>], back: &[Value<'k>]) -> &'k [usize]
    where
        's: 'k,
    {
        let (count, width) = (front.len() + back.len(), self.names.len().max(1));
        if count < 2 {
            return &[0][..count];
        }
        let mut parts = Vec::with_capacity_in(count * width, arena);
        for item in front.iter().chain(back) {
            if self.names.is_empty() {
                parts.push(Some(comparable(*item)));
            }
            for name in self.names {
                parts.push(self.field(item, name).map(comparable));
            }
        }
        let key = |position: usize| &parts[position * width..][..width];
        if count <= FEW {
            return arena.alloc_slice_fill_with(count, |at| (0..at).find(|&i| is_same(key(i), key(at))).unwrap_or(at));
        }
        let sorted = arena.alloc_slice_fill_iter(0..count);
        sorted.sort_unstable_by(|&a, &b| order(key(a), key(b)).then(a.cmp(&b)));
        let firsts = arena.alloc_slice_fill_copy(count, 0);
        for run in sorted.chunk_by(|&a, &b| is_same(key(a), key(b))) {
            run.iter().for_each(|&position| firsts[position] = run[0]);
        }
        firsts
    }
}

/// A value as it stands in the key of a list's item.
struct InKey<'v, 'a>(&'v Value<'a>);

impl Display for InKey<'_, '_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self.0 {
            Value::Null => out.write_str("null"),
            Value::Bool(truth) => truth.fmt(out),
            Value::Int(number) => number.fmt(out),
            Value::Double(number) => GoFloat(number).fmt(out),
            Value::Str(text, _) => Quoted(text).fmt(out),
            Value::List(items) => {
                out.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(out, "{}{}", if position == 0 { "" } else { "," }, InKey(item))?;
                }
                out.write_str("]")
            }
            Value::Map(map) => {
                map.entries().iter().try_for_each(|(key, item)| write!(out, "{}={}", GoValue(key), InKey(item)))
            }
            _ => out.write_str("{{undefined}}"),
        }
    }
}

/// `53.0` is the key `53`, and all values that are no JSON are one key.
#[inline]
fn comparable(value: Value<'_>) -> Value<'_> {
    match value {
        Value::Double(number) if number == number as i64 as f64 => Value::Int(number as i64),
        Value::Str(..) | Value::Int(_) | Value::Double(_) | Value::Bool(_) | Value::Null => value,
        Value::List(_) | Value::Map(_) => value,
        _ => Value::Double(f64::NAN),
    }
}

#[inline]
fn is_same(a: &[Part<'_>], b: &[Part<'_>]) -> bool {
    a.iter().zip(b).all(|pair| match pair {
        (Some(a), Some(b)) => identical(a, b),
        (a, b) => a.is_none() && b.is_none(),
    })
}

fn order(a: &[Part<'_>], b: &[Part<'_>]) -> Ordering {
    let mut parts = a.iter().zip(b).map(|pair| match pair {
        (Some(a), Some(b)) => key_order(a, b),
        (a, b) => a.is_some().cmp(&b.is_some()),
    });
    parts.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}
