//! Reads and changes an object's JSON. Unlike indexing, these do nothing where a value has another shape.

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

/// Sets a field to a copy of another object's, or removes it if that has none.
pub(super) fn copy(object: &mut Value, key: &str, from: &Value) {
    match from.get(key) {
        Some(value) => set(object, key, value.clone()),
        None => drop(object.as_object_mut().and_then(|members| members.remove(key))),
    }
}

/// Changes the object in a field, which is made if it is absent.
pub(super) fn within(object: &mut Value, key: &str, change: impl FnOnce(&mut Value)) {
    fill(object, key, Map::new());
    object.get_mut(key).map(change);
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

/// The string, or the empty one.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
