//! References into values: one key, or each in turn. `None` is Rego's undefined.

use std::slice::Iter;

use super::order::{by_key, compare, equal};
use crate::languages::context::Context;
use crate::values::{Entry, Field, Map, Value};

/// `value.name`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn field<'a>(value: &Value<'a>, field: &'static Field) -> Option<&'a Value<'a>> {
    if let Value::Map(map) = value { map.by_text(field.name, field.id) } else { field_of_set(value, field) }
}

#[cold]
#[inline(never)]
fn field_of_set<'a>(value: &Value<'a>, field: &'static Field) -> Option<&'a Value<'a>> {
    search(value, &Value::Str(field.name, field.chars))
}

/// `value[key]`. A set gives back its member. The key is often a literal, which leaves little of this.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get<'a>(value: &Value<'a>, key: &Value<'_>) -> Option<&'a Value<'a>> {
    match (value, key) {
        (Value::Map(map), Value::Str(name, _)) => map.get_literal(name),
        _ => search(value, key),
    }
}

/// For all but a string in an object.
fn search<'a>(value: &Value<'a>, key: &Value<'_>) -> Option<&'a Value<'a>> {
    match (value, key) {
        (Value::Map(map), _) => map.entries().iter().find(|entry| equal(&entry.0, key)).map(|entry| &entry.1),
        (Value::List(items), Value::Int(position)) => items.get(usize::try_from(*position).ok()?),
        (Value::Set(members), _) => members.get(members.binary_search_by(|member| compare(member, key)).ok()?),
        _ => None,
    }
}

/// Whether an expression with this value holds.
#[inline]
pub fn is_truthy(value: &Value<'_>) -> bool {
    !matches!(value, Value::Bool(false))
}

/// Whether it is an array, an object or a set.
#[inline]
pub fn is_collection(value: &Value<'_>) -> bool {
    matches!(value, Value::List(_) | Value::Map(_) | Value::Set(_))
}

/// Whether it is an array of this length.
#[inline]
pub fn is_array_of(value: &Value<'_>, length: usize) -> bool {
    matches!(value, Value::List(items) if items.len() == length)
}

/// Whether it is an object with so many keys.
#[inline]
pub fn is_object_of(value: &Value<'_>, size: usize) -> bool {
    matches!(value, Value::Map(map) if map.len() == size)
}

/// The keys and values of a collection. Anything else has none.
#[inline]
pub fn members<'a>(value: &Value<'a>) -> Members<'a> {
    match value {
        Value::List(items) => Members::Array(items.iter(), 0),
        Value::Set(members) => Members::Set(members.iter()),
        _ => Members::Object(value.entries().iter()),
    }
}

/// Like [`members`], with an object's keys in order, for where the order shows.
pub fn members_in_order<'a>(cx: &Context<'a>, value: &Value<'a>) -> Members<'a> {
    match value {
        Value::Map(map) => Members::Object(sorted_entries(cx, map).iter()),
        _ => members(value),
    }
}

/// An object's entries in the order of their keys.
pub(super) fn sorted_entries<'a>(cx: &Context<'a>, map: &Map<'a>) -> &'a [Entry<'a>] {
    if map.entries().is_sorted_by(|a, b| compare(&a.0, &b.0).is_le()) {
        return map.entries();
    }
    by_key(map.entries(), |all| &*cx.arena().alloc_slice_fill_iter(all.iter().map(|entry| **entry)))
}

/// See [`members`].
pub enum Members<'a> {
    /// The elements to come, and the position of the next.
    Array(Iter<'a, Value<'a>>, i64),
    /// The entries to come.
    Object(Iter<'a, Entry<'a>>),
    /// The members to come, each of which is its own key.
    Set(Iter<'a, Value<'a>>),
}

impl<'a> Iterator for Members<'a> {
    type Item = (Value<'a>, &'a Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Members::Array(items, next) => {
                *next += 1;
                items.next().map(|item| (Value::Int(*next - 1), item))
            }
            Members::Object(entries) => entries.next().map(|(key, value)| (*key, value)),
            Members::Set(members) => members.next().map(|member| (*member, member)),
        }
    }
}
