//! What server-side apply asks of an ApplyConfiguration: nothing atomic, and a key of its own for each item of a list.

use std::collections::HashSet;

use celadmit_manifest::schema::Type as Schema;
use serde_json::Value;

use super::built::{Built, Form, Item, only};
use super::findings::{Fault, Findings};
use super::place::{ListKey, Merging, Place};
use crate::diagnostic::Code;

pub(super) fn atomic_field(place: &Place<'_>) -> Fault {
    let pointer = place.pointer();
    let (what, path, effect) = match place.schema {
        Schema::List(_) => ("list", format!("{pointer}/-"), "appends an item, and without `/-` sets the whole list"),
        Schema::Map(_) => ("map", format!("{pointer}/KEY"), "sets one key, and without `/KEY` the whole map"),
        _ => ("object", pointer, "sets it"),
    };
    atomic(format!("`{place}` is an atomic {what}, which an ApplyConfiguration may not hold"), place, &path, effect)
}

pub(super) fn atomic_item(list: &Place<'_>) -> Fault {
    let message = format!("the items of `{list}` are atomic, so an ApplyConfiguration may not hold one");
    atomic(message, list, &format!("{}/-", list.pointer()), "appends an item, and without `/-` sets the whole list")
}

fn atomic(message: String, place: &Place<'_>, path: &str, effect: &str) -> Fault {
    let mut help = format!("use `patchType: JSONPatch`: `JSONPatch{{op: 'add', path: '{path}', value: …}}` {effect}");
    if let Some(list) = place.outermost_list() {
        help += &format!("; N is an item's index, and a new item is added whole at `{list}/-`");
    }
    Fault::new(Code::AtomicField, message, help)
}

/// Checks the items of a list that is merged by key, or as a set.
pub(super) fn check_keys<'a>(items: &[Item<'a>], list: &Place<'_>, findings: &mut Findings<'a>) {
    let merging = list.merging();
    let mut known = HashSet::new();
    for item in items {
        let identity = match &merging {
            Merging::Whole => return,
            Merging::Set => only(&item.values).and_then(Built::constant),
            Merging::Keyed(keys) => {
                item.values.iter().for_each(|value| check_presence(value, keys, list, findings));
                only(&item.values).and_then(|value| key_of(value, keys))
            }
        };
        if let Some((identity, value)) = identity.zip(item.values.first()).filter(|_| item.is_always)
            && !known.insert(identity.to_string())
        {
            let message = format!("an earlier item of `{list}` has the same key");
            findings.add(&value.at, value.is_sure, Fault::new(Code::InvalidListKey, message, "write each item once"));
        }
    }
}

/// The values of an item's keys, if all are constant.
pub(super) fn key_of(item: &Built<'_>, keys: &[ListKey]) -> Option<Value> {
    let value = |key: &ListKey| match item.entry(&key.name) {
        Some(entry) => only(&entry.values)?.constant(),
        None => key.default.clone().filter(|_| matches!(item.form, Form::Object(..))),
    };
    keys.iter().map(value).collect()
}

fn check_presence<'a>(item: &Built<'a>, keys: &[ListKey], list: &Place<'_>, findings: &mut Findings<'a>) {
    let element = list.element();
    // A misspelt key is reported as that.
    let is_known = |name| element.field(name).is_ok();
    if !matches!(item.form, Form::Object(..)) || !item.entries().iter().filter_map(|own| own.name()).all(is_known) {
        return;
    }
    let mut missing =
        Vec::from_iter(keys.iter().filter(|key| key.default.is_none() && item.entry(&key.name).is_none()));
    if missing.len() < keys.len() {
        missing.retain(|key| key.is_required);
    }
    if !missing.is_empty() {
        let names = Vec::from_iter(missing.iter().map(|key| key.name.as_str())).join("` and `");
        let message = format!("this item has no `{names}`, by which the items of `{list}` are merged");
        let help = format!("set `{names}`; to change every item, `map` over the object's list and copy each one's key");
        findings.add(&item.at, item.is_sure, Fault::new(Code::InvalidListKey, message, help));
    }
}
