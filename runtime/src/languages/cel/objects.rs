//! What only a mutation has: the `Object` types, `JSONPatch`, and `jsonpatch.escapeKey`.

use crate::languages::context::{Context, MapBuilder};
use crate::values::{Cause, Fault, Initializer, Map, Opaque, PATCH_TEXTS, Value};
use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::{fault, text_buffer};

/// What building one costs, beside its fields.
pub const COST: u64 = 40;
/// A selection converts objects that are nested up to this deep.
const MAX_DEPTH: usize = 256;

/// The value of `type_name{…}`, with its cost.
pub fn literal<'a>(cx: &Context<'a>, type_name: &'static str, fields: MapBuilder<'a>) -> Value<'a> {
    cx.charge(COST);
    match fields.value(cx) {
        Value::Map(fields) => Value::of(build(cx, type_name, fields)),
        failed => failed,
    }
}

/// The same for fields that are known, free of charge.
pub fn build<'a>(cx: &Context<'a>, type_name: &'static str, fields: &'a Map<'a>) -> Result<Value<'a>, Fault<'a>> {
    let mut object = Initializer { type_name, fields };
    for name in PATCH_TEXTS.into_iter().filter(|_| type_name == "JSONPatch") {
        let Some(written) = fields.get_str(name).filter(|value| value.as_str().is_none()) else { continue };
        let value = unwrapped(written);
        if value.as_str().is_none() {
            let found = native_type(written);
            return Err(cx.fault(format_args!("unexpected type {found} for JSONPatchType '{name}' field")));
        }
        object.fields = object.fields.with(cx.arena(), name, *value);
    }
    Ok(in_arena(cx.arena(), object))
}

/// An object as a value.
pub fn in_arena<'a>(arena: &'a Bump, object: Initializer<'a>) -> Value<'a> {
    Value::Opaque(arena.alloc(Opaque::Object(arena.alloc(object))))
}

/// Go takes an optional for what it holds, and an empty one for nil.
fn unwrapped<'v, 'a>(mut value: &'v Value<'a>) -> &'v Value<'a> {
    while let Value::Optional(inner) = value {
        value = inner.unwrap_or(&Value::Null);
    }
    value
}

/// The Go type of what a value holds. A list or a map of type `dyn` is taken for a part of an input.
fn native_type(value: &Value<'_>) -> &'static str {
    match unwrapped(value) {
        Value::Null if value.is_null() => "structpb.NullValue",
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Uint(_) => "uint64",
        Value::Double(_) => "float64",
        Value::Bytes(_) => "[]uint8",
        Value::List(_) => "[]interface {}",
        Value::Map(_) => "map[string]interface {}",
        Value::Opaque(Opaque::Object(object)) if !object.is_json_patch() => "map[string]interface {}",
        Value::Timestamp(_) => "time.Time",
        Value::Duration(_) => "time.Duration",
        other => other.go_type(),
    }
}

/// A map in which to select `name`, for an operand whose static type is an `Object` type or an optional one. Behind
/// `dyn`, an object has no fields. A plain selection `fills` in null for a field that is not set.
pub fn with_field<'a>(
    cx: &Context<'a>,
    object: &Value<'a>,
    name: &'a str,
    fills: bool,
) -> Result<Value<'a>, Fault<'a>> {
    let field = match unwrapped(object).as_initializer() {
        Some(object) => object.fields.get_str(name).map(|value| as_field(cx, value, 0)).transpose()?,
        None if fills => return Err(cx.fault(format_args!("cannot get field {name:?}"))),
        None => None,
    };
    let entry = field.or(fills.then_some(Value::Null)).map(|value| (Value::text(name), value));
    let map = Value::Map(Map::build(cx.arena(), entry.as_slice()));
    Ok(if let Value::Optional(_) = object { Value::Optional(Some(cx.keep(map))) } else { map })
}

/// A selected field has been through Go's types, which makes a map of each object in it or in its own list or map.
fn as_field<'a>(cx: &Context<'a>, value: &Value<'a>, depth: usize) -> Result<Value<'a>, Fault<'a>> {
    match *unwrapped(value) {
        Value::List(items) => {
            cx.reserve(size_of_val(items))?;
            let converted = cx.arena().alloc_slice_copy(items);
            for item in &mut *converted {
                *item = as_native(cx, item, depth)?;
            }
            Ok(Value::List(converted))
        }
        Value::Map(map) => with_values(cx, map, |value| as_native(cx, value, depth)),
        other => as_native(cx, &other, depth),
    }
}

fn as_native<'a>(cx: &Context<'a>, value: &Value<'a>, depth: usize) -> Result<Value<'a>, Fault<'a>> {
    match unwrapped(value).as_initializer().filter(|object| !object.is_json_patch()) {
        Some(_) if depth >= MAX_DEPTH => Err(fault!("celadmit cannot select a field of objects nested this deep")),
        Some(object) => with_values(cx, object.fields, |value| as_field(cx, value, depth + 1)),
        None => Ok(*unwrapped(value)),
    }
}

fn with_values<'a>(
    cx: &Context<'a>,
    map: &Map<'a>,
    convert: impl Fn(&Value<'a>) -> Result<Value<'a>, Fault<'a>>,
) -> Result<Value<'a>, Fault<'a>> {
    cx.reserve(size_of_val(map.entries()) + size_of_val(map))?;
    let mut entries = Vec::with_capacity_in(map.len(), cx.arena());
    for (key, value) in map.entries() {
        entries.push((*key, convert(value)?));
    }
    Ok(Value::Map(cx.arena().alloc(Map::new(entries.into_bump_slice()))))
}

/// What [`with_field`] costs: it is no step of the API server's.
pub fn free(_: &[&Value<'_>], _: &Value<'_>) -> u64 {
    0
}

/// A field of a `JSONPatch`. If the step `tests` for it, as `has` and `.?` do, an empty string is not there.
pub(crate) fn patch_field<'a>(
    cx: &Context<'a>,
    patch: &Initializer<'a>,
    key: &Value<'a>,
    tests: bool,
) -> Result<Option<&'a Value<'a>>, Fault<'a>> {
    Ok(match key.as_str() {
        Some("value") => patch.fields.get(key).or((!tests).then_some(&Value::Null)),
        Some(name) if PATCH_TEXTS.contains(&name) => {
            let text = patch.fields.get(key).unwrap_or(&Value::Str("", 0));
            (!tests || text.size() != Some(0)).then_some(text)
        }
        Some(name) if tests => return Err(cx.fault(format_args!("unsupported field: {name}"))),
        Some(name) => return Err(cx.fault(format_args!("unsupported indexer: {name}"))),
        None => return Err(Fault(&Cause::Text("unsupported indexer"))),
    })
}

/// `jsonpatch.escapeKey(string)`.
pub fn escape_key<'a>(cx: &Context<'a>, key: &'a str) -> Result<&'a str, Fault<'a>> {
    let special = key.bytes().filter(|byte| matches!(byte, b'/' | b'~')).count();
    if special == 0 {
        return Ok(key);
    }
    let mut escaped = text_buffer(cx, key.len() + special)?;
    for letter in key.chars() {
        match letter {
            '~' => escaped.push_str("~0"),
            '/' => escaped.push_str("~1"),
            _ => escaped.push(letter),
        }
    }
    Ok(escaped.into_bump_str())
}
