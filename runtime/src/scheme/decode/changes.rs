//! Visits the parts of a list or a map that an earlier one lacks, and copies it only if one of them changes.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{Entry, Map, NO_ENTRIES, Value, identical};

pub(super) type Entries<'a> = Vec<'a, Entry<'a>>;

#[inline]
pub(super) fn is_same(before: Option<&Value<'_>>, value: &Value<'_>) -> bool {
    before.is_some_and(|before| identical(before, value))
}

pub(super) fn copy_of<'a>(arena: &'a Bump, entries: &[Entry<'a>], room: usize) -> Entries<'a> {
    let mut copy = Vec::with_capacity_in(entries.len() + room, arena);
    copy.extend_from_slice_copy(entries);
    copy
}

/// Changes the items that `before` lacks. `change` is also given an old item, of which the new one may share some parts.
///
/// An item is looked for at the same distance from either end, which finds all that one insertion or removal has moved.
#[inline]
pub(super) fn change_items<'a>(
    arena: &'a Bump,
    before: Option<&Value<'a>>,
    items: &'a [Value<'a>],
    mut change: impl FnMut(usize, Option<&Value<'a>>, &Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let (old, mut copy) = (before.map_or(&[][..], Value::items), None);
    for (at, item) in items.iter().enumerate() {
        if is_same(old.get(at), item) || is_same(old.get((at + old.len()).wrapping_sub(items.len())), item) {
            continue;
        }
        let changed = change(at, old.get(at), item);
        if !identical(item, &changed) {
            copy.get_or_insert_with(|| arena.alloc_slice_copy(items))[at] = changed;
        }
    }
    Value::List(copy.map_or(items, |copy| &*copy))
}

/// Changes or drops the entries that `before` lacks. If that makes a difference, it gives all that are left, with `room` for more.
#[inline]
pub(super) fn change_entries<'a>(
    arena: &'a Bump,
    before: Option<&Value<'a>>,
    map: &'a Map<'a>,
    room: usize,
    mut change: impl FnMut(&'a str, Option<&Value<'a>>, &Value<'a>) -> Option<Value<'a>>,
) -> Option<Entries<'a>> {
    let before = if let Some(&Value::Map(before)) = before { before } else { &NO_ENTRIES };
    let (entries, mut copy): (_, Option<Entries<'a>>) = (map.entries(), None);
    for (at, (key, given)) in entries.iter().enumerate() {
        let name = key.as_str().unwrap_or_default();
        let old = match before.entries().get(at) {
            Some((Value::Str(old_name, _), old)) if std::ptr::eq(*old_name, name) => Some(old),
            _ if before.is_empty() => None,
            _ => before.get_str(name),
        };
        let value = if is_same(old, given) { Some(*given) } else { change(name, old, given) };
        if copy.is_none() && !is_same(value.as_ref(), given) {
            copy = Some(copy_of(arena, &entries[..at], entries.len() - at + room));
        }
        if let (Some(copy), Some(value)) = (&mut copy, value) {
            copy.push((*key, value));
        }
    }
    copy
}
