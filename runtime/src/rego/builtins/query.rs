//! The query of a URL.

use std::collections::BTreeMap;

use super::base64::string;
use super::hex::byte;
use super::{as_object, elements, json, list};
use crate::context::Context;
use crate::rego::collect;
use crate::rego::print::Output;
use crate::value::{Entry, Value};

fn escape(out: &mut Output<'_, '_>, text: &str) -> Option<()> {
    text.bytes().try_for_each(|byte| match byte {
        b' ' => out.push("+"),
        _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push_char(byte.into()),
        _ => out.push(&format!("%{byte:02X}")),
    })
}

fn unescaped(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut out) = (text.bytes(), Vec::new());
    while let Some(next) = rest.next() {
        out.push(match next {
            b'+' => b' ',
            b'%' => byte(rest.next()?, rest.next()?)?,
            _ => next,
        });
    }
    Some(out)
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
