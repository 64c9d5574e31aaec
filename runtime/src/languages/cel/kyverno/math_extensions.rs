//! cel-go's `math` functions.

use std::cmp::Ordering;

use crate::languages::cel::arithmetic::is_number;
use crate::languages::cel::fault;
use crate::languages::context::Context;
use crate::values::{Fault, Test, Value, compare_numbers};

type Number<'a> = Result<Value<'a>, Fault<'a>>;

/// `math.least(number)` and `math.least(list)`.
pub fn least<'a>(cx: &Context<'a>, numbers: &Value<'a>) -> Number<'a> {
    extreme(cx, "math.@min", &[numbers], Ordering::Less)
}

/// `math.least(a, b)`.
pub fn lesser<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Number<'a> {
    extreme(cx, "math.@min", &[a, b], Ordering::Less)
}

/// `math.greatest(number)` and `math.greatest(list)`.
pub fn greatest<'a>(cx: &Context<'a>, numbers: &Value<'a>) -> Number<'a> {
    extreme(cx, "math.@max", &[numbers], Ordering::Greater)
}

/// `math.greatest(a, b)`.
pub fn greater<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Number<'a> {
    extreme(cx, "math.@max", &[a, b], Ordering::Greater)
}

/// Of equal numbers the first wins, and keeps its type.
fn extreme<'a>(cx: &Context<'a>, name: &'static str, args: &[&Value<'a>], wanted: Ordering) -> Number<'a> {
    let better = |best: Value<'a>, next: &Value<'a>| match compare_numbers(next, &best) {
        Some(order) => Ok(if order == wanted { *next } else { best }),
        None if is_number(next) => Err(cx.fault(format_args!("NaN values cannot be ordered: {name}"))),
        None => Err(cx.fault(format_args!("no such overload: {name}"))),
    };
    match *args {
        [Value::List([])] => Err(cx.fault(format_args!("{name}(list) argument must not be empty"))),
        [Value::List([first, rest @ ..])] if is_number(first) => rest.iter().try_fold(*first, better),
        [only] if is_number(only) => Ok(*only),
        [first, second] if is_number(first) && is_number(second) => better(*first, second),
        _ => Err(cx.mismatch(name, args)),
    }
}

/// `math.ceil(number)`.
pub fn ceil<'a>(_: &Context<'a>, number: f64) -> Result<f64, Fault<'a>> {
    Ok(number.ceil())
}

/// `math.floor(number)`.
pub fn floor<'a>(_: &Context<'a>, number: f64) -> Result<f64, Fault<'a>> {
    Ok(number.floor())
}

/// `math.round(number)`. A half goes away from zero.
pub fn round<'a>(_: &Context<'a>, number: f64) -> Result<f64, Fault<'a>> {
    Ok(number.round())
}

/// `math.trunc(number)`.
pub fn trunc<'a>(_: &Context<'a>, number: f64) -> Result<f64, Fault<'a>> {
    Ok(number.trunc())
}

/// `math.isInf(number)`.
pub fn is_infinite<'a>(_: &Context<'a>, number: f64) -> Test<'a> {
    Ok(number.is_infinite())
}

/// `math.isNaN(number)`.
pub fn is_nan<'a>(_: &Context<'a>, number: f64) -> Test<'a> {
    Ok(number.is_nan())
}

/// `math.isFinite(number)`.
pub fn is_finite<'a>(_: &Context<'a>, number: f64) -> Test<'a> {
    Ok(number.is_finite())
}

/// `math.abs(number)`.
pub fn abs<'a>(cx: &Context<'a>, number: &Value<'a>) -> Number<'a> {
    match *number {
        Value::Int(number) => number.checked_abs().map(Value::Int).ok_or(fault!("integer overflow")),
        Value::Uint(_) => Ok(*number),
        Value::Double(number) => Ok(Value::Double(number.abs())),
        _ => Err(cx.mismatch("math.abs", &[number])),
    }
}

/// `math.sign(number)`.
pub fn sign<'a>(cx: &Context<'a>, number: &Value<'a>) -> Number<'a> {
    match *number {
        Value::Int(number) => Ok(Value::Int(number.signum())),
        Value::Uint(number) => Ok(Value::Uint(number.min(1))),
        Value::Double(number) => Ok(Value::Double(if number == 0.0 { 0.0 } else { number.signum() })),
        _ => Err(cx.mismatch("math.sign", &[number])),
    }
}

/// `math.sqrt(number)`.
pub fn sqrt<'a>(cx: &Context<'a>, number: &Value<'a>) -> Result<f64, Fault<'a>> {
    match *number {
        Value::Int(number) => Ok((number as f64).sqrt()),
        Value::Uint(number) => Ok((number as f64).sqrt()),
        Value::Double(number) => Ok(number.sqrt()),
        _ => Err(cx.mismatch("math.sqrt", &[number])),
    }
}

/// `math.bitAnd(a, b)`.
pub fn bit_and<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Number<'a> {
    bitwise(a, b, |a, b| a & b).ok_or_else(|| cx.mismatch("math.bitAnd", &[a, b]))
}

/// `math.bitOr(a, b)`.
pub fn bit_or<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Number<'a> {
    bitwise(a, b, |a, b| a | b).ok_or_else(|| cx.mismatch("math.bitOr", &[a, b]))
}

/// `math.bitXor(a, b)`.
pub fn bit_xor<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Number<'a> {
    bitwise(a, b, |a, b| a ^ b).ok_or_else(|| cx.mismatch("math.bitXor", &[a, b]))
}

/// `math.bitNot(number)`.
pub fn bit_not<'a>(cx: &Context<'a>, number: &Value<'a>) -> Number<'a> {
    bitwise(number, number, |bits, _| !bits).ok_or_else(|| cx.mismatch("math.bitNot", &[number]))
}

/// `math.bitShiftLeft(number, offset)`.
pub fn shift_left<'a>(cx: &Context<'a>, number: &Value<'a>, offset: &Value<'a>) -> Number<'a> {
    shift(cx, "math.bitShiftLeft", [number, offset], u64::unbounded_shl)
}

/// `math.bitShiftRight(number, offset)`. It does not extend an `int`'s sign.
pub fn shift_right<'a>(cx: &Context<'a>, number: &Value<'a>, offset: &Value<'a>) -> Number<'a> {
    shift(cx, "math.bitShiftRight", [number, offset], u64::unbounded_shr)
}

fn shift<'a>(cx: &Context<'a>, name: &'static str, args: [&Value<'a>; 2], by: fn(u64, u32) -> u64) -> Number<'a> {
    let shifted = match args {
        [Value::Int(_) | Value::Uint(_), Value::Int(offset @ ..0)] => {
            return Err(cx.fault(format_args!("{name}() negative offset: {offset}")));
        }
        [number, &Value::Int(offset)] => bitwise(number, number, |bits, _| by(bits, offset.try_into().unwrap_or(64))),
        _ => None,
    };
    shifted.ok_or_else(|| cx.mismatch(name, &args))
}

/// `None` unless both are `int` or both are `uint`.
fn bitwise<'a>(a: &Value<'_>, b: &Value<'_>, combine: impl Fn(u64, u64) -> u64) -> Option<Value<'a>> {
    match (*a, *b) {
        (Value::Int(a), Value::Int(b)) => Some(Value::Int(combine(a.cast_unsigned(), b.cast_unsigned()).cast_signed())),
        (Value::Uint(a), Value::Uint(b)) => Some(Value::Uint(combine(a, b))),
        _ => None,
    }
}
