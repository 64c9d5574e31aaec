//! Reads and changes a decoded object. An edit does nothing where a value has another shape, and one that has nothing
//! to change leaves the very same value.
//!
//! Each edit copies the map or list that it changes, so a loop over an object's own entries gathers them first.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{self, EMPTY_MAP, Entry, Map, Value, identical};
pub(super) use crate::values::{exactly, remove, update, update_items};

/// Sets a field.
#[inline]
pub(super) fn set<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, value: impl Into<Value<'a>>) {
    values::set(arena, object, key, value.into());
}

/// Sets a field that is absent or null.
#[inline(always)]
pub(super) fn fill<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, value: impl Into<Value<'a>>) {
    if object.at(key).is_null() {
        set(arena, object, key, value);
    }
}

/// The default of a plain Go field, in which zero and absent are the same.
#[inline]
pub(super) fn fill_zero<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, value: impl Into<Value<'a>>) {
    if is_zero(object.at(key)) {
        set(arena, object, key, value);
    }
}

/// Whether Go takes it for the zero of its type.
pub(super) fn is_zero(value: &Value<'_>) -> bool {
    match *value {
        Value::Null | Value::Bool(false) | Value::Int(0) => true,
        Value::Double(number) => number == 0.0,
        _ => value.size() == Some(0),
    }
}

pub(super) fn is_map(value: &Value<'_>) -> bool {
    matches!(value, Value::Map(_))
}

pub(super) fn equal(a: &Value<'_>, b: &Value<'_>) -> bool {
    identical(a, b) || matches!(a.equals(b), Ok(true))
}

pub(super) fn integer(value: &Value<'_>) -> Option<i64> {
    if let Value::Int(number) = *value { Some(number) } else { None }
}

pub(super) fn boolean(value: &Value<'_>) -> Option<bool> {
    if let Value::Bool(truth) = *value { Some(truth) } else { None }
}

/// The string, or the empty one.
pub(super) fn text<'a>(value: &Value<'a>) -> &'a str {
    value.as_str().unwrap_or_default()
}

/// The value at a dotted path, or null.
pub(super) fn at_path<'a>(object: &Value<'a>, path: &str) -> Value<'a> {
    path.split('.').fold(*object, |value, step| *value.at(step))
}

pub(super) fn annotation<'a>(object: &Value<'a>, key: &str) -> &'a Value<'a> {
    object.at("metadata").at("annotations").at(key)
}

/// Text that is made in the arena.
pub(super) fn formatted(arena: &Bump, value: impl std::fmt::Display) -> &str {
    bumpalo::format!(in arena, "{}", value).into_bump_str()
}

pub(super) fn list<'a>(arena: &'a Bump, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
    Value::List(Vec::from_iter_in(items, arena).into_bump_slice())
}

/// Sets a field to another object's, or removes it if that has none.
pub(super) fn copy<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, from: &Value<'a>) {
    match if let Value::Map(map) = from { map.get_str(key) } else { None } {
        Some(value) => set(arena, object, key, *value),
        None => remove_all(arena, object, &[key]),
    }
}

pub(super) fn remove_all<'a>(arena: &'a Bump, object: &mut Value<'a>, keys: &[&str]) {
    for key in keys {
        remove(arena, object, key);
    }
}

/// Changes the object in a field, which is made if it is absent.
#[inline]
pub(super) fn within<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, change: impl FnOnce(&mut Value<'a>)) {
    let old = object.at(key);
    let mut new = if old.is_null() { EMPTY_MAP } else { *old };
    change(&mut new);
    if !identical(old, &new) {
        set(arena, object, key, new);
    }
}

/// Changes an object's annotations, which are there only if there are any.
pub(super) fn within_annotations<'a>(arena: &'a Bump, object: &mut Value<'a>, change: impl FnOnce(&mut Value<'a>)) {
    within(arena, object, "metadata", |metadata| {
        let old = metadata.at("annotations");
        let mut new = if old.is_null() { EMPTY_MAP } else { *old };
        change(&mut new);
        if is_zero(&new) {
            remove_all(arena, metadata, &["annotations"])
        } else {
            set(arena, metadata, "annotations", new)
        }
    });
}

/// Sets entries of the map in a field, which is made if there are any.
pub(super) fn extend<'a>(
    arena: &'a Bump,
    object: &mut Value<'a>,
    key: &'a str,
    entries: impl IntoIterator<Item = Entry<'a>>,
) {
    let mut entries = entries.into_iter().peekable();
    if entries.peek().is_some() {
        let all = Vec::from_iter_in(object.at(key).entries().iter().copied().chain(entries), arena);
        set(arena, object, key, Map::build(arena, &all));
    }
}

/// Adds to the map in a field those entries of `from` that it lacks.
pub(super) fn fill_entries<'a>(arena: &'a Bump, object: &mut Value<'a>, key: &'a str, from: &Value<'a>) {
    let given = object.at(key);
    extend(arena, object, key, from.entries().iter().copied().filter(|(name, _)| given.at(text(name)).is_null()));
}

/// Appends to the list in a field, which is made if there are any items.
pub(super) fn append<'a>(
    arena: &'a Bump,
    object: &mut Value<'a>,
    key: &'a str,
    items: impl IntoIterator<Item = Value<'a>>,
) {
    let mut items = items.into_iter().peekable();
    if items.peek().is_some() {
        let all = list(arena, object.at(key).items().iter().copied().chain(items));
        set(arena, object, key, all);
    }
}

/// Drops items of the list in a field, and the field if none is left.
pub(super) fn retain_items<'a>(
    arena: &'a Bump,
    object: &mut Value<'a>,
    key: &'a str,
    keep: impl FnMut(&Value<'a>) -> bool,
) {
    let given = object.at(key).items();
    let kept = list(arena, given.iter().copied().filter(keep));
    match kept.items().len() {
        count if count == given.len() => {}
        0 => remove_all(arena, object, &[key]),
        _ => set(arena, object, key, kept),
    }
}

/// Drops entries of a map.
pub(super) fn retain_entries<'a>(arena: &'a Bump, map: &mut Value<'a>, keep: impl Fn(&str, &Value<'a>) -> bool) {
    let is_kept = |(key, value): &Entry<'a>| keep(text(key), value);
    if !map.entries().iter().all(is_kept) {
        let kept = Vec::from_iter_in(map.entries().iter().copied().filter(is_kept), arena);
        *map = Value::Map(arena.alloc(Map::new(kept.into_bump_slice())));
    }
}

/// Changes each value of a map, which is copied at most once.
pub(super) fn update_entries<'a>(arena: &'a Bump, map: &mut Value<'a>, mut change: impl FnMut(&str, &mut Value<'a>)) {
    let entries = map.entries();
    let mut copy: Option<&'a mut [Entry<'a>]> = None;
    for (position, (key, old)) in entries.iter().enumerate() {
        let mut new = *old;
        change(text(key), &mut new);
        if !identical(old, &new) {
            copy.get_or_insert_with(|| arena.alloc_slice_copy(entries))[position].1 = new;
        }
    }
    if let Some(copy) = copy {
        *map = Value::Map(arena.alloc(Map::new(copy)));
    }
}

/// Changes each init container and container of a pod spec.
pub(super) fn each_container<'a>(arena: &'a Bump, spec: &mut Value<'a>, mut change: impl FnMut(&mut Value<'a>)) {
    for containers in ["initContainers", "containers"] {
        update(arena, spec, containers, |containers| update_items(arena, containers, &mut change));
    }
}

/// Changes each object at a dotted path, going through every item of the lists on the way.
pub(super) fn each<'a>(arena: &'a Bump, value: &mut Value<'a>, path: &'a str, mut change: impl FnMut(&mut Value<'a>)) {
    descend(arena, value, path, &mut change);
}

fn descend<'a>(arena: &'a Bump, value: &mut Value<'a>, path: &'a str, change: &mut dyn FnMut(&mut Value<'a>)) {
    if path.is_empty() {
        if is_map(value) {
            change(value);
        }
        return;
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    update(arena, value, step, |member| match member {
        Value::List(_) => update_items(arena, member, |item| descend(arena, item, rest, change)),
        _ => descend(arena, member, rest, change),
    });
}
