//! The built-in functions, one module for each family. What is an error of the function in OPA is undefined: `None`.

pub mod aggregates;
pub mod arrays;
pub mod base64;
pub mod cidr;
pub mod crypto;
pub mod glob;
pub mod graph;
pub mod hex;
pub mod json;
pub mod numbers;
pub mod objects;
pub mod operators;
pub mod overlap;
pub mod paths;
pub mod query;
pub mod regex;
pub mod semver;
pub mod sets;
pub mod sprintf;
pub mod strings;
pub mod table;
#[cfg(test)]
mod tests;
pub mod time;
pub mod types;
pub mod units;
mod verbs;
pub mod yaml;

use bumpalo::collections::Vec;

use crate::languages::context::Context;
use crate::values::Value;

/// How deep the functions that rebuild a value follow it.
const MAX_DEPTH: usize = 256;

/// The depth one level down, unless that ends the evaluation.
fn deeper(cx: &Context<'_>, depth: usize) -> Option<usize> {
    cx.round()?;
    if depth < MAX_DEPTH { Some(depth + 1) } else { cx.fail("a built-in function's argument nests too deeply") }
}

/// The elements of an array or the members of a set.
#[inline]
fn elements<'a>(value: &Value<'a>) -> Option<&'a [Value<'a>]> {
    if let Value::List(items) | Value::Set(items) = value { Some(items) } else { None }
}

#[inline]
fn as_array<'a>(value: &Value<'a>) -> Option<&'a [Value<'a>]> {
    if let Value::List(items) = value { Some(items) } else { None }
}

#[inline]
fn as_set<'a>(value: &Value<'a>) -> Option<&'a [Value<'a>]> {
    if let Value::Set(members) = value { Some(members) } else { None }
}

#[inline]
fn as_object<'a>(value: &Value<'a>) -> Option<&'a [crate::values::Entry<'a>]> {
    if let Value::Map(map) = value { Some(map.entries()) } else { None }
}

/// Puts items in the arena, within the evaluation's memory limit.
#[inline]
fn gather<'a, T>(cx: &Context<'a>, items: impl Iterator<Item = T>) -> Option<&'a mut [T]> {
    let expected = items.size_hint().0.max(4);
    cx.reserve(expected.saturating_mul(size_of::<T>())).ok()?;
    let mut all = Vec::with_capacity_in(expected, cx.arena());
    for item in items {
        if all.len() == all.capacity() {
            cx.reserve(2 * size_of_val(all.as_slice())).ok()?;
        }
        all.push(item);
    }
    Some(all.into_bump_slice_mut())
}

#[inline]
fn list<'a>(cx: &Context<'a>, items: impl Iterator<Item = Value<'a>>) -> Option<Value<'a>> {
    Some(Value::List(gather(cx, items)?))
}
