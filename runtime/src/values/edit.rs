//! Builds objects, and copies of objects with some fields set.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::{Map, NO_ENTRIES, Value};

type Fields<'f, 'a> = &'f [(&'a str, Value<'a>)];

/// An object with some fields set. A null or empty one is left as it was, as Go's `omitempty` would leave it out.
pub(crate) fn with<'a>(arena: &'a Bump, object: &Value<'a>, fields: Fields<'_, 'a>) -> Value<'a> {
    let mut entries = Vec::with_capacity_in(object.entries().len() + fields.len(), arena);
    entries.extend_from_slice(object.entries());
    for (key, value) in fields {
        if !value.is_null() && value.size() != Some(0) {
            entries.push((Value::text(key), *value));
        }
    }
    Value::Map(Map::build(arena, &entries))
}

/// An object with one field set, whatever its value.
pub(crate) fn with_entry<'a>(arena: &'a Bump, object: &Value<'a>, key: &'a str, value: Value<'a>) -> Value<'a> {
    let map = if let Value::Map(map) = *object { map } else { &NO_ENTRIES };
    Value::Map(map.with(arena, key, value))
}

pub(crate) fn exactly<'a, const N: usize>(arena: &'a Bump, fields: [(&'a str, Value<'a>); N]) -> Value<'a> {
    Value::Map(Map::build(arena, &fields.map(|(key, value)| (Value::text(key), value))))
}

/// Whether two values are equal scalars, or the very same list or map. It takes no look inside a list or map.
///
/// The edits below share all that they do not change, so a later step can skip what is identical.
#[inline]
pub(crate) fn identical(a: &Value<'_>, b: &Value<'_>) -> bool {
    match (*a, *b) {
        (Value::Null, Value::Null) => true,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Double(a), Value::Double(b)) => a.to_bits() == b.to_bits(),
        (Value::Str(a, _), Value::Str(b, _)) => std::ptr::eq(a, b) || a == b,
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && (a.is_empty() || a.as_ptr().addr() == b.as_ptr().addr())
        }
        (Value::Map(a), Value::Map(b)) => std::ptr::addr_eq(a, b) || (a.is_empty() && b.is_empty()),
        _ => false,
    }
}

/// Sets a field of a map. It does nothing to another kind of value, or if the field is [`identical`] already.
pub(crate) fn set<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, value: Value<'a>) {
    if let Value::Map(map) = *object
        && !map.get_str(key).is_some_and(|old| identical(old, &value))
    {
        *object = Value::Map(map.with(arena, key, value));
    }
}

/// Takes a field out of a map.
pub(crate) fn remove<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &str) -> Option<Value<'a>> {
    let Value::Map(map) = *object else { return None };
    let removed = map.get_str(key)?;
    let others = map.entries().iter().filter(|entry| !std::ptr::eq(&entry.1, removed));
    let others = Vec::from_iter_in(others.copied(), arena).into_bump_slice();
    *object = Value::Map(arena.alloc(Map::new(others)));
    Some(*removed)
}

/// Changes a field of a map, if it is there.
pub(crate) fn update<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, change: impl FnOnce(&mut Value<'a>)) {
    let Value::Map(map) = *object else { return };
    let Some(old) = map.get_str(key) else { return };
    let mut new = *old;
    change(&mut new);
    if !identical(old, &new) {
        *object = Value::Map(map.with(arena, key, new));
    }
}

/// Changes each item of a list, which is copied at most once.
pub(crate) fn update_items<'a>(arena: &'a Bump, list: &mut Value<'a>, mut change: impl FnMut(&mut Value<'a>)) {
    let Value::List(items) = *list else { return };
    let mut copy: Option<&'a mut [Value<'a>]> = None;
    for (position, old) in items.iter().enumerate() {
        let mut new = *old;
        change(&mut new);
        if !identical(old, &new) {
            copy.get_or_insert_with(|| arena.alloc_slice_copy(items))[position] = new;
        }
    }
    if let Some(copy) = copy {
        *list = Value::List(copy);
    }
}
