//! Reads the directives of Go's format strings.

use super::as_array;
use super::verbs::{Operand, Style};
use crate::languages::context::Context;
use crate::languages::rego::is_collection;
use crate::languages::rego::print::Output;
use crate::values::Value;

/// `sprintf`.
pub fn sprintf<'a>(cx: &Context<'a>, format: &Value<'a>, arguments: &Value<'a>) -> Option<Value<'a>> {
    let (format, arguments) = (format.as_str()?, as_array(arguments)?);
    let room = |argument: &Value<'_>| match argument {
        Value::Str(text, _) => text.len().min(1024),
        _ if is_collection(argument) => 96,
        _ => 20,
    };
    let mut out = Output::new(cx, format.len() + arguments.iter().map(room).sum::<usize>())?;
    let mut reader = Reader { rest: format, arguments, next: 0, is_reordered: false, is_misplaced: false };
    while let Some(at) = memchr::memchr(b'%', reader.rest.as_bytes()) {
        let (before, after) = (reader.rest.get(..at)?, reader.rest.get(at + 1..)?);
        out.push(before)?;
        reader.rest = after;
        match (after.as_bytes().first(), arguments.get(reader.next)) {
            (
                Some(b'v' | b's'),
                Some(value @ (Value::Str(..) | Value::List(_) | Value::Set(_) | Value::Map(_) | Value::Bool(_))),
            )
            | (Some(b'v' | b'd'), Some(value @ Value::Int(_))) => {
                out.plain(value)?;
                (reader.rest, reader.next, reader.is_reordered) = (after.get(1..)?, reader.next + 1, false);
            }
            _ => reader.directive(&mut out)?,
        }
    }
    out.push(reader.rest)?;
    if !reader.is_reordered && reader.next < arguments.len() {
        for (at, extra) in arguments.iter().skip(reader.next).enumerate() {
            out.push(if at == 0 { "%!(EXTRA " } else { ", " })?;
            Operand::of(cx, extra)?.write_with_type(&mut out, Style::default())?;
        }
        out.push(")")?;
    }
    out.finish()
}

/// The largest width or precision that Go takes.
const MAX_WIDTH: usize = 1_000_000;

struct Reader<'t, 'a> {
    rest: &'t str,
    arguments: &'t [Value<'a>],
    next: usize,
    /// Whether the latest directive named a position.
    is_reordered: bool,
    /// Whether it named one that does not exist, or did so in the wrong place.
    is_misplaced: bool,
}

impl<'a> Reader<'_, 'a> {
    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }

    /// Digits. Too many swallow the rest of the format.
    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        let number = digits.parse().ok().filter(|number| number / 10 <= MAX_WIDTH);
        self.rest = if number.is_some() || digits.is_empty() { rest } else { "" };
        number
    }

    /// Reads `[n]`, and tells whether it was well formed.
    fn position(&mut self) -> bool {
        if !self.eat('[') {
            return false;
        }
        self.is_reordered = true;
        let mut position = None;
        if let Some((inner, rest)) = self.rest.split_once(']').filter(|_| self.rest.len() > 1) {
            self.rest = inner;
            position = self.number().filter(|_| self.rest.is_empty());
            self.rest = rest;
        }
        match position {
            Some(position) if (1..=self.arguments.len()).contains(&position) => self.next = position - 1,
            _ => self.is_misplaced = true,
        }
        position.is_some()
    }

    /// The argument of a `*`.
    fn star(&mut self) -> Option<i64> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        crate::languages::rego::number::as_int(argument).filter(|number| number.unsigned_abs() <= MAX_WIDTH as u64)
    }

    #[cold]
    fn directive(&mut self, out: &mut Output<'_, 'a>) -> Option<()> {
        out.cx.round()?;
        (self.is_reordered, self.is_misplaced) = (false, false);
        let rest = self.rest.trim_start_matches(['#', '0', '+', '-', ' ']);
        let [sharp, zero, plus, left, space] =
            ['#', '0', '+', '-', ' '].map(|flag| self.rest.split_at(self.rest.len() - rest.len()).0.contains(flag));
        let mut style = Style { sharp, zero, plus, left, space, width: 0, precision: None };
        self.rest = rest;
        let mut is_placed = self.position();
        if self.eat('*') {
            match self.star() {
                Some(width) => (style.width, style.left) = (width.unsigned_abs() as usize, left || width < 0),
                None => out.push("%!(BADWIDTH)")?,
            }
            is_placed = false;
        } else if let Some(width) = self.number() {
            style.width = width;
            self.is_misplaced |= is_placed;
        }
        if self.rest.len() > 1 && self.eat('.') {
            self.is_misplaced |= is_placed;
            is_placed = self.position();
            if self.eat('*') {
                style.precision = self.star().and_then(|precision| usize::try_from(precision).ok());
                out.push(if style.precision.is_none() { "%!(BADPREC)" } else { "" })?;
                is_placed = false;
            } else {
                style.precision = Some(self.number().unwrap_or(0));
            }
        }
        if !is_placed {
            self.position();
        }
        let Some(verb) = self.rest.chars().next() else { return out.push("%!(NOVERB)") };
        self.eat(verb);
        match self.arguments.get(self.next) {
            _ if verb == '%' => out.push("%"),
            Some(argument) if !self.is_misplaced => {
                self.next += 1;
                Operand::of(out.cx, argument)?.write(out, verb, style)
            }
            _ => out.push(&format!("%!{verb}({})", if self.is_misplaced { "BADINDEX" } else { "MISSING" })),
        }
    }
}
