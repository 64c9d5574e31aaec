//! Values in Rego's syntax, and text that is built in the arena.

use std::fmt::{self, Write};

use super::number;
use super::order::by_key;
use crate::languages::cel::go_quote::Quoted;
use crate::languages::context::Context;
use crate::values::Value;

/// Displays a value as OPA does inside a collection.
pub struct Shown<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for Shown<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(out, self.0)
    }
}

/// What is still to be written: a text, and then perhaps a value.
type Waiting<'v, 'a> = Vec<(&'static str, Option<&'v Value<'a>>)>;

pub(super) fn show(out: &mut impl Write, value: &Value<'_>) -> fmt::Result {
    let mut waiting = Vec::new();
    begin(out, value, &mut waiting)?;
    while let Some((text, value)) = waiting.pop() {
        out.write_str(text)?;
        if let Some(value) = value {
            begin(out, value, &mut waiting)?;
        }
    }
    Ok(())
}

/// Writes a value up to the first collection inside it, and leaves the rest waiting.
fn begin<'v, 'a>(out: &mut impl Write, value: &'v Value<'a>, waiting: &mut Waiting<'v, 'a>) -> fmt::Result {
    let comma = |at| if at == 0 { "" } else { ", " };
    match value {
        Value::Set([]) => out.write_str("set()"),
        Value::List(items) | Value::Set(items) => {
            let (open, close) = if matches!(value, Value::Set(_)) { ("{", "}") } else { ("[", "]") };
            out.write_str(open)?;
            if !items.iter().any(super::is_collection) {
                for (at, item) in items.iter().enumerate() {
                    out.write_str(comma(at))?;
                    scalar(out, item)?;
                }
                return out.write_str(close);
            }
            waiting.push((close, None));
            waiting.extend(items.iter().enumerate().rev().map(|(at, item)| (comma(at), Some(item))));
            Ok(())
        }
        Value::Map(map) => {
            waiting.reserve(2 * map.len() + 1);
            waiting.push(("}", None));
            by_key(map.entries(), |all| {
                for (at, entry) in all.iter().copied().enumerate().rev() {
                    waiting.extend([(": ", Some(&entry.1)), (comma(at), Some(&entry.0))]);
                }
            });
            out.write_str("{")
        }
        _ => scalar(out, value),
    }
}

fn scalar(out: &mut impl Write, value: &Value<'_>) -> fmt::Result {
    match value {
        Value::Str(text, _) if text.bytes().all(|byte| matches!(byte, b' ' | b'!' | b'#'..=b'[' | b']'..=b'~')) => {
            ["\"", text, "\""].into_iter().try_for_each(|part| out.write_str(part))
        }
        Value::Str(text, _) => write!(out, "{}", Quoted(text)),
        Value::Bool(truth) => out.write_str(if *truth { "true" } else { "false" }),
        Value::Int(number) => out.write_str(number::int_text(*number, &mut [0; 20])),
        _ => out.write_str(number::text(value).as_deref().unwrap_or("null")),
    }
}

/// A string that is being built, within the evaluation's memory limit.
pub(super) struct Output<'c, 'a> {
    pub cx: &'c Context<'a>,
    text: bumpalo::collections::String<'a>,
}

impl<'c, 'a> Output<'c, 'a> {
    #[inline]
    pub fn new(cx: &'c Context<'a>, capacity: usize) -> Option<Self> {
        cx.reserve(capacity).ok()?;
        Some(Output { cx, text: bumpalo::collections::String::with_capacity_in(capacity, cx.arena()) })
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Option<()> {
        if text.len() > self.text.capacity() - self.text.len() {
            self.cx.reserve(2 * self.text.len() + text.len()).ok()?;
        }
        self.text.push_str(text);
        Some(())
    }

    pub fn push_char(&mut self, c: char) -> Option<()> {
        self.push(c.encode_utf8(&mut [0; 4]))
    }

    pub fn repeat(&mut self, text: &str, times: usize) -> Option<()> {
        (0..times).try_for_each(|_| self.cx.round().and_then(|()| self.push(text)))
    }

    /// A string as it is, and anything else in Rego's syntax.
    #[inline]
    pub fn plain(&mut self, value: &Value<'_>) -> Option<()> {
        if let Value::Str(text, _) = value { self.push(text) } else { show(self, value).ok() }
    }

    #[inline]
    pub fn finish(self) -> Option<Value<'a>> {
        Some(Value::text(self.text.into_bump_str()))
    }
}

impl Write for Output<'_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text).ok_or(fmt::Error)
    }
}
