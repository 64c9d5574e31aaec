//! The edits that these kinds need beyond the general ones. A value of the wrong shape stays as it is.

use serde_json::Value;

pub(super) use crate::admit::edit::{fill, items, set};

/// Calls `edit` on each object at a dotted path, going through every item of the lists on the way.
pub(super) fn each(value: &mut Value, path: &str, edit: &mut dyn FnMut(&mut Value)) {
    if path.is_empty() {
        if value.is_object() {
            edit(value);
        }
        return;
    }
    let (step, rest): (&str, &str) = path.split_once('.').unwrap_or((path, ""));
    match value.get_mut(step) {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item: &mut Value| each(item, rest, edit)),
        Some(member) => each(member, rest, edit),
        None => {}
    }
}

pub(super) fn remove(object: &mut Value, fields: &[&str]) {
    if let Value::Object(members) = object {
        members.retain(|name: &String, _: &mut Value| !fields.contains(&name.as_str()));
    }
}

/// The default of a plain Go field, in which zero and absent are the same.
pub(super) fn fill_zero(object: &mut Value, field: &str, value: impl Into<Value>) {
    if is_zero(&object[field]) {
        set(object, field, value);
    }
}

pub(super) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_i64() == Some(0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}
