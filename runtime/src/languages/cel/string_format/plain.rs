//! The `%s` clause: a scalar as `string()` gives it, and a list or a map much as it is written in CEL.

use bumpalo::collections::Vec;

use super::Output;
use crate::languages::cel::go_quote::Quoted;
use crate::languages::cel::{conversions, time};
use crate::values::{Entry, Fault, GoFloat, Value};

pub(super) fn write<'a>(out: &mut Output<'_, 'a>, value: &Value<'a>) -> Result<(), Fault<'a>> {
    match *value {
        Value::Str(text, _) => out.push(text),
        Value::Bytes(bytes) => out.push(as_text(out, bytes)?),
        Value::Double(number) => out.push(conversions::double_to_string(out.cx, number)?),
        Value::Timestamp(time) => out.push(time::timestamp_to_string(out.cx, time)?),
        Value::Duration(nanos) => out.push(time::duration_to_string(out.cx, nanos)?),
        Value::Optional(_) | Value::Opaque(_) => Err(out.refuse(format_args!(
            "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, \
             and timestamps, was given {}",
            value.type_name()
        ))),
        _ => write_literal(out, value),
    }
}

fn as_text<'a>(out: &Output<'_, 'a>, bytes: &'a [u8]) -> Result<&'a str, Fault<'a>> {
    conversions::bytes_to_string(out.cx, bytes)
        .map_err(|fault| out.refuse(format_args!("could not convert argument \"{fault}\" to string")))
}

/// A map's entry, with its key as it is shown.
type Member<'a> = (&'a str, &'a Value<'a>);

/// What is left to write of a list or a map.
enum Rest<'a> {
    Items(&'a [Value<'a>]),
    Members(&'a [Member<'a>]),
}

fn write_literal<'a>(out: &mut Output<'_, 'a>, root: &Value<'a>) -> Result<(), Fault<'a>> {
    // Open containers wait in the arena, so that no input can exhaust the stack.
    let mut open = Vec::new_in(out.cx.arena());
    let mut first = true;
    open.extend(start(out, root)?);
    while let Some(rest) = open.last_mut() {
        let (next, closer) = match rest {
            Rest::Items(items) => (items.split_off_first().map(|item| (None, item)), "]"),
            Rest::Members(members) => (members.split_off_first().map(|&(key, value)| (Some(key), value)), "}"),
        };
        let Some((key, value)) = next else {
            out.push(closer)?;
            open.pop();
            first = false;
            continue;
        };
        out.push(if first { "" } else { ", " })?;
        if let Some(key) = key {
            write!(out, "{key}:")?;
        }
        let inner = start(out, value)?;
        first = inner.is_some();
        open.extend(inner);
    }
    Ok(())
}

/// Writes a scalar whole, or opens a container and returns its contents.
fn start<'a>(out: &mut Output<'_, 'a>, value: &Value<'a>) -> Result<Option<Rest<'a>>, Fault<'a>> {
    match *value {
        Value::List(items) => return out.push("[").and(Ok(Some(Rest::Items(items)))),
        Value::Map(map) => return out.push("{").and(Ok(Some(Rest::Members(members(out, map.entries())?)))),
        Value::Null => out.push("null"),
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Uint(number) => write!(out, "{number}"),
        Value::Double(number) if number.is_finite() => write!(out, "{number:.6}"),
        Value::Double(number) => write!(out, "\"{}\"", GoFloat(number)),
        Value::Str(text, _) => write!(out, "{}", Quoted(text)),
        Value::Bytes(bytes) => out.write_fmt(format_args!("b{}", Quoted(as_text(out, bytes)?))),
        Value::Timestamp(time) => write!(out, "timestamp(\"{}\")", time::timestamp_to_string(out.cx, time)?),
        Value::Duration(nanos) => write!(out, "duration(\"{}\")", time::duration_to_string(out.cx, nanos)?),
        Value::Type(name) => out.push(name),
        Value::Error(fault) => Err(fault),
        Value::Optional(_) | Value::Opaque(_) | Value::Set(_) | Value::Number(_) => {
            Err(out.refuse(format_args!("no formatting function for {}", value.type_name())))
        }
    }
    .map(|()| None)
}

/// A map's entries, in the order of their keys' shown text.
fn members<'a>(out: &Output<'_, 'a>, entries: &'a [Entry<'a>]) -> Result<&'a [Member<'a>], Fault<'a>> {
    out.cx.reserve(entries.len() * size_of::<Member<'a>>())?;
    let mut members = Vec::with_capacity_in(entries.len(), out.cx.arena());
    for (key, value) in entries {
        if !matches!(key, Value::Str(..) | Value::Bool(_) | Value::Int(_) | Value::Uint(_)) {
            return Err(out.refuse(format_args!("no formatting function for map key of type {}", key.type_name())));
        }
        let mut shown = Output::new(out.cx, key.as_str().map_or(20, str::len) + 2)?;
        start(&mut shown, key)?;
        members.push((shown.finish(), value));
    }
    members.sort_unstable_by_key(|member| member.0);
    Ok(members.into_bump_slice())
}
