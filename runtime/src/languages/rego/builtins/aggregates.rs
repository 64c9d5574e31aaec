//! Functions that reduce or order a collection.

use super::{elements, gather};
use crate::languages::context::Context;
use crate::languages::rego::number::Float;
use crate::languages::rego::order::compare;
use crate::values::Value;

/// `count`.
#[inline]
pub fn count<'a>(_: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    let size = if let Value::Set(members) = value { members.len() } else { value.size()? };
    Some(Value::Int(size as i64))
}

/// `sum`. As in OPA, a sum of nothing but 64-bit integers wraps around.
pub fn sum<'a>(cx: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    let values = elements(values)?;
    let add = |sum: i64, value| Some(sum.wrapping_add(crate::languages::rego::number::as_int(value)?));
    values.iter().try_fold(0, add).map(Value::Int).or_else(|| fold(cx, values, 0, Float::plus))
}

/// `product`.
pub fn product<'a>(cx: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    fold(cx, elements(values)?, 1, Float::times)
}

fn fold<'a>(cx: &Context<'a>, values: &[Value<'a>], start: u128, step: fn(Float, Float) -> Float) -> Option<Value<'a>> {
    let next = |so_far, value| Some(step(so_far, Float::of(cx, value)?));
    values.iter().try_fold(Float::new(false, start, 0), next)?.value(cx)
}

/// `max`.
pub fn max<'a>(_: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    elements(values)?.iter().copied().max_by(compare)
}

/// `min`. OPA passes over a null in a set.
pub fn min<'a>(_: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    match values {
        Value::Set([Value::Null, next, ..]) => Some(*next),
        _ => elements(values)?.iter().rev().copied().min_by(compare),
    }
}

/// `sort`.
pub fn sort<'a>(cx: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    let all = gather(cx, elements(values)?.iter().copied())?;
    all.sort_by(compare);
    Some(Value::List(all))
}

/// `all`.
pub fn all<'a>(_: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(elements(values)?.iter().all(is_true)))
}

/// `any`.
pub fn any<'a>(_: &Context<'a>, values: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(elements(values)?.iter().any(is_true)))
}

fn is_true(value: &Value<'_>) -> bool {
    matches!(value, Value::Bool(true))
}
