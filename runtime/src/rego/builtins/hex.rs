//! Bytes as pairs of hexadecimal digits, alone and in the query of a URL.

use super::base64::string;
use crate::context::Context;
use crate::value::Value;

fn byte(high: u8, low: u8) -> Option<u8> {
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

/// `urlquery.encode`.
pub fn query_encode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let escaped = |byte: u8| -> String {
        match byte {
            b' ' => "+".into(),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => char::from(byte).into(),
            _ => format!("%{byte:02X}"),
        }
    };
    string(cx, text.as_str()?.bytes().map(escaped).collect::<String>().as_bytes())
}

/// `urlquery.decode`.
pub fn query_decode<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let (mut rest, mut out): (std::str::Bytes<'_>, Vec<u8>) = (text.as_str()?.bytes(), Vec::new());
    while let Some(next) = rest.next() {
        out.push(match next {
            b'+' => b' ',
            b'%' => byte(rest.next()?, rest.next()?)?,
            _ => next,
        });
    }
    string(cx, &out)
}
