//! Functions of numbers and of their bits.

use num_bigint::BigInt;

use super::list;
use crate::languages::context::Context;
use crate::languages::rego::number::{self, Float, MAX_DIGITS, TOO_LARGE, as_big, as_int, of_big};
use crate::values::Value;

/// `abs`.
pub fn abs<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    let number = Float::of(cx, value)?;
    if number.negative { number.negated() } else { number }.value(cx)
}

/// `round`, with halves away from zero.
pub fn round<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    let number = Float::of(cx, value)?;
    in_full(cx, number.plus(Float::new(number.negative, 1, -1)).whole_part())
}

/// `ceil`.
pub fn ceil<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    to_whole(cx, value, false)
}

/// `floor`.
pub fn floor<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    to_whole(cx, value, true)
}

/// OPA goes by the sign of the whole part, so it treats what lies between -1 and 0 as positive.
fn to_whole<'a>(cx: &Context<'a>, value: &Value<'a>, down: bool) -> Option<Value<'a>> {
    let number = Float::of(cx, value)?;
    let whole = number.whole_part();
    in_full(cx, if number.is_whole() || whole.negative != down { whole } else { whole.plus(Float::new(down, 1, 0)) })
}

/// A whole number with every digit, where arithmetic would write zeros for those past its precision.
fn in_full<'a>(cx: &Context<'a>, whole: Float) -> Option<Value<'a>> {
    let value = whole.value(cx)?;
    Some(if let Value::Int(_) = value { value } else { of_big(cx, &whole.truncated()) })
}

/// `numbers.range`.
pub fn range<'a>(cx: &Context<'a>, from: &Value<'a>, to: &Value<'a>) -> Option<Value<'a>> {
    range_step(cx, from, to, &Value::Int(1))
}

/// `numbers.range_step`.
pub fn range_step<'a>(cx: &Context<'a>, from: &Value<'a>, to: &Value<'a>, step: &Value<'a>) -> Option<Value<'a>> {
    if let (&Value::Int(from), &Value::Int(to), &Value::Int(step @ 1..)) = (from, to, step) {
        let steps = usize::try_from(from.abs_diff(to) / step.unsigned_abs()).unwrap_or(usize::MAX);
        let step = if from > to { -step } else { step };
        let nth = |at| Value::Int(from.wrapping_add(step.wrapping_mul(at as i64)));
        return list(cx, (0..steps.saturating_add(1)).map(nth));
    }
    let (from, to) = (as_big(cx, from)?, as_big(cx, to)?);
    let step = as_big(cx, step).filter(|step| *step > BigInt::ZERO)?;
    let step = if from > to { -step } else { step };
    let count = usize::try_from((&to - &from) / &step + 1).unwrap_or(usize::MAX);
    cx.reserve(count.saturating_mul(from.bits().max(to.bits()) as usize / 3)).ok()?;
    list(cx, (0..count).map_while(|at| cx.round().map(|()| of_big(cx, &(&from + &step * at)))))
}

/// `format_int`.
pub fn format_int<'a>(cx: &Context<'a>, value: &Value<'a>, base: &Value<'a>) -> Option<Value<'a>> {
    let text = match (value, as_int(base)?) {
        (Value::Int(value), 10) => cx.arena().alloc_str(number::int_text(*value, &mut [0; 20])),
        (_, base @ (2 | 8 | 10 | 16)) => {
            cx.arena().alloc_str(&Float::of(cx, value)?.truncated().to_str_radix(base as u32))
        }
        _ => return None,
    };
    Some(Value::text(text))
}

/// `bits.negate`.
pub fn bits_negate<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    Some(of_big(cx, &!as_big(cx, value)?))
}

/// `bits.lsh`.
pub fn bits_lsh<'a>(cx: &Context<'a>, value: &Value<'a>, places: &Value<'a>) -> Option<Value<'a>> {
    let (value, places) = (as_big(cx, value)?, shift(cx, places)?);
    if places > u64::from(MAX_DIGITS) * 3 { cx.fail(TOO_LARGE) } else { Some(of_big(cx, &(value << places))) }
}

/// `bits.rsh`.
pub fn bits_rsh<'a>(cx: &Context<'a>, value: &Value<'a>, places: &Value<'a>) -> Option<Value<'a>> {
    Some(of_big(cx, &(as_big(cx, value)? >> shift(cx, places)?)))
}

/// Only the lowest 64 bits of a distance count.
fn shift(cx: &Context<'_>, places: &Value<'_>) -> Option<u64> {
    Some(as_big(cx, places)?.to_biguint()?.iter_u64_digits().next().unwrap_or(0))
}

/// `bits.and`.
pub fn bits_and<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    Some(of_big(cx, &(as_big(cx, a)? & as_big(cx, b)?)))
}

/// `bits.or`.
pub fn bits_or<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    Some(of_big(cx, &(as_big(cx, a)? | as_big(cx, b)?)))
}

/// `bits.xor`.
pub fn bits_xor<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    Some(of_big(cx, &(as_big(cx, a)? ^ as_big(cx, b)?)))
}
