//! Rego's numbers. OPA keeps each as text, compares them exactly, and computes with a binary mantissa of 64 bits.

mod decimal;
mod digits;
mod float;

use std::borrow::Cow;
use std::cmp::Ordering;

pub(super) use decimal::Decimal;
pub(super) use float::Float;
use num_bigint::BigInt;

use crate::languages::context::Context;
use crate::values::Value;

/// The most digits, and the largest power of ten, that arithmetic takes on.
pub(super) const MAX_DIGITS: u32 = 5000;
pub(super) const TOO_LARGE: &str = "a number has too many digits, or too large an exponent, to compute with";

/// The number that this text spells.
pub fn literal<'a>(_: &Context<'a>, text: &'a str) -> Option<Value<'a>> {
    text.parse().map(Value::Int).ok().or_else(|| Decimal::parse(text).map(|_| Value::Number(text)))
}

/// The order of two numbers, whatever their forms.
pub fn compare(a: &Value<'_>, b: &Value<'_>) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Double(a), Value::Double(b)) => a.partial_cmp(b).unwrap_or(Ordering::Equal),
        _ => with_decimal(a, |a| with_decimal(b, |b| Some(a.compare(b)))).unwrap_or(Ordering::Equal),
    }
}

fn with_decimal<T>(value: &Value<'_>, look: impl FnOnce(&Decimal<'_>) -> Option<T>) -> Option<T> {
    match value {
        Value::Int(number) => look(&Decimal::parse(int_text(*number, &mut [0; 20]))?),
        _ => look(&Decimal::parse(&text(value)?)?),
    }
}

/// An integer's digits, without the formatting machinery.
pub(super) fn int_text(number: i64, room: &mut [u8; 20]) -> &str {
    let (mut rest, mut start) = (number.unsigned_abs(), room.len());
    for slot in room.iter_mut().rev() {
        if rest == 0 && start < 20 {
            *slot = b'-';
            start -= usize::from(number < 0);
            break;
        }
        (*slot, rest, start) = (b'0' + (rest % 10) as u8, rest / 10, start - 1);
    }
    room.get(start..).and_then(|digits| str::from_utf8(digits).ok()).unwrap_or_default()
}

/// The text that OPA holds. A double reaches it as Go's JSON encoder writes one.
pub(super) fn text<'a>(value: &Value<'a>) -> Option<Cow<'a, str>> {
    Some(match *value {
        Value::Number(text) => text.into(),
        Value::Int(number) => number.to_string().into(),
        Value::Double(number) => crate::values::go_json_float(number).into(),
        _ => return None,
    })
}

/// The value of a number that is written as an integer and fits: `1.0` is none.
#[inline(always)]
pub(super) fn as_int(value: &Value<'_>) -> Option<i64> {
    match value {
        Value::Int(number) => Some(*number),
        Value::Double(_) => double_as_int(value),
        _ => None,
    }
}

#[cold]
fn double_as_int(value: &Value<'_>) -> Option<i64> {
    text(value)?.parse().ok()
}

/// The value of a number that is whole once it is rounded to 64 bits.
pub(super) fn as_big(cx: &Context<'_>, value: &Value<'_>) -> Option<BigInt> {
    Float::of(cx, value).filter(Float::is_whole).map(Float::truncated)
}

pub(super) fn of_big<'a>(cx: &Context<'a>, number: &BigInt) -> Value<'a> {
    i64::try_from(number).map_or_else(|_| Value::Number(cx.print(format_args!("{number}"))), Value::Int)
}
