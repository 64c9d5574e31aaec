//! JSON text, as Go's `encoding/json` reads and writes it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bumpalo::collections::String;

use crate::decoding::decode_within;
use crate::languages::cel::fault;
use crate::languages::context::{Context, Halt};
use crate::values::timestamp::Rfc3339;
use crate::values::{Fault, GoFloat, GoJson, Opaque, Value, go_json_float};

const MAX_DEPTH: usize = 256;

/// The depth one level down, if the evaluation may go there.
fn deeper<'a>(cx: &Context<'a>, depth: usize) -> Result<usize, Fault<'a>> {
    cx.go_on()?;
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(fault!("celadmit cannot follow JSON that nests this deeply")) }
}

/// The text of an argument that Kyverno declares as `dyn`.
pub(super) fn as_text<'a>(cx: &Context<'a>, value: &Value<'a>) -> Result<&'a str, Fault<'a>> {
    value
        .as_str()
        .ok_or_else(|| cx.fault(format_args!("type conversion error from '{}' to 'string'", value.type_name())))
}

/// `json.unmarshal(text)`. Every number is a double.
pub fn unmarshal<'a>(cx: &Context<'a>, text: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    match decode_within(as_text(cx, text)?.as_bytes(), cx.scratch) {
        Ok(value) => with_doubles(cx, &value, 0),
        Err(error) if error.is_out_of_memory() => Err(cx.stop(Halt::Memory)),
        Err(error) => Err(cx.fault(format_args!("{error}"))),
    }
}

fn with_doubles<'a>(cx: &Context<'a>, value: &Value<'a>, depth: usize) -> Result<Value<'a>, Fault<'a>> {
    let depth = deeper(cx, depth)?;
    cx.reserve(size_of_val(value.items()) + size_of_val(value.entries()))?;
    Ok(match *value {
        Value::Int(whole) => Value::Double(whole as f64),
        Value::List(items) => {
            let copy = cx.arena().alloc_slice_copy(items);
            for item in copy.iter_mut() {
                *item = with_doubles(cx, item, depth)?;
            }
            Value::List(copy)
        }
        Value::Map(map) => {
            Value::Map(cx.arena().alloc(map.replacing_values(cx.arena(), |_, item| with_doubles(cx, item, depth))?))
        }
        other => other,
    })
}

/// `json.marshal(value)`, with keys in order.
pub fn marshal<'a>(cx: &Context<'a>, value: &Value<'a>) -> Result<&'a str, Fault<'a>> {
    // Kyverno hands Go the protobuf constant that stands for null, which is a number.
    if value.is_null() {
        return Ok("0");
    }
    let mut writer = Writer { cx, out: String::new_in(cx.arena()) };
    writer.value(value, 0)?;
    Ok(writer.out.into_bump_str())
}

struct Writer<'c, 'a> {
    cx: &'c Context<'a>,
    out: String<'a>,
}

impl<'a> Writer<'_, 'a> {
    fn push(&mut self, text: &str) -> Result<(), Fault<'a>> {
        if text.len() > self.out.capacity() - self.out.len() {
            self.cx.reserve(2 * self.out.capacity() + text.len())?;
        }
        self.out.push_str(text);
        Ok(())
    }

    fn quote(&mut self, text: &str) -> Result<(), Fault<'a>> {
        // The longest escape has six bytes.
        let escaped = text.bytes().filter(|byte| !byte.is_ascii_alphanumeric()).count();
        self.cx.reserve(text.len() + 5 * escaped)?;
        self.push(&format!("\"{}\"", GoJson(text)))
    }

    fn value(&mut self, value: &Value<'a>, depth: usize) -> Result<(), Fault<'a>> {
        let (cx, depth) = (self.cx, deeper(self.cx, depth)?);
        match *value {
            Value::Null => self.push("null"),
            Value::Bool(truth) => self.push(&truth.to_string()),
            Value::Int(number) | Value::Duration(number) => self.push(&number.to_string()),
            Value::Uint(number) => self.push(&number.to_string()),
            Value::Double(number) if number.is_finite() => self.push(&go_json_float(number)),
            Value::Double(number) => Err(cx.fault(format_args!("json: unsupported value: {}", GoFloat(number)))),
            Value::Str(text, _) => self.quote(text),
            Value::Bytes(bytes) => {
                cx.reserve(2 * bytes.len())?;
                self.quote(&STANDARD.encode(bytes))
            }
            Value::Timestamp(time) => self.quote(&Rfc3339(time).to_string()),
            Value::Opaque(Opaque::Image(image)) => self.quote(image.text),
            Value::Optional(inner) => self.value(inner.unwrap_or(&Value::Null), depth),
            Value::List(items) => {
                self.push("[")?;
                for (at, item) in items.iter().enumerate() {
                    self.push(if at == 0 { "" } else { "," })?;
                    self.value(item, depth)?;
                }
                self.push("]")
            }
            Value::Map(map) => {
                let named = map.entries().iter().map(|(key, item)| Ok((as_text(cx, key)?, item)));
                let mut named = named.collect::<Result<Vec<_>, Fault<'a>>>()?;
                named.sort_unstable_by_key(|entry| entry.0);
                self.push("{")?;
                for (at, (name, item)) in named.into_iter().enumerate() {
                    self.push(if at == 0 { "" } else { "," })?;
                    self.quote(name)?;
                    self.push(":")?;
                    self.value(item, depth)?;
                }
                self.push("}")
            }
            _ => Err(cx.fault(format_args!("celadmit cannot write a value of type {} as JSON", value.type_name()))),
        }
    }
}
