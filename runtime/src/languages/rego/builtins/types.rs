//! Tests of type, and conversions.

use super::elements;
use crate::languages::cel::go_float;
use crate::languages::context::Context;
use crate::languages::rego::{collect, number};
use crate::values::Value;

/// `is_null`.
#[inline]
pub fn is_null<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Null)))
}

/// `is_boolean`.
#[inline]
pub fn is_boolean<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Bool(_))))
}

/// `is_number`.
#[inline]
pub fn is_number<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Int(_) | Value::Double(_) | Value::Number(_))))
}

/// `is_string`.
#[inline]
pub fn is_string<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Str(..))))
}

/// `is_array`.
#[inline]
pub fn is_array<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::List(_))))
}

/// `is_object`.
#[inline]
pub fn is_object<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Map(_))))
}

/// `is_set`.
#[inline]
pub fn is_set<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(matches!(value, Value::Set(_))))
}

/// `cast_null`.
pub fn cast_null<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    matches!(value, Value::Null).then_some(*value)
}

/// `cast_boolean`.
pub fn cast_boolean<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    matches!(value, Value::Bool(_)).then_some(*value)
}

/// `cast_string`.
pub fn cast_string<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    matches!(value, Value::Str(..)).then_some(*value)
}

/// `cast_object`.
pub fn cast_object<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    matches!(value, Value::Map(_)).then_some(*value)
}

/// `cast_array`.
pub fn cast_array<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    elements(value).map(Value::List)
}

/// `cast_set`.
pub fn cast_set<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(collect::set(cx, elements(value)?))
}

/// `type_name`.
pub fn type_name<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::text(match value {
        Value::Bool(_) => "boolean",
        Value::Int(_) | Value::Double(_) | Value::Number(_) => "number",
        Value::Str(..) => "string",
        Value::List(_) => "array",
        Value::Map(_) => "object",
        Value::Set(_) => "set",
        _ => "null",
    }))
}

/// `to_number`. A string keeps its spelling.
pub fn to_number<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    match *value {
        Value::Null => Some(Value::Int(0)),
        Value::Bool(truth) => Some(Value::Int(truth.into())),
        Value::Int(_) | Value::Double(_) | Value::Number(_) => Some(*value),
        Value::Str(text, _) => text.parse().map(Value::Int).ok().or_else(|| {
            let nearest = go_float::parse(text).filter(|nearest| nearest.is_finite())?;
            // Go also reads hexadecimal, and underscores between digits.
            number::literal(cx, text).or_else(|| number::literal(cx, cx.print(format_args!("{nearest}"))))
        }),
        _ => None,
    }
}
