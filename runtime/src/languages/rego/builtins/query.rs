//! The query of a URL.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::base64::string;
use super::{as_object, elements, json, list};
use crate::languages::context::Context;
use crate::languages::rego::collect;
use crate::languages::rego::print::Output;
use crate::values::{Entry, Value};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn escape(out: &mut Output<'_, '_>, text: &str) -> Option<()> {
    utf8_percent_encode(text, ESCAPED).try_for_each(|piece| out.push(if piece == "%20" { "+" } else { piece }))
}

/// Go refuses a `%` that starts no escape.
fn unescaped(text: &str) -> Option<Vec<u8>> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.split('%').skip(1).all(is_escape).then(|| percent_decode_str(&text.replace('+', " ")).collect())
}

/// `urlquery.encode`.
pub fn encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let mut out = Output::new(cx, text.as_str()?.len())?;
    escape(&mut out, text.as_str()?)?;
    out.finish()
}

/// `urlquery.decode`.
pub fn decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    string(cx, &unescaped(text.as_str()?)?)
}

/// `urlquery.encode_object`.
pub fn encode_object<'a>(cx: &Context<'a>, object: &Value<'a>) -> Option<Value<'a>> {
    let (mut out, mut separator) = (Output::new(cx, 64)?, "");
    for (name, values) in json::by_name(cx, as_object(object)?, 0)? {
        for value in elements(values).unwrap_or(std::slice::from_ref(values)) {
            cx.round()?;
            out.push(std::mem::replace(&mut separator, "&"))?;
            escape(&mut out, name)?;
            out.push("=")?;
            escape(&mut out, value.as_str()?)?;
        }
    }
    out.finish()
}

/// `urlquery.decode_object`.
pub fn decode_object<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let text = text.as_str().filter(|text| !text.contains(';'))?;
    // Go refuses a query of more parts.
    (text.split('&').count() <= 10_000).then_some(())?;
    let mut named: BTreeMap<Vec<u8>, Vec<Vec<u8>>> = BTreeMap::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        named.entry(unescaped(name)?).or_default().push(unescaped(value)?);
    }
    let entry = |(name, values): (Vec<u8>, Vec<Vec<u8>>)| {
        let values: Vec<_> = values.iter().map(|value| string(cx, value)).collect::<Option<_>>()?;
        Some((string(cx, &name)?, list(cx, values.into_iter())?))
    };
    Some(collect::object(cx, &named.into_iter().map(entry).collect::<Option<Vec<Entry<'a>>>>()?))
}
