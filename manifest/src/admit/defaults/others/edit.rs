//! The edits that these kinds need beyond the general ones. A value of the wrong shape stays as it is.

use serde_json::Value;

pub(super) use crate::admit::edit::{each, fill, items, set};

pub(super) fn remove(object: &mut Value, fields: &[&str]) {
    if let Value::Object(members) = object {
        members.retain(|name, _| !fields.contains(&name.as_str()));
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
