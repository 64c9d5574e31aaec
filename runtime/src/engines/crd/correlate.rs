//! Pairs the values of an update with the old object's, and tells which are unchanged.

use std::cmp::Ordering;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::program::crd::{ListType, Schema};
use crate::values::{Value, key_order};

/// The items of an old map list, by their keys. For any other list it finds nothing.
pub(crate) struct OldItems<'a> {
    keys: &'a [&'a str],
    /// Of items with one key, the first comes first.
    sorted: &'a [&'a Value<'a>],
}

impl<'a> OldItems<'a> {
    /// `schema` is the list's.
    pub fn new(arena: &'a Bump, schema: &'a Schema<'a>, old: &Value<'a>) -> Self {
        let keys = &schema.map_keys[..];
        if schema.list_type != ListType::Map || keys.is_empty() {
            return OldItems { keys, sorted: &[] };
        }
        let mut sorted = Vec::from_iter_in(old.items().iter().filter(|item| has_keys(keys, item)), arena);
        let address = |item: &Value<'_>| std::ptr::from_ref(item).addr();
        sorted.sort_unstable_by(|a, b| by_keys(keys, a, b).then_with(|| address(a).cmp(&address(b))));
        OldItems { keys, sorted: sorted.into_bump_slice() }
    }

    /// The first old item with the keys of a new one.
    pub fn get(&self, item: &Value<'_>) -> Option<&'a Value<'a>> {
        if self.sorted.is_empty() || !has_keys(self.keys, item) {
            return None;
        }
        let position = self.sorted.partition_point(|old| by_keys(self.keys, old, item).is_lt());
        self.sorted.get(position).copied().filter(|old| by_keys(self.keys, old, item).is_eq())
    }
}

fn has_keys(keys: &[&str], item: &Value<'_>) -> bool {
    keys.iter().all(|key| !matches!(item.at(key), Value::Null | Value::List(_) | Value::Map(_)))
}

fn by_keys(keys: &[&str], a: &Value<'_>, b: &Value<'_>) -> Ordering {
    let order = |key: &&str| match (a.at(key), b.at(key)) {
        // The API server joins several keys as text, with six decimals.
        (Value::Double(a), Value::Double(b)) if keys.len() > 1 => format!("{a:.6}").cmp(&format!("{b:.6}")),
        (a, b) => key_order(a, b),
    };
    keys.iter().map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// Whether an update leaves a value as it was, for ratcheting. The order of a map list does not count, and a map that
/// holds a field with no schema always counts as changed.
pub(crate) fn is_unchanged<'a>(arena: &'a Bump, schema: &'a Schema<'a>, new: &Value<'a>, old: &Value<'a>) -> bool {
    match (*new, *old) {
        (Value::Map(new), Value::Map(old)) => {
            new.len() == old.len()
                && new.entries().iter().all(|(key, new)| {
                    let name = key.as_str().unwrap_or_default();
                    let pair = schema.member(name).zip(old.get_str(name));
                    pair.is_some_and(|(schema, old)| is_unchanged(arena, schema, new, old))
                })
        }
        (Value::List(new_items), Value::List(old_items)) if schema.list_type == ListType::Map => {
            new_items.len() == old_items.len() && {
                let old_items = OldItems::new(arena, schema, old);
                new_items.iter().all(|new| {
                    let pair = schema.items.as_deref().zip(old_items.get(new));
                    pair.is_some_and(|(schema, old)| is_unchanged(arena, schema, new, old))
                })
            }
        }
        _ => is_identical(new, old),
    }
}

/// Go's deep equality, in which an integer never equals a double. It does not recurse, since preserved fields nest
/// without bound.
pub(crate) fn is_identical<'a>(a: &Value<'a>, b: &Value<'a>) -> bool {
    let mut waiting = std::vec::Vec::new();
    let compare = |a: &Value<'a>, b: &Value<'a>, waiting: &mut std::vec::Vec<_>| match (*a, *b) {
        (Value::List(_), Value::List(_)) | (Value::Map(_), Value::Map(_)) => {
            waiting.push((*a, *b));
            a.size() == b.size()
        }
        _ => key_order(a, b).is_eq(),
    };
    let mut is_same = compare(a, b, &mut waiting);
    while is_same && let Some((a, b)) = waiting.pop() {
        is_same = match b {
            Value::Map(b) => a.entries().iter().all(|(key, a)| b.get(key).is_some_and(|b| compare(a, b, &mut waiting))),
            _ => a.items().iter().zip(b.items()).all(|(a, b)| compare(a, b, &mut waiting)),
        };
    }
    is_same
}
