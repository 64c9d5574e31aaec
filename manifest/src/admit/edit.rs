//! Reads and changes a decoded object. Unlike indexing, these do nothing where a value has another shape.

use serde_json::{Map, Value};

/// Sets a field.
pub(super) fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    if let Value::Object(members) = object {
        members.insert(key.to_owned(), value.into());
    }
}

/// Sets a field that is absent or null.
pub(super) fn fill(object: &mut Value, key: &str, value: impl Into<Value>) {
    if object[key].is_null() {
        set(object, key, value);
    }
}

/// The default of a plain Go field, in which zero and absent are the same.
pub(super) fn fill_zero(object: &mut Value, field: &str, value: impl Into<Value>) {
    if is_zero(&object[field]) {
        set(object, field, value);
    }
}

/// Whether Go takes it for the zero of its type.
pub(super) fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
    }
}

/// Sets a field to a copy of another object's, or removes it if that has none.
pub(super) fn copy(object: &mut Value, key: &str, from: &Value) {
    match from.get(key) {
        Some(value) => set(object, key, value.clone()),
        None => drop(remove(object, key)),
    }
}

pub(super) fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.remove(key)
}

pub(super) fn remove_all(object: &mut Value, fields: &[&str]) {
    if let Value::Object(members) = object {
        members.retain(|name, _| !fields.contains(&name.as_str()));
    }
}

/// Changes the object in a field, which is made if it is absent.
pub(super) fn within(object: &mut Value, key: &str, change: impl FnOnce(&mut Value)) {
    fill(object, key, Map::new());
    object.get_mut(key).map(change);
}

/// Adds to the map in a field those entries of `from` that it lacks.
pub(super) fn fill_entries(object: &mut Value, key: &str, from: &Value) {
    for (name, value) in entries(from) {
        within(object, key, |map| fill(map, name, value.clone()));
    }
}

/// Appends to the list in a field, which is made if it is absent.
pub(super) fn push(object: &mut Value, key: &str, item: impl Into<Value>) {
    fill(object, key, Value::Array(Vec::new()));
    if let Some(Value::Array(items)) = object.get_mut(key) {
        items.push(item.into());
    }
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn items_mut<'v>(object: &'v mut Value, key: &str) -> &'v mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub(super) fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// The string, or the empty one.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Changes each init container and container of a pod spec.
pub(super) fn each_container(spec: &mut Value, mut change: impl FnMut(&mut Value)) {
    for list in ["initContainers", "containers"] {
        items_mut(spec, list).iter_mut().for_each(&mut change);
    }
}

/// Calls `edit` on each object at a dotted path, going through every item of the lists on the way.
pub(super) fn each(value: &mut Value, path: &str, edit: &mut dyn FnMut(&mut Value)) {
    if path.is_empty() {
        if value.is_object() {
            edit(value);
        }
        return;
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match value.get_mut(step) {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| each(item, rest, edit)),
        Some(member) => each(member, rest, edit),
        None => {}
    }
}
