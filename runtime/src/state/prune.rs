//! Copies what a plan names of a decoded object into an arena of just that size, for objects that are kept long.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::Owned;
use crate::decoding::Plan;
use crate::values::{EMPTY_MAP, Map, Value};

/// The copy recurses. An object that nests deeper stays as it was decoded.
const MAX_DEPTH: usize = 256;

pub(crate) fn pruned(object: &Value<'_>, plan: &Plan) -> Option<Owned> {
    let mut trial = Bump::new();
    copy(object, plan, &trial, 0)?;
    let used: usize = trial.iter_allocated_chunks().map(<[std::mem::MaybeUninit<u8>]>::len).sum();
    // Alignment may fall differently in one chunk than it did in several.
    let room = used + size_of::<Value<'_>>() + 32;
    Owned::of_value(room, |arena| copy(object, plan, arena, 0).ok_or(())).ok()
}

fn copy<'a>(value: &Value<'_>, plan: &Plan, arena: &'a Bump, depth: usize) -> Option<Value<'a>> {
    let each = if plan.whole { Some(plan) } else { plan.each.as_deref() };
    Some(match *value {
        _ if depth > MAX_DEPTH => return None,
        Value::Null => Value::Null,
        Value::Bool(truth) => Value::Bool(truth),
        Value::Int(number) => Value::Int(number),
        Value::Double(number) => Value::Double(number),
        Value::Str(text, chars) => Value::Str(arena.alloc_str(text), chars),
        Value::List(items) => {
            let Some(each) = each else { return Some(Value::List(&[])) };
            let mut kept = Vec::with_capacity_in(items.len(), arena);
            for item in items {
                kept.push(copy(item, each, arena, depth + 1)?);
            }
            Value::List(kept.into_bump_slice())
        }
        Value::Map(map) => {
            let mut kept = std::vec::Vec::new();
            for (key, member) in map.entries() {
                let (key, plan): (Value<'a>, &Plan) = match (plan.field(key.as_str()?), each) {
                    (Some(named), _) => (Value::Str(named.name, named.chars), &named.plan),
                    (None, Some(each)) => (copy(key, each, arena, depth)?, each),
                    (None, None) => continue,
                };
                kept.push((key, copy(member, plan, arena, depth + 1)?));
            }
            // The keys are distinct still, and sorted still if the map is large.
            if kept.is_empty() { EMPTY_MAP } else { Value::Map(arena.alloc(Map::new(arena.alloc_slice_copy(&kept)))) }
        }
        // No decoder yields the rest.
        _ => return None,
    })
}
