//! What the core language asks of strings, lists and maps: their size and what they hold.

use super::{fault, search, unsupported};
use crate::languages::context::Context;
use crate::values::{Fault, Test, Value, same};

/// `item in container`.
#[inline(never)]
pub fn is_in<'a>(cx: &Context<'a>, item: &Value<'a>, container: &Value<'a>) -> Test<'a> {
    match (item, container) {
        (_, Value::List(_)) if let Some(typed) = cx.typed.get() => typed.contains(cx, container, item),
        (Value::Str(text, _), Value::List(items)) => {
            Ok(items.iter().any(|other| other.as_str().is_some_and(|other| same(other, text))))
        }
        (_, Value::List(items)) => Ok(items.iter().any(|other| matches!(item.equals(other), Ok(true)))),
        (_, Value::Map(map)) => match map.get(item) {
            Some(Value::Error(fault)) => Err(*fault),
            member => Ok(member.is_some()),
        },
        _ => Err(Fault::NO_SUCH_OVERLOAD),
    }
}

/// `size(value)`.
#[inline]
pub fn size<'a>(_: &Context<'a>, value: &Value<'a>) -> Result<i64, Fault<'a>> {
    value.size().map(|size| size as i64).ok_or_else(|| unsupported(value, false, fault!("no such overload: size")))
}

/// `text.contains(part)`.
#[inline(never)]
pub fn contains<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Test<'a> {
    texts(text, part).map(|(text, part)| search::find(text, part).is_some())
}

/// `text.startsWith(prefix)`.
#[inline]
pub fn starts_with<'a>(_: &Context<'a>, text: &Value<'a>, prefix: &Value<'a>) -> Test<'a> {
    texts(text, prefix).map(|(text, prefix)| text.starts_with(prefix))
}

/// `text.endsWith(suffix)`.
#[inline]
pub fn ends_with<'a>(_: &Context<'a>, text: &Value<'a>, suffix: &Value<'a>) -> Test<'a> {
    texts(text, suffix).map(|(text, suffix)| text.ends_with(suffix))
}

/// The API server calls these three without a type guard, so their error names no function.
#[inline]
fn texts<'a>(a: &Value<'a>, b: &Value<'a>) -> Result<(&'a str, &'a str), Fault<'a>> {
    a.as_str().zip(b.as_str()).ok_or(Fault::NO_SUCH_OVERLOAD)
}
