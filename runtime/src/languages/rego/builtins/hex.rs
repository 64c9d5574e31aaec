//! Bytes as pairs of hexadecimal digits.

use super::base64::string;
use crate::languages::context::Context;
use crate::languages::rego::print::Output;
use crate::values::Value;

pub(super) fn digits<'a>(cx: &Context<'a>, bytes: &[u8]) -> Option<Value<'a>> {
    let mut out = Output::new(cx, 2 * bytes.len())?;
    out.push(&hex::encode(bytes))?;
    out.finish()
}

/// `hex.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    digits(cx, text.as_str()?.as_bytes())
}

/// `hex.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(cx, &hex::decode(text.as_str()?).ok()?)
}
