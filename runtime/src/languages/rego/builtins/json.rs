//! JSON text. Numbers keep their spelling both ways.

use std::collections::BTreeMap;

use super::{as_object, deeper};
use crate::decoding::decode_json;
use crate::languages::context::Context;
use crate::languages::rego::collect::{self, Values};
use crate::languages::rego::number;
use crate::languages::rego::print::Output;
use crate::values::{Entry, Value};

/// What starts each line, and what indents it by one level. Without them there is one line.
type Layout<'t> = Option<(&'t str, &'t str)>;

/// `json.marshal`.
pub fn marshal<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    text(cx, value, None, 0)
}

/// `json.marshal_with_options`. A prefix or an indent implies `pretty`.
pub fn marshal_with_options<'a>(cx: &Context<'a>, value: &Value<'a>, options: &Value<'a>) -> Option<Value<'a>> {
    let (mut prefix, mut indent, mut pretty) = ("", "\t", !as_object(options)?.is_empty());
    for (name, option) in options.entries() {
        match (name.as_str()?, *option) {
            ("prefix", Value::Str(text, _)) => prefix = text,
            ("indent", Value::Str(text, _)) => indent = text,
            ("pretty", Value::Bool(truth)) => pretty = truth,
            _ => return None,
        }
    }
    text(cx, value, pretty.then_some((prefix, indent)), 0)
}

fn text<'a>(cx: &Context<'a>, value: &Value<'a>, layout: Layout<'_>, depth: usize) -> Option<Value<'a>> {
    let mut out = Output::new(cx, 64)?;
    out.push(layout.unwrap_or_default().0)?;
    write(&mut out, value, layout, depth)?;
    out.finish()
}

/// An object's values in the order of their names. A key that is no string is named by its JSON.
pub(super) fn by_name<'a>(
    cx: &Context<'a>,
    entries: &'a [Entry<'a>],
    depth: usize,
) -> Option<BTreeMap<&'a str, &'a Value<'a>>> {
    let mut named = BTreeMap::new();
    for (key, item) in entries {
        named.insert(key.as_str().or_else(|| text(cx, key, None, depth)?.as_str())?, item);
    }
    Some(named)
}

fn new_line(out: &mut Output<'_, '_>, layout: Layout<'_>, depth: usize) -> Option<()> {
    let Some((prefix, indent)) = layout else { return Some(()) };
    out.push("\n")?;
    out.push(prefix)?;
    out.repeat(indent, depth)
}

fn write<'a>(out: &mut Output<'_, 'a>, value: &Value<'a>, layout: Layout<'_>, depth: usize) -> Option<()> {
    let inner = deeper(out.cx, depth)?;
    let (close, is_empty) = match value {
        Value::Str(text, _) => return quote(out, text),
        Value::List(items) | Value::Set(items) => {
            out.push("[")?;
            for (at, item) in items.iter().enumerate() {
                out.repeat(",", at.min(1))?;
                new_line(out, layout, inner)?;
                write(out, item, layout, inner)?;
            }
            ("]", items.is_empty())
        }
        Value::Map(map) => {
            out.push("{")?;
            for (at, (name, item)) in by_name(out.cx, map.entries(), inner)?.into_iter().enumerate() {
                out.repeat(",", at.min(1))?;
                new_line(out, layout, inner)?;
                quote(out, name)?;
                out.push(if layout.is_some() { ": " } else { ":" })?;
                write(out, item, layout, inner)?;
            }
            ("}", map.is_empty())
        }
        _ => return out.plain(value),
    };
    if !is_empty {
        new_line(out, layout, depth)?;
    }
    out.push(close)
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
    let mut rest = text.as_str()?;
    read(cx, &mut rest, 0).filter(|_| rest.trim_start_matches(SPACE).is_empty())
}

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

fn eat(rest: &mut &str, c: char) -> bool {
    *rest = rest.trim_start_matches(SPACE);
    rest.strip_prefix(c).map(|after| *rest = after).is_some()
}

fn read<'a>(cx: &Context<'a>, rest: &mut &'a str, depth: usize) -> Option<Value<'a>> {
    let depth = deeper(cx, depth)?;
    let close = if eat(rest, '[') {
        ']'
    } else if eat(rest, '{') {
        '}'
    } else {
        return scalar(cx, rest);
    };
    let (mut items, mut entries) = (Values::new(cx), Vec::new());
    let mut is_first = true;
    while !eat(rest, close) {
        (std::mem::take(&mut is_first) || eat(rest, ',')).then_some(())?;
        let item = read(cx, rest, depth)?;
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
    let mut is_escaped = false;
    let ends = |c| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == '"' && !was_escaped
    };
    let length = match rest.strip_prefix('"') {
        Some(inside) => inside.find(ends)? + 2,
        None => rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(rest.len()),
    };
    let token;
    (token, *rest) = rest.split_at_checked(length)?;
    match decode_json(token.as_bytes(), cx.arena()) {
        Ok(Value::Double(_)) => number::literal(cx, token),
        Err(_) if token.contains(|c: char| c.is_ascii_digit()) && token.parse().is_ok_and(f64::is_infinite) => {
            cx.fail(number::TOO_LARGE)
        }
        decoded => decoded.ok(),
    }
}
