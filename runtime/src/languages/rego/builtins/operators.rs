//! The infix operators, but for those on sets.

use super::sets;
use crate::languages::context::Context;
use crate::languages::rego::number::{self, Float};
use crate::languages::rego::{access, order};
use crate::values::Value;

/// `equal`.
#[inline]
pub fn equal<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(order::equal(a, b)))
}

/// `neq`.
#[inline]
pub fn neq<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(!order::equal(a, b)))
}

/// `lt`.
#[inline]
pub fn lt<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(order::compare(a, b).is_lt()))
}

/// `lte`.
#[inline]
pub fn lte<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(order::compare(a, b).is_le()))
}

/// `gt`.
#[inline]
pub fn gt<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(order::compare(a, b).is_gt()))
}

/// `gte`.
#[inline]
pub fn gte<'a>(_: &Context<'a>, a: &Value<'_>, b: &Value<'_>) -> Option<Value<'a>> {
    Some(Value::Bool(order::compare(a, b).is_ge()))
}

/// `plus`.
#[inline]
pub fn plus<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) if let Some(exact) = a.checked_add(*b) => Some(Value::Int(exact)),
        _ => rounded(cx, a, b, |a, b| Some(a.plus(b))),
    }
}

/// `minus`.
#[inline]
pub fn minus<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) if let Some(exact) = a.checked_sub(*b) => Some(Value::Int(exact)),
        (Value::Set(_), _) => sets::difference(cx, a, b),
        _ => rounded(cx, a, b, |a, b| Some(a.plus(b.negated()))),
    }
}

/// `mul`.
#[inline]
pub fn mul<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) if let Some(exact) = a.checked_mul(*b) => Some(Value::Int(exact)),
        _ => rounded(cx, a, b, |a, b| Some(a.times(b))),
    }
}

/// `div`.
pub fn div<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    rounded(cx, a, b, Float::over)
}

fn rounded<'a>(
    cx: &Context<'a>,
    a: &Value<'a>,
    b: &Value<'a>,
    operate: fn(Float, Float) -> Option<Float>,
) -> Option<Value<'a>> {
    operate(Float::of(cx, a)?, Float::of(cx, b)?)?.value(cx)
}

/// `rem`.
pub fn rem<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    if let (Value::Int(a), Value::Int(b)) = (a, b) {
        return (*b != 0).then(|| Value::Int(a.wrapping_rem(*b)));
    }
    let (a, b) = (number::as_big(cx, a)?, number::as_big(cx, b)?);
    // OPA takes a divisor for zero if its lowest 64 bits are.
    (b.trailing_zeros()? < 64).then(|| number::of_big(cx, &(a % b)))
}

/// `internal.member_2`, which is `item in collection`.
#[inline]
pub fn member<'a>(_: &Context<'a>, item: &Value<'a>, collection: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(match collection {
        Value::Set(_) => access::get(collection, item).is_some(),
        _ => access::members(collection).any(|(_, member)| order::equal(member, item)),
    }))
}

/// `internal.member_3`, which is `key, item in collection`. A set has no keys here.
pub fn member_at<'a>(_: &Context<'a>, key: &Value<'a>, item: &Value<'a>, collection: &Value<'a>) -> Option<Value<'a>> {
    let found = if let Value::Set(_) = collection { None } else { access::get(collection, key) };
    Some(Value::Bool(found.is_some_and(|found| order::equal(found, item))))
}
