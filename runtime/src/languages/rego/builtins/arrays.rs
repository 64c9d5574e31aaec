//! Functions of arrays.

use super::{as_array, list};
use crate::languages::context::Context;
use crate::languages::rego::number::as_int;
use crate::values::Value;

/// `array.concat`.
pub fn concat<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    list(cx, as_array(a)?.iter().chain(as_array(b)?).copied())
}

/// `array.flatten`, by one level.
pub fn flatten<'a>(cx: &Context<'a>, items: &Value<'a>) -> Option<Value<'a>> {
    list(cx, as_array(items)?.iter().flat_map(|item| as_array(item).unwrap_or(std::slice::from_ref(item))).copied())
}

/// `array.reverse`.
pub fn reverse<'a>(cx: &Context<'a>, items: &Value<'a>) -> Option<Value<'a>> {
    list(cx, as_array(items)?.iter().rev().copied())
}

/// `array.slice`.
pub fn slice<'a>(_: &Context<'a>, items: &Value<'a>, start: &Value<'a>, stop: &Value<'a>) -> Option<Value<'a>> {
    let items = as_array(items)?;
    let stop = as_int(stop)?.clamp(0, items.len() as i64);
    items.get(as_int(start)?.clamp(0, stop) as usize..stop as usize).map(Value::List)
}
