//! Base 64, in both alphabets.

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};

use crate::languages::context::Context;
use crate::values::Value;

/// Go takes any bits after the last whole byte.
const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
static STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, LENIENT);
static URL: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, LENIENT);
static URL_NO_PAD: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, LENIENT.with_encode_padding(false));

fn encoded<'a>(cx: &Context<'a>, text: &str, engine: &GeneralPurpose) -> Value<'a> {
    Value::text(cx.arena().alloc_str(&engine.encode(text)))
}

/// Go passes over line ends.
fn decoded(text: &str, engine: &GeneralPurpose) -> Option<Vec<u8>> {
    engine.decode(text.replace(['\r', '\n'], "")).ok()
}

pub(super) fn string<'a>(cx: &Context<'a>, bytes: &[u8]) -> Option<Value<'a>> {
    let text = str::from_utf8(bytes).ok().or_else(|| cx.fail("decoded bytes are not UTF-8"))?;
    cx.reserve(text.len()).ok()?;
    Some(Value::text(cx.arena().alloc_str(text)))
}

/// `base64.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, &STANDARD))
}

/// `base64.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(cx, &decoded(text.as_str()?, &STANDARD)?)
}

/// `base64.is_valid`.
pub fn is_valid<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(text.as_str().and_then(|text| decoded(text, &STANDARD)).is_some()))
}

/// `base64url.encode`.
pub fn url_encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, &URL))
}

/// `base64url.encode_no_pad`.
pub fn url_encode_no_pad<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, &URL_NO_PAD))
}

/// `base64url.decode`. Padding may be left out.
pub fn url_decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let text = text.as_str()?;
    let missing = if text.ends_with('=') { 0 } else { text.len().wrapping_neg() % 4 };
    string(cx, &decoded(&(text.to_owned() + &"=".repeat(missing)), &URL)?)
}
