//! Base 64, in both alphabets.

use crate::context::Context;
use crate::value::Value;

const STANDARD: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const URL: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

fn encoded<'a>(cx: &Context<'a>, text: &str, alphabet: &[u8; 64], padding: &str) -> Value<'a> {
    let mut out = String::new();
    for group in text.as_bytes().chunks(3) {
        let bits: usize = group.iter().zip([16, 8, 0]).map(|(byte, shift)| usize::from(*byte) << shift).sum();
        out.extend((0..=group.len()).map(|at| char::from(alphabet[bits >> (18 - 6 * at) & 63])));
        out.extend((group.len()..3).map(|_| padding));
    }
    Value::text(cx.arena().alloc_str(&out))
}

fn decoded(text: &str, alphabet: &[u8; 64]) -> Option<Vec<u8>> {
    let text = text.replace(['\r', '\n'], "");
    let digits = text.trim_end_matches('=');
    (text.len().is_multiple_of(4) && text.len() - digits.len() < 3).then_some(())?;
    let (mut out, mut bits): (Vec<u8>, usize) = (Vec::new(), 0);
    for (at, digit) in digits.bytes().enumerate() {
        bits = bits << 6 | memchr::memchr(digit, alphabet)?;
        out.extend((at % 4 > 0).then_some((bits >> (6 - 2 * (at % 4))) as u8));
    }
    Some(out)
}

pub(super) fn string<'a>(cx: &Context<'a>, bytes: &[u8]) -> Option<Value<'a>> {
    let text = str::from_utf8(bytes).ok().or_else(|| cx.fail("decoded bytes are not UTF-8"))?;
    cx.reserve(text.len()).ok()?;
    Some(Value::text(cx.arena().alloc_str(text)))
}

/// `base64.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, STANDARD, "="))
}

/// `base64.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(cx, &decoded(text.as_str()?, STANDARD)?)
}

/// `base64.is_valid`.
pub fn is_valid<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(text.as_str().and_then(|text| decoded(text, STANDARD)).is_some()))
}

/// `base64url.encode`.
pub fn url_encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, URL, "="))
}

/// `base64url.encode_no_pad`.
pub fn url_encode_no_pad<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(encoded(cx, text.as_str()?, URL, ""))
}

/// `base64url.decode`. Padding may be left out.
pub fn url_decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let text = text.as_str()?;
    let missing = if text.ends_with('=') { 0 } else { text.len().wrapping_neg() % 4 };
    string(cx, &decoded(&(text.to_owned() + &"=".repeat(missing)), URL)?)
}
