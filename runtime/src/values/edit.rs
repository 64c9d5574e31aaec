//! Builds objects, and copies of objects with some fields set.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::{Map, Value};

type Fields<'f, 'a> = &'f [(&'a str, Value<'a>)];

/// An object with some fields set. A null or empty one is left as it was, as Go's `omitempty` would leave it out.
pub(crate) fn with<'a>(arena: &'a Bump, object: &Value<'a>, fields: Fields<'_, 'a>) -> Value<'a> {
    let mut entries = Vec::with_capacity_in(object.entries().len() + fields.len(), arena);
    entries.extend_from_slice(object.entries());
    for (key, value) in fields {
        if !value.is_null() && value.size() != Some(0) {
            entries.push((Value::text(key), *value));
        }
    }
    Value::Map(Map::build(arena, &entries))
}

/// An object with one field set, whatever its value.
pub(crate) fn with_entry<'a>(arena: &'a Bump, object: &Value<'a>, key: &'a str, value: Value<'a>) -> Value<'a> {
    Value::Map(Map::build(arena, &[object.entries(), &[(Value::text(key), value)]].concat()))
}

pub(crate) fn exactly<'a, const N: usize>(arena: &'a Bump, fields: [(&'a str, Value<'a>); N]) -> Value<'a> {
    Value::Map(Map::build(arena, &fields.map(|(key, value)| (Value::text(key), value))))
}
