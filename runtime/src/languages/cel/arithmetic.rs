//! The arithmetic operators. None converts between the numeric types.

use super::{fault, time, unsupported};
use crate::languages::context::{Context, Origin};
use crate::values::{Fault, Value};

pub(super) const INT_OVERFLOW: Fault<'static> = fault!("integer overflow");
pub(super) const UINT_OVERFLOW: Fault<'static> = fault!("unsigned integer overflow");

#[inline]
fn int<'a>(result: Option<i64>) -> Result<Value<'a>, Fault<'a>> {
    result.map(Value::Int).ok_or(INT_OVERFLOW)
}

#[inline]
fn uint<'a>(result: Option<u64>) -> Result<Value<'a>, Fault<'a>> {
    result.map(Value::Uint).ok_or(UINT_OVERFLOW)
}

/// `a + b`.
#[inline]
pub fn add<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => int(a.checked_add(*b)),
        _ => add_others(cx, a, b),
    }
}

fn add_others<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (*a, *b) {
        (Value::List(_), Value::List(b)) if let Some(sum) = cx.typed.get().and_then(|typed| typed.add(cx, a, b)) => sum,
        (Value::Str(..), Value::Str("", _)) | (Value::List(_), Value::List([])) => Ok(*a),
        (Value::Str("", _), Value::Str(..)) | (Value::List([]), Value::List(_)) => Ok(*b),
        (Value::Str(a, a_chars), Value::Str(b, b_chars)) => {
            let mut text = super::text_buffer(cx, a.len() + b.len())?;
            text.push_str(a);
            text.push_str(b);
            Ok(Value::Str(text.into_bump_str(), a_chars.saturating_add(b_chars)))
        }
        (Value::List(a), Value::List(b)) => Ok(Value::List(cx.made(Origin::Joined, join_lists(cx, a, b)?))),
        (Value::Bytes(a), Value::Bytes(b)) => concatenate(cx, a, b).map(Value::Bytes),
        (Value::Uint(a), Value::Uint(b)) => uint(a.checked_add(b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a + b)),
        (Value::Duration(a), Value::Duration(b)) => a.checked_add(b).map(Value::Duration).ok_or(INT_OVERFLOW),
        (Value::Timestamp(time), Value::Duration(nanos)) | (Value::Duration(nanos), Value::Timestamp(time)) => {
            time::shift(time, nanos).map(Value::Timestamp)
        }
        _ => Err(unsupported(
            a,
            is_number(a) || matches!(a, Value::List(_) | Value::Bytes(_)),
            fault!("no such overload: _+_"),
        )),
    }
}

/// The API server joins lists without copying, so a policy may well do it in each round of a loop. Remembering the last
/// few joins keeps that linear.
fn join_lists<'a>(cx: &Context<'a>, a: &'a [Value<'a>], b: &'a [Value<'a>]) -> Result<&'a [Value<'a>], Fault<'a>> {
    const SHORT: usize = 16;
    if a.len() + b.len() <= SHORT {
        return concatenate(cx, a, b);
    }
    let mut recent = cx.joins.get();
    if let Some([.., joined]) = recent.iter().find(|join| std::ptr::eq(join[0], a) && std::ptr::eq(join[1], b)) {
        return Ok(joined);
    }
    recent.rotate_right(1);
    recent[0] = [a, b, concatenate(cx, a, b)?];
    cx.joins.set(recent);
    Ok(recent[0][2])
}

fn concatenate<'a, T: Copy>(cx: &Context<'a>, a: &[T], b: &[T]) -> Result<&'a [T], Fault<'a>> {
    cx.reserve(size_of_val(a) + size_of_val(b))?;
    let mut both = bumpalo::collections::Vec::with_capacity_in(a.len() + b.len(), cx.arena());
    both.extend_from_slices_copy(&[a, b]);
    Ok(both.into_bump_slice())
}

/// `a - b`.
#[inline]
pub fn subtract<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (*a, *b) {
        (Value::Int(a), Value::Int(b)) => int(a.checked_sub(b)),
        (Value::Uint(a), Value::Uint(b)) => uint(a.checked_sub(b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a - b)),
        (Value::Duration(a), Value::Duration(b)) => a.checked_sub(b).map(Value::Duration).ok_or(INT_OVERFLOW),
        (Value::Timestamp(a), Value::Timestamp(b)) => time::between(a, b).map(Value::Duration).ok_or(INT_OVERFLOW),
        (Value::Timestamp(time), Value::Duration(nanos)) => {
            time::shift(time, nanos.checked_neg().ok_or(INT_OVERFLOW)?).map(Value::Timestamp)
        }
        _ => Err(unsupported(a, is_number(a), fault!("no such overload: _-_"))),
    }
}

/// `a * b`.
#[inline]
pub fn multiply<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (*a, *b) {
        (Value::Int(a), Value::Int(b)) => int(a.checked_mul(b)),
        (Value::Uint(a), Value::Uint(b)) => uint(a.checked_mul(b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a * b)),
        _ => Err(unsupported(a, is_number(a), fault!("no such overload: _*_"))),
    }
}

/// `a / b`.
#[inline]
pub fn divide<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (*a, *b) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => Err(fault!("division by zero")),
        (Value::Int(a), Value::Int(b)) => int(a.checked_div(b)),
        (Value::Uint(a), Value::Uint(b)) => uint(a.checked_div(b)),
        (Value::Double(a), Value::Double(b)) => Ok(Value::Double(a / b)),
        _ => Err(unsupported(a, is_number(a), fault!("no such overload: _/_"))),
    }
}

/// `a % b`.
#[inline]
pub fn remainder<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match (*a, *b) {
        (Value::Int(_), Value::Int(0)) | (Value::Uint(_), Value::Uint(0)) => Err(fault!("modulus by zero")),
        (Value::Int(a), Value::Int(b)) => int(a.checked_rem(b)),
        (Value::Uint(a), Value::Uint(b)) => uint(a.checked_rem(b)),
        _ => Err(unsupported(a, matches!(a, Value::Int(_) | Value::Uint(_)), fault!("no such overload: _%_"))),
    }
}

/// `-a`.
#[inline]
pub fn negate<'a>(_: &Context<'a>, a: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match *a {
        Value::Int(number) => int(number.checked_neg()),
        Value::Double(number) => Ok(Value::Double(-number)),
        Value::Duration(nanos) => nanos.checked_neg().map(Value::Duration).ok_or(INT_OVERFLOW),
        _ => Err(unsupported(a, matches!(a, Value::Bool(_)), fault!("no such overload: -_"))),
    }
}

pub(super) fn is_number(value: &Value<'_>) -> bool {
    matches!(value, Value::Int(_) | Value::Uint(_) | Value::Double(_))
}
