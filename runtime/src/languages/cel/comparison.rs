//! The ordering operators, which hold across the numeric types.

use std::cmp::Ordering;

use super::arithmetic::is_number;
use super::{fault, unsupported};
use crate::languages::context::Context;
use crate::values::{Fault, Test, Value, compare_numbers};

/// `a < b`.
#[inline]
pub fn less<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Test<'a> {
    order(a, b, fault!("no such overload: _<_")).map(Ordering::is_lt)
}

/// `a <= b`.
#[inline]
pub fn less_or_equal<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Test<'a> {
    order(a, b, fault!("no such overload: _<=_")).map(Ordering::is_le)
}

/// `a > b`.
#[inline]
pub fn greater<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Test<'a> {
    order(a, b, fault!("no such overload: _>_")).map(Ordering::is_gt)
}

/// `a >= b`.
#[inline]
pub fn greater_or_equal<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Test<'a> {
    order(a, b, fault!("no such overload: _>=_")).map(Ordering::is_ge)
}

#[inline]
fn order(a: &Value<'_>, b: &Value<'_>, named: Fault<'static>) -> Result<Ordering, Fault<'static>> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
        _ => order_others(a, b, named),
    }
}

fn order_others(a: &Value<'_>, b: &Value<'_>, named: Fault<'static>) -> Result<Ordering, Fault<'static>> {
    const NAN: Fault<'static> = fault!("NaN values cannot be ordered");
    match (*a, *b) {
        (Value::Str(a, _), Value::Str(b, _)) => Ok(a.cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Ok(a.cmp(&b)),
        (Value::Bytes(a), Value::Bytes(b)) => Ok(a.cmp(b)),
        (Value::Duration(a), Value::Duration(b)) => Ok(a.cmp(&b)),
        (Value::Timestamp(a), Value::Timestamp(b)) => Ok((a.seconds, a.nanos).cmp(&(b.seconds, b.nanos))),
        (Value::Double(number), _) if number.is_nan() => Err(NAN),
        _ if is_number(a) && is_number(b) => compare_numbers(a, b).ok_or(NAN),
        _ => Err(unsupported(a, is_number(a) || matches!(a, Value::Bool(_) | Value::Bytes(_)), named)),
    }
}
