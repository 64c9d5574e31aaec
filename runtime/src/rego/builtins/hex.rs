//! Bytes as pairs of hexadecimal digits.

use super::base64::string;
use crate::context::Context;
use crate::value::Value;

pub(super) fn byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// `hex.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(cx, &text.as_str()?.bytes().flat_map(|byte: u8| format!("{byte:02x}").into_bytes()).collect::<Vec<u8>>())
}

/// `hex.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(
        cx,
        &text
            .as_str()?
            .as_bytes()
            .chunks(2)
            .map(|pair: &[u8]| byte(*pair.first()?, *pair.get(1)?))
            .collect::<Option<Vec<u8>>>()?,
    )
}
