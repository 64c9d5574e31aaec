//! Values in Rego's syntax, and text that is built in the arena.

use std::fmt::{self, Write};

use super::number;
use super::order::{MAX_RECURSION, by_key};
use crate::languages::cel::go_quote::Quoted;
use crate::languages::context::Context;
use crate::values::{Value, is_plain};

/// Displays a value as OPA does inside a collection.
pub struct Shown<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for Shown<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(out, self.0)
    }
}

pub(super) fn show(out: &mut impl Write, value: &Value<'_>) -> fmt::Result {
    recursively(out, value, 0)
}

fn recursively(out: &mut impl Write, value: &Value<'_>, depth: usize) -> fmt::Result {
    if !super::is_collection(value) {
        return scalar(out, value);
    } else if depth > MAX_RECURSION {
        return iteratively(out, value);
    }
    pieces(value, |text, inner| {
        out.write_str(text)?;
        inner.map_or(Ok(()), |inner| recursively(out, inner, depth + 1))
    })
}

#[cold]
fn iteratively(out: &mut impl Write, value: &Value<'_>) -> fmt::Result {
    let mut waiting = vec![("", Some(value))];
    while let Some((text, value)) = waiting.pop() {
        out.write_str(text)?;
        match value {
            Some(value) if super::is_collection(value) => {
                let start = waiting.len();
                pieces(value, |text, inner| {
                    waiting.push((text, inner));
                    Ok(())
                })?;
                waiting[start..].reverse();
            }
            Some(value) => scalar(out, value)?,
            None => {}
        }
    }
    Ok(())
}

/// Gives a collection as punctuation, each time with the value that follows it.
fn pieces<'a>(
    collection: &Value<'a>,
    mut piece: impl FnMut(&'static str, Option<&'a Value<'a>>) -> fmt::Result,
) -> fmt::Result {
    let (open, close, empty) = match collection {
        Value::List(_) => ("[", "]", "[]"),
        Value::Set(_) => ("{", "}", "set()"),
        _ => ("{", "}", "{}"),
    };
    let before = |at| if at == 0 { open } else { ", " };
    let size = if let Value::List(items) | Value::Set(items) = *collection {
        items.iter().enumerate().try_for_each(|(at, item)| piece(before(at), Some(item)))?;
        items.len()
    } else {
        by_key(collection.entries(), |all| {
            for (at, (key, value)) in all.iter().copied().enumerate() {
                piece(before(at), Some(key))?;
                piece(": ", Some(value))?;
            }
            Ok(all.len())
        })?
    };
    piece(if size == 0 { empty } else { close }, None)
}

fn scalar(out: &mut impl Write, value: &Value<'_>) -> fmt::Result {
    match value {
        Value::Str(text, _) if is_plain(text) => {
            out.write_str("\"")?;
            out.write_str(text)?;
            out.write_str("\"")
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

    #[inline(always)]
    pub fn push(&mut self, text: &str) -> Option<()> {
        if text.len() > self.text.capacity() - self.text.len() {
            return self.grow(text);
        }
        self.text.push_str(text);
        Some(())
    }

    #[cold]
    fn grow(&mut self, text: &str) -> Option<()> {
        self.cx.reserve(2 * self.text.len() + text.len()).ok()?;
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
