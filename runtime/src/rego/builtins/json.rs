//! JSON text. Numbers keep their spelling both ways.

use std::collections::BTreeMap;

use super::{deeper, elements};
use crate::context::Context;
use crate::decode::decode_json;
use crate::rego::collect::{self, Values};
use crate::rego::number;
use crate::rego::print::Output;
use crate::value::Value;

/// `json.marshal`.
pub fn marshal<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    text(cx, value, 0)
}

fn text<'a>(cx: &Context<'a>, value: &Value<'a>, depth: usize) -> Option<Value<'a>> {
    let mut out: Output<'_, 'a> = Output::new(cx, 64)?;
    write(&mut out, value, depth)?;
    out.finish()
}

fn write<'a>(out: &mut Output<'_, 'a>, value: &Value<'a>, depth: usize) -> Option<()> {
    let depth: usize = deeper(out.cx, depth)?;
    match value {
        Value::Str(text, _) => quote(out, text),
        Value::List(_) | Value::Set(_) => {
            out.push("[")?;
            for (at, item) in elements(value)?.iter().enumerate() {
                out.repeat(",", at.min(1))?;
                write(out, item, depth)?;
            }
            out.push("]")
        }
        Value::Map(map) => {
            let mut named: BTreeMap<&str, &Value<'a>> = BTreeMap::new();
            for (key, item) in map.entries() {
                named.insert(key.as_str().or_else(|| text(out.cx, key, depth)?.as_str())?, item);
            }
            out.push("{")?;
            for (at, (name, item)) in named.into_iter().enumerate() {
                out.repeat(",", at.min(1))?;
                quote(out, name)?;
                out.push(":")?;
                write(out, item, depth)?;
            }
            out.push("}")
        }
        _ => out.plain(value),
    }
}

fn quote(out: &mut Output<'_, '_>, text: &str) -> Option<()> {
    out.push("\"")?;
    for c in text.chars() {
        match c {
            _ if let Some(at) = "\"\\\x08\x0c\n\r\t".find(c) => out.push("\\").and(out.push("\"\\bfnrt".get(at..=at)?)),
            ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => out.push(&format!("\\u{:04x}", u32::from(c))),
            _ => out.push_char(c),
        }?;
    }
    out.push("\"")
}

/// `json.is_valid`.
pub fn is_valid<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(unmarshal(cx, text).is_some()))
}

/// `json.unmarshal`.
pub fn unmarshal<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let mut rest: &'a str = text.as_str()?;
    read(cx, &mut rest, 0).filter(|_: &Value<'a>| rest.trim_start_matches(SPACE).is_empty())
}

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

fn eat(rest: &mut &str, c: char) -> bool {
    *rest = rest.trim_start_matches(SPACE);
    rest.strip_prefix(c).map(|after: &str| *rest = after).is_some()
}

fn read<'a>(cx: &Context<'a>, rest: &mut &'a str, depth: usize) -> Option<Value<'a>> {
    let depth: usize = deeper(cx, depth)?;
    let close: char = if eat(rest, '[') {
        ']'
    } else if eat(rest, '{') {
        '}'
    } else {
        return scalar(cx, rest);
    };
    let (mut items, mut entries): (Values<'a>, Vec<(Value<'a>, Value<'a>)>) = (Values::new(cx), Vec::new());
    let mut is_first: bool = true;
    while !eat(rest, close) {
        (std::mem::take(&mut is_first) || eat(rest, ',')).then_some(())?;
        let item: Value<'a> = read(cx, rest, depth)?;
        if close == ']' {
            items.push(&item);
        } else {
            (item.as_str().is_some() && eat(rest, ':')).then_some(())?;
            entries.push((item, read(cx, rest, depth)?));
        }
    }
    Some(if close == ']' { items.array() } else { collect::object(cx, &entries) })
}

fn scalar<'a>(cx: &Context<'a>, rest: &mut &'a str) -> Option<Value<'a>> {
    let mut is_escaped: bool = false;
    let ends = |c: char| -> bool {
        let was_escaped: bool = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == '"' && !was_escaped
    };
    let length: usize = match rest.strip_prefix('"') {
        Some(inside) => inside.find(ends)? + 2,
        None => rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(rest.len()),
    };
    let token: &'a str;
    (token, *rest) = rest.split_at_checked(length)?;
    match decode_json(token.as_bytes(), cx.arena()) {
        Ok(Value::Double(_)) => number::literal(cx, token),
        Err(_) if token.contains(|c: char| c.is_ascii_digit()) && token.parse().is_ok_and(f64::is_infinite) => {
            cx.fail(number::TOO_LARGE)
        }
        decoded => decoded.ok(),
    }
}
