//! YAML text. Kyverno reads it by way of JSON, so every number is a double.

use crate::languages::cel::fault;
use crate::languages::context::Context;
use crate::languages::yaml::scalar::Scalar;
use crate::languages::yaml::{Unread, read};
use crate::values::{Fault, Value};

/// `yaml.parse(text)`: its first document.
pub fn parse<'a>(cx: &Context<'a>, text: &str) -> Result<Value<'a>, Fault<'a>> {
    read(cx, text, to_double).map_err(|unread| match unread {
        Unread::Invalid => fault!("error converting YAML to JSON: the text is no YAML, or holds what JSON cannot"),
        Unread::Unsupported(why) => cx.fault(format_args!("{why}")),
    })
}

fn to_double<'a>(_: &Context<'a>, scalar: Scalar<'a>) -> Option<Value<'a>> {
    match scalar {
        Scalar::Integer(whole) => Some(Value::Double(whole as f64)),
        Scalar::Float(float) if float.is_finite() => Some(Value::Double(float)),
        _ => None,
    }
}
