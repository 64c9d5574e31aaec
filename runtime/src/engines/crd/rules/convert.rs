//! Converts a value to what a rule sees: formats are read, numbers are doubles, and null and unknown fields are absent.
//!
//! A value that cannot be converted becomes an error in its place, which fails only the rules that read it. What needs
//! no change is not copied.

use std::fmt::Display;

use bumpalo::collections::Vec;

use crate::languages::context::Context;
use crate::languages::formats::{base64, date, duration};
use crate::program::crd::{Schema, Type};
use crate::values::{Map, Value};

/// `None` if the value is right as it is. Where `has_valid_types`, only the parts that can change are looked at.
#[inline]
pub(super) fn convert<'a>(
    cx: &Context<'a>,
    schema: &Schema<'a>,
    value: &Value<'a>,
    has_valid_types: bool,
) -> Option<Value<'a>> {
    if has_valid_types && !schema.view.needs_conversion { None } else { by_type(cx, schema, value, has_valid_types) }
}

fn by_type<'a>(cx: &Context<'a>, schema: &Schema<'a>, value: &Value<'a>, has_valid_types: bool) -> Option<Value<'a>> {
    match (schema.kind, *value) {
        (_, Value::Null) if schema.is_nullable => None,
        (_, Value::Null) => Some(mistyped(cx, schema.kind, value)),
        (Type::Object, Value::Map(map)) => members(cx, schema, map, has_valid_types),
        (Type::Array, Value::List(list)) => items(cx, schema.items.as_deref()?, list, has_valid_types),
        (Type::String, Value::Str(text, _)) => formatted(cx, schema.format, text),
        (Type::Number, Value::Int(number)) => Some(Value::Double(number as f64)),
        (Type::Number, Value::Double(_))
        | (Type::Integer | Type::IntOrString, Value::Int(_))
        | (Type::IntOrString, Value::Str(..))
        | (Type::Boolean, Value::Bool(_))
        | (Type::Any, _) => None,
        _ => Some(mistyped(cx, schema.kind, value)),
    }
}

fn members<'a>(cx: &Context<'a>, schema: &Schema<'a>, map: &Map<'a>, has_valid_types: bool) -> Option<Value<'a>> {
    let entries = map.entries();
    let mut copy = None;
    for (position, (key, value)) in entries.iter().enumerate() {
        let member =
            schema.visible(key.as_str().unwrap_or_default()).filter(|_| !(value.is_null() && schema.has_fields()));
        let converted = member.and_then(|member| convert(cx, member, value, has_valid_types));
        if copy.is_none() && (member.is_none() || converted.is_some()) {
            copy = Some(start_copy(cx, entries, position)?);
        }
        if let Some(copy) = copy.as_mut().filter(|_| member.is_some()) {
            copy.push((*key, converted.unwrap_or(*value)));
        }
    }
    Some(Value::Map(Map::build(cx.arena(), &copy?)))
}

fn items<'a>(cx: &Context<'a>, each: &Schema<'a>, items: &[Value<'a>], has_valid_types: bool) -> Option<Value<'a>> {
    let mut converted = items.iter().map(|item| (item, convert(cx, each, item, has_valid_types)));
    let (position, first) = converted.by_ref().enumerate().find_map(|(at, (_, converted))| Some((at, converted?)))?;
    let mut copy = start_copy(cx, items, position)?;
    copy.push(first);
    copy.extend(converted.map(|(item, converted)| converted.unwrap_or(*item)));
    Some(Value::List(copy.into_bump_slice()))
}

/// Room for all, holding the first `count`. It is `None` past the memory limit, which ends the validation.
fn start_copy<'a, T: Copy>(cx: &Context<'a>, all: &[T], count: usize) -> Option<Vec<'a, T>> {
    cx.reserve(size_of_val(all)).ok()?;
    let mut copy = Vec::with_capacity_in(all.len(), cx.arena());
    copy.extend_from_slice_copy(all.get(..count)?);
    Some(copy)
}

/// `oldSelf` under `optionalOldSelf`, from the stored and the converted old value. Reading an optional costs a list or a
/// map its schema, so the rule sees all inside it as it is stored.
pub(super) fn optional_old_self<'a>(
    cx: &Context<'a>,
    schema: &Schema<'a>,
    old: Option<(&Value<'a>, &Value<'a>)>,
) -> &'a Value<'a> {
    let inner = old.map(|(stored, typed)| match typed {
        Value::Error(fault) => {
            Value::Error(cx.fault(format_args!("unsupported conversion to ref.Val: (*errors.errorString){fault}")))
        }
        Value::List(_) | Value::Map(_) => plain_copy(cx, Some(schema), stored),
        _ => *typed,
    });
    cx.keep(Value::Optional(inner.map(|inner| cx.keep(inner))))
}

/// A copy has other addresses, for which no schema is known.
fn plain_copy<'a>(cx: &Context<'a>, schema: Option<&Schema<'a>>, value: &Value<'a>) -> Value<'a> {
    let Some(schema) = schema.filter(|_| !cx.is_out_of_memory()) else { return *value };
    match *value {
        Value::List([]) => Value::List(&[]),
        Value::List(items) => Value::List(
            cx.arena().alloc_slice_fill_iter(items.iter().map(|item| plain_copy(cx, schema.items.as_deref(), item))),
        ),
        Value::Map(map) => {
            let member = |key: &Value<'a>| schema.visible(key.as_str()?);
            let entries = map.entries().iter().map(|(key, value)| (*key, plain_copy(cx, member(key), value)));
            Value::Map(Map::build(cx.arena(), cx.arena().alloc_slice_fill_iter(entries)))
        }
        _ => *value,
    }
}

/// Only these spellings count: `datetime` is checked, but stays a string.
#[inline(never)]
fn formatted<'a>(cx: &Context<'a>, format: &str, text: &str) -> Option<Value<'a>> {
    let invalid = |what: &str, why: &dyn Display| Value::Error(cx.fault(format_args!("Invalid {what} {text}: {why}")));
    Some(match format {
        "duration" => duration::parse(text).map_or_else(|why| invalid("duration", &why), Value::Duration),
        "date" => date::parse_date(text).map_or_else(|why| invalid("date formatted string", &why), Value::Timestamp),
        "date-time" => {
            date::parse_date_time(text).map_or_else(|why| invalid("date-time formatted string", &why), Value::Timestamp)
        }
        "byte" => base64::decode(cx.arena(), text).map_or_else(
            |at| invalid("byte formatted string", &format_args!("illegal base64 data at input byte {at}")),
            Value::Bytes,
        ),
        _ => return None,
    })
}

#[cold]
fn mistyped<'a>(cx: &Context<'a>, kind: Type, value: &Value<'a>) -> Value<'a> {
    let (problem, found) = match kind {
        _ if value.is_null() => ("got null for schema with nullable=false", ""),
        Type::IntOrString => ("expected XIntOrString value to be either a string or integer", ""),
        Type::Object | Type::Any => ("expected a map for the provided schema with type=object", ""),
        Type::Array => ("expected an array for the provided schema with type=array", ""),
        Type::String => ("expected string, got ", value.native_type()),
        Type::Number => ("expected float, got ", value.native_type()),
        Type::Integer => ("expected int, got ", value.native_type()),
        Type::Boolean => ("expected bool, got ", value.native_type()),
    };
    Value::Error(cx.fault(format_args!("invalid data, {problem}{found}")))
}
