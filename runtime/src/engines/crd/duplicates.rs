//! Finds repeated items in sets, and repeated keys in map lists.

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

use super::nodes;
use crate::engines::bad_value::{BadValue, Marshalled};
use crate::engines::field_path::Path;
use crate::program::crd::{ListType, Schema};
use crate::values::validation::{Cause, CauseReason};
use crate::values::{Map, Scratch, Value, key_order};

/// Stands for a key that an item lacks, which differs from a null one.
const MISSING: Value<'static> = Value::Optional(None);

pub(super) fn check<'a>(
    scratch: &'a Scratch,
    schema: &Schema<'a>,
    object: &Value<'a>,
    old: Option<&Value<'a>>,
    causes: &mut Vec<Cause>,
) {
    let check = |schema: &Schema<'a>, value: &Value<'a>, causes: &mut Vec<Cause>| match schema.list_type {
        ListType::Atomic => {}
        ListType::Set => check_set(&scratch.arena, value.items(), causes),
        ListType::Map => check_map_list(&scratch.arena, &schema.map_keys, value.items(), causes),
    };
    let find = |object| nodes::causes(scratch, schema, object, |schema| schema.has_keyed_lists, check);
    let found = find(object);
    // One fault anywhere in the old object turns off the whole check.
    if !found.is_empty() && old.is_none_or(|old| find(old).is_empty()) {
        causes.extend(found);
    }
}

fn check_set<'a>(arena: &'a Bump, items: &[Value<'a>], causes: &mut Vec<Cause>) {
    for at in repeats(arena, items, 1, |item, _| comparable(arena, item)) {
        causes.push(Cause::worded(Path::ROOT.index(at), CauseReason::Duplicate, BadValue(&items[at]), ""));
    }
}

fn check_map_list<'a>(arena: &'a Bump, keys: &[&'a str], items: &[Value<'a>], causes: &mut Vec<Cause>) {
    if let Some(at) = items.iter().position(|item| !matches!(item, Value::Null | Value::Map(_))) {
        let detail = "must be an object for an array of list-type map";
        return causes.push(Cause::worded(Path::ROOT.index(at), CauseReason::Invalid, BadValue(&items[at]), detail));
    }
    let key_of = |item: &Value<'a>, name: &str| if let Value::Map(map) = item { map.get_str(name) } else { None };
    let part = |item: &Value<'a>, position: usize| match key_of(item, keys[position]) {
        None => MISSING,
        // The API server compares several keys as JSON, in which 1.0 is 1.
        Some(&Value::Double(number)) if keys.len() > 1 && number as i64 as f64 == number => Value::Int(number as i64),
        Some(key) => comparable(arena, key),
    };
    for at in repeats(arena, items, keys.len(), part) {
        let given = keys.iter().filter_map(|name| Some((Value::text(name), *key_of(&items[at], name)?)));
        let shown = Value::Map(Map::build(arena, &given.collect::<Vec<_>>()));
        causes.push(Cause::worded(Path::ROOT.index(at), CauseReason::Duplicate, BadValue(&shown), ""));
    }
}

/// Lists and maps are compared by their JSON.
fn comparable<'a>(arena: &'a Bump, value: &Value<'a>) -> Value<'a> {
    match value {
        Value::List(_) | Value::Map(_) => {
            Value::Bytes(bumpalo::format!(in arena, "{}", Marshalled(value)).into_bump_str().as_bytes())
        }
        scalar => *scalar,
    }
}

/// The position of the second of each group of equal items, in order. `part` gives each of the `width` values by which
/// an item is compared.
fn repeats<'a>(
    arena: &'a Bump,
    items: &[Value<'a>],
    width: usize,
    part: impl Fn(&Value<'a>, usize) -> Value<'a>,
) -> Vec<usize> {
    if items.len() < 2 {
        return Vec::new();
    }
    let mut parts = ArenaVec::with_capacity_in(items.len() * width, arena);
    for item in items {
        parts.extend((0..width).map(|position| part(item, position)));
    }
    let compare = |a: usize, b: usize| {
        let mut orders =
            (0..width).map(|position| key_order(&parts[a * width + position], &parts[b * width + position]));
        orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
    };
    let order = arena.alloc_slice_fill_iter(0..items.len());
    order.sort_unstable_by(|a, b| compare(*a, *b).then(a.cmp(b)));
    let groups = order.chunk_by(|a, b| compare(*a, *b).is_eq());
    let mut seconds: Vec<_> = groups.filter_map(|group| group.get(1).copied()).collect();
    seconds.sort_unstable();
    seconds
}
