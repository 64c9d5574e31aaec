//! Formatted text as it grows in the arena, within the evaluation's memory limit.

use std::fmt;

use bumpalo::collections::String;

use crate::languages::cel::text_buffer;
use crate::languages::context::Context;
use crate::values::Fault;

pub(super) struct Output<'c, 'a> {
    pub cx: &'c Context<'a>,
    text: String<'a>,
}

impl<'c, 'a> Output<'c, 'a> {
    pub(super) fn new(cx: &'c Context<'a>, capacity: usize) -> Result<Self, Fault<'a>> {
        Ok(Output { cx, text: text_buffer(cx, capacity)? })
    }

    #[inline]
    pub(super) fn push(&mut self, text: &str) -> Result<(), Fault<'a>> {
        let needed = self.text.len() + text.len();
        if needed > self.text.capacity() {
            self.cx.reserve(needed.max(2 * self.text.capacity()))?;
        }
        self.text.push_str(text);
        Ok(())
    }

    /// What `write!` calls.
    pub(super) fn write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<(), Fault<'a>> {
        let mut sink = Sink { out: self, outcome: Ok(()) };
        fmt::write(&mut sink, text).or(sink.outcome)
    }

    /// The error of a clause that cannot show its argument.
    #[cold]
    pub(super) fn refuse(&self, reason: fmt::Arguments<'_>) -> Fault<'a> {
        self.cx.fault(format_args!("error during formatting: {reason}"))
    }

    pub(super) fn finish(self) -> &'a str {
        self.text.into_bump_str()
    }
}

/// Keeps the fault that `fmt::Error` has no room for.
struct Sink<'o, 'c, 'a> {
    out: &'o mut Output<'c, 'a>,
    outcome: Result<(), Fault<'a>>,
}

impl fmt::Write for Sink<'_, '_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.outcome = self.out.push(text);
        self.outcome.or(Err(fmt::Error))
    }
}
