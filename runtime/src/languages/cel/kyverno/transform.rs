//! A map made of two lists of objects.

use crate::languages::cel::fault;
use crate::languages::context::Context;
use crate::values::{Entry, Fault, Map, Value};

/// Kyverno panics at an element that is no map, so no operator absorbs that.
fn object<'a>(cx: &Context<'a>, element: &Value<'a>) -> Result<&'a Map<'a>, Fault<'a>> {
    let Value::Map(map) = element else {
        let found = if element.is_null() { "nil" } else { element.native_type() };
        cx.abort(format_args!("interface conversion: interface {{}} is {found}, not map[ref.Val]ref.Val"));
        return Err(Fault::NO_SUCH_OVERLOAD);
    };
    match map.entries().iter().find(|(key, _)| key.as_str().is_none()) {
        Some((key, _)) => Err(cx.fault(format_args!("failed to convert key to a string, {}", key.type_name()))),
        None => Ok(map),
    }
}

/// `listObjToMap(keys, values, keyName, valueName)`. A missing value is null, and of two with one key the later wins.
pub fn list_to_map<'a>(
    cx: &Context<'a>,
    keys: &'a [Value<'a>],
    values: &'a [Value<'a>],
    key_name: &str,
    value_name: &str,
) -> Result<&'a Map<'a>, Fault<'a>> {
    if keys.len() != values.len() {
        let (first, second) = (keys.len(), values.len());
        return Err(
            cx.fault(format_args!("listObjToMap must take lists of equal length. list1: {first}, list2: {second}"))
        );
    }
    cx.reserve(2 * keys.len() * size_of::<Entry<'a>>())?;
    let mut entries = Vec::with_capacity(keys.len());
    for (key, value) in keys.iter().zip(values) {
        let Some(key @ Value::Str(..)) = object(cx, key)?.get_str(key_name) else {
            return Err(fault!("the passed key name cannot be handled as a string in the key object list"));
        };
        let value = object(cx, value)
            .or(Err(fault!("object cannot be handled as a map string to any in the value object list")))?;
        entries.push((*key, value.get_str(value_name).copied().unwrap_or(Value::Null)));
    }
    Ok(Map::build(cx.arena(), &entries))
}
