//! Merges a patch, which has no key twice in a list, into an object. It follows the patch, and shares all else.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::keys::Keys;
use crate::scheme::{Node, Shape};
use crate::values::{Map, Value, identical};

/// How many changes to one map are made by a copy each. The others are made in one go.
const SINGLE_EDITS: usize = 3;

/// The very same value as `live` if the patch changes nothing.
pub(crate) fn merge<'a>(arena: &'a Bump, node: Node<'_>, live: &Value<'a>, patch: &Value<'a>) -> Value<'a> {
    let is_granular = |shape| matches!(shape, Shape::Map { is_atomic: false } | Shape::Untyped { is_atomic: false });
    // Go's nil is as an empty map or list, and so keeps what is there.
    match (*live, *patch) {
        (Value::Map(map), Value::Map(_) | Value::Null) if !map.is_empty() && is_granular(node.shape()) => {
            Value::Map(merge_map(arena, node, map, patch))
        }
        (Value::List(items @ [_, ..]), Value::List(_) | Value::Null)
            if let Shape::List { element, kind } = node.shape()
                && let Some(keys) = Keys::of(element, kind) =>
        {
            Value::List(merge_list(arena, element, keys, items, patch.items()))
        }
        _ if is_same_data(live, patch) => *live,
        _ => *patch,
    }
}

fn merge_map<'a>(arena: &'a Bump, node: Node<'_>, live: &'a Map<'a>, patch: &Value<'a>) -> &'a Map<'a> {
    let (mut merged, mut edits, mut waiting) = (live, 0, Vec::new_in(arena));
    for (key, item) in patch.entries() {
        let name = key.as_str().unwrap_or_default();
        let old = live.get_str(name);
        let new = match old {
            Some(old @ (Value::Map(_) | Value::List(_))) if let Some(member) = node.member(name) => {
                merge(arena, member, old, item)
            }
            _ => *item,
        };
        if old.is_some_and(|old| identical(old, &new)) {
            continue;
        }
        edits += 1;
        if edits <= SINGLE_EDITS {
            merged = merged.with(arena, name, new);
        } else {
            waiting.push((*key, new));
        }
    }
    if waiting.is_empty() {
        return merged;
    }
    let mut entries = Vec::with_capacity_in(merged.len() + waiting.len(), arena);
    entries.extend_from_slices_copy(&[merged.entries(), &waiting]);
    Map::build(arena, &entries)
}

/// Which items of the object have the key of an item of the patch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Partner {
    None,
    One(usize),
    /// They are all replaced by the patch's item, with no merge.
    Several,
}

/// Items that only the object has keep their places. The patch's items come in its order: each that is shared waits for
/// its partner, and brings along the new ones before it.
fn merge_list<'a>(
    arena: &'a Bump,
    element: Node<'_>,
    keys: Keys<'_>,
    live: &'a [Value<'a>],
    patch: &[Value<'a>],
) -> &'a [Value<'a>] {
    if patch.is_empty() {
        return live;
    }
    // The patch has no key twice, so a live item's first is its position in the patch, if it has one.
    let places = &keys.firsts(arena, patch, live)[patch.len()..];
    let partners = arena.alloc_slice_fill_copy(patch.len(), Partner::None);
    for (position, &place) in places.iter().enumerate() {
        if let Some(partner) = partners.get_mut(place) {
            *partner = if *partner == Partner::None { Partner::One(position) } else { Partner::Several };
        }
    }
    let merged = |place: usize| match partners[place] {
        Partner::One(position) => merge(arena, element, &live[position], &patch[place]),
        Partner::None | Partner::Several => patch[place],
    };
    let shared_from = |place: usize| (place..patch.len()).find(|&place| partners[place] != Partner::None);

    let mut items = Vec::with_capacity_in(live.len() + patch.len(), arena);
    let (mut taken, mut awaited) = (0, shared_from(0));
    for (item, &place) in live.iter().zip(places) {
        if place >= patch.len() {
            items.push(*item);
        } else if awaited == Some(place) {
            items.extend((taken..=place).map(merged));
            (taken, awaited) = (place + 1, shared_from(place + 1));
        } else if awaited.is_none() && taken < patch.len() {
            // The API server puts a new item where it drops a duplicate.
            items.push(merged(taken));
            taken += 1;
        }
    }
    items.extend((taken..patch.len()).map(merged));
    let is_unchanged = items.len() == live.len() && items.iter().zip(live).all(|(a, b)| identical(a, b));
    if is_unchanged { live } else { items.into_bump_slice() }
}

/// Equality in which `1` is not `1.0`, as a later policy could tell them apart.
fn is_same_data(live: &Value<'_>, patch: &Value<'_>) -> bool {
    identical(live, patch)
        || match (live, patch) {
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(*b).all(|(a, b)| is_same_data(a, b)),
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len() && b.entries().iter().all(|(key, b)| a.get(key).is_some_and(|a| is_same_data(a, b)))
            }
            _ => false,
        }
}
