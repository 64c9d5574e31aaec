//! Between serde's JSON, which callers hold, and the runtime's values, on which admission works.

use celadmit::__private::{Bump, Map, Value};
use serde_json::Value as Json;

/// It borrows the strings.
pub(super) fn to_arena<'a>(arena: &'a Bump, json: &'a Json) -> Value<'a> {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => (number.as_i64().map(Value::Int))
            .or_else(|| number.as_u64().map(Value::Uint))
            .or_else(|| number.as_f64().map(Value::Double))
            .unwrap_or(Value::Null),
        Json::String(text) => Value::text(text),
        Json::Array(items) => Value::List(arena.alloc_slice_fill_iter(items.iter().map(|item| to_arena(arena, item)))),
        Json::Object(members) => {
            let entries = members.iter().map(|(key, value)| (Value::text(key), to_arena(arena, value)));
            Value::Map(Map::build(arena, arena.alloc_slice_fill_iter(entries)))
        }
    }
}

pub(super) fn to_json(value: &Value<'_>) -> Json {
    match *value {
        Value::Bool(truth) => truth.into(),
        Value::Int(number) => number.into(),
        Value::Uint(number) => number.into(),
        Value::Double(number) => number.into(),
        Value::Str(text, _) => text.into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => {
            map.entries().iter().map(|(key, value)| (key.as_str().unwrap_or_default(), to_json(value))).collect()
        }
        // No decoder yields the rest.
        _ => Json::Null,
    }
}
