//! Optional values. `or`, `orValue` and the optional selectors are compiled in place.

use bumpalo::collections::Vec;

use super::{fault, time};
use crate::languages::context::Context;
use crate::values::{Fault, GoValue, Test, Value};

type Optional<'a> = Option<&'a Value<'a>>;

/// `optional.of(value)`.
#[inline]
pub fn of<'a>(cx: &Context<'a>, value: &Value<'a>) -> Result<Optional<'a>, Fault<'a>> {
    Ok(Some(cx.keep(*value)))
}

/// `optional.ofNonZeroValue(value)`.
pub fn of_non_zero_value<'a>(cx: &Context<'a>, value: &Value<'a>) -> Result<Optional<'a>, Fault<'a>> {
    let zero = match *value {
        Value::Null | Value::Bool(false) | Value::Int(0) | Value::Uint(0) | Value::Duration(0) => true,
        Value::Double(number) => number == 0.0,
        Value::Timestamp(time) => time.seconds == time::FIRST_SECOND && time.nanos == 0,
        #[cfg(feature = "mutation")]
        Value::Opaque(super::Opaque::Object(object)) => !object.is_json_patch() && object.fields.is_empty(),
        _ => value.size() == Some(0),
    };
    Ok((!zero).then(|| cx.keep(*value)))
}

/// `optional.none()`.
#[inline]
pub fn none<'a>(_: &Context<'a>) -> Result<Optional<'a>, Fault<'a>> {
    Ok(None)
}

/// `optional.value()`.
#[inline]
pub fn value<'a>(_: &Context<'a>, optional: Optional<'a>) -> Result<Value<'a>, Fault<'a>> {
    optional.copied().ok_or(fault!("optional.none() dereference"))
}

/// `optional.hasValue()`.
#[inline]
pub fn has_value<'a>(_: &Context<'a>, optional: Optional<'a>) -> Test<'a> {
    Ok(optional.is_some())
}

/// `list.first()`.
#[inline]
pub fn first<'a>(_: &Context<'a>, items: &'a [Value<'a>]) -> Result<Optional<'a>, Fault<'a>> {
    Ok(items.first())
}

/// `list.last()`.
#[inline]
pub fn last<'a>(_: &Context<'a>, items: &'a [Value<'a>]) -> Result<Optional<'a>, Fault<'a>> {
    Ok(items.last())
}

/// `optional.unwrap(list)` and `list.unwrapOpt()`.
pub fn unwrap<'a>(cx: &Context<'a>, items: &'a [Value<'a>]) -> Result<&'a [Value<'a>], Fault<'a>> {
    cx.reserve(size_of_val(items))?;
    let mut present = Vec::with_capacity_in(items.len(), cx.arena());
    for item in items {
        let Value::Optional(optional) = item else {
            return Err(cx.fault(format_args!("value {} is not optional", GoValue(item))));
        };
        present.extend(optional.copied());
    }
    Ok(present.into_bump_slice())
}
