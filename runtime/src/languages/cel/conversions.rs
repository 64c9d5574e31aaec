//! The conversions between the language's scalar types. Those of timestamps and durations are in `time`.

use super::arithmetic::{INT_OVERFLOW, UINT_OVERFLOW};
use super::{fault, go_float};
use crate::languages::context::Context;
use crate::values::{Fault, GoFloat, Test, Value};

/// A conversion to the type that the value has.
#[inline]
pub fn identity<'a, T>(_: &Context<'a>, value: T) -> Result<T, Fault<'a>> {
    Ok(value)
}

/// `dyn(value)`.
#[inline]
pub fn to_dyn<'a>(_: &Context<'a>, value: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    Ok(*value)
}

/// `type(value)`.
#[inline]
pub fn type_of<'a>(_: &Context<'a>, value: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    // For what a mutation builds, the API server gives the type of its type.
    let is_built = matches!(value, Value::Opaque(opaque) if opaque.is_built());
    Ok(Value::Type(if is_built { "type" } else { value.type_name() }))
}

/// `bool(string)`.
pub fn string_to_bool<'a>(_: &Context<'a>, text: &str) -> Test<'a> {
    match text {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "f" | "F" | "0" => Ok(false),
        _ => Err(fault!("type conversion error from 'string' to 'bool'")),
    }
}

/// `bytes(string)`.
#[inline]
pub fn string_to_bytes<'a>(_: &Context<'a>, text: &'a str) -> Result<&'a [u8], Fault<'a>> {
    Ok(text.as_bytes())
}

/// `double(int)`.
#[inline]
pub fn int_to_double<'a>(_: &Context<'a>, number: i64) -> Result<f64, Fault<'a>> {
    Ok(number as f64)
}

/// `double(uint)`.
#[inline]
pub fn uint_to_double<'a>(_: &Context<'a>, number: u64) -> Result<f64, Fault<'a>> {
    Ok(number as f64)
}

/// `double(string)`.
pub fn string_to_double<'a>(_: &Context<'a>, text: &str) -> Result<f64, Fault<'a>> {
    go_float::parse(text).ok_or(fault!("type conversion error from 'string' to 'double'"))
}

/// `int(double)`. The API server refuses even -2⁶³, which would fit.
#[inline]
pub fn double_to_int<'a>(_: &Context<'a>, number: f64) -> Result<i64, Fault<'a>> {
    if number.abs() < i64::MAX as f64 { Ok(number as i64) } else { Err(INT_OVERFLOW) }
}

/// `int(uint)`.
#[inline]
pub fn uint_to_int<'a>(_: &Context<'a>, number: u64) -> Result<i64, Fault<'a>> {
    i64::try_from(number).or(Err(INT_OVERFLOW))
}

/// `int(string)`.
#[inline]
pub fn string_to_int<'a>(_: &Context<'a>, text: &str) -> Result<i64, Fault<'a>> {
    text.parse().or(Err(fault!("type conversion error from 'string' to 'int'")))
}

/// `uint(double)`.
#[inline]
pub fn double_to_uint<'a>(_: &Context<'a>, number: f64) -> Result<u64, Fault<'a>> {
    if (0.0..u64::MAX as f64).contains(&number) { Ok(number as u64) } else { Err(UINT_OVERFLOW) }
}

/// `uint(int)`.
#[inline]
pub fn int_to_uint<'a>(_: &Context<'a>, number: i64) -> Result<u64, Fault<'a>> {
    u64::try_from(number).or(Err(UINT_OVERFLOW))
}

/// `uint(string)`. Unlike `int`, it takes no plus sign.
pub fn string_to_uint<'a>(_: &Context<'a>, text: &str) -> Result<u64, Fault<'a>> {
    match text.parse() {
        Ok(number) if !text.starts_with('+') => Ok(number),
        _ => Err(fault!("type conversion error from 'string' to 'uint'")),
    }
}

/// `string(bool)`.
#[inline]
pub fn bool_to_string<'a>(_: &Context<'a>, truth: bool) -> Result<&'a str, Fault<'a>> {
    Ok(if truth { "true" } else { "false" })
}

/// `string(bytes)`.
pub fn bytes_to_string<'a>(_: &Context<'a>, bytes: &'a [u8]) -> Result<&'a str, Fault<'a>> {
    str::from_utf8(bytes).or(Err(fault!("invalid UTF-8 in bytes, cannot convert to string")))
}

/// `string(double)`.
pub fn double_to_string<'a>(cx: &Context<'a>, number: f64) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{}", GoFloat(number))))
}

/// `string(int)`.
pub fn int_to_string<'a>(cx: &Context<'a>, number: i64) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{number}")))
}

/// `string(uint)`.
pub fn uint_to_string<'a>(cx: &Context<'a>, number: u64) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{number}")))
}
