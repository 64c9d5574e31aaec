//! Bytes as pairs of hexadecimal digits.

use std::fmt::Write;

use super::base64::string;
use crate::context::Context;
use crate::rego::print::Output;
use crate::value::Value;

pub(super) fn byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

pub(super) fn digits<'a>(cx: &Context<'a>, bytes: &[u8]) -> Option<Value<'a>> {
    let mut out = Output::new(cx, 2 * bytes.len())?;
    bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")).ok()?;
    out.finish()
}

/// `hex.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    digits(cx, text.as_str()?.as_bytes())
}

/// `hex.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(
        cx,
        &text
            .as_str()?
            .as_bytes()
            .chunks(2)
            .map(|pair| byte(*pair.first()?, *pair.get(1)?))
            .collect::<Option<Vec<u8>>>()?,
    )
}
