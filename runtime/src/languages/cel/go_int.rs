//! Reads a decimal integer as Go's `strconv` does, with its error texts.

use std::fmt;
use std::num::{IntErrorKind, ParseIntError};

use super::go_quote::Quoted;

/// Why a text is not an integer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberError<'t> {
    function: &'static str,
    text: &'t str,
    out_of_range: bool,
}

impl fmt::Display for NumberError<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = if self.out_of_range { "value out of range" } else { "invalid syntax" };
        write!(out, "strconv.{}: parsing {}: {reason}", self.function, Quoted(self.text))
    }
}

/// `Atoi`, which takes a sign.
pub(crate) fn parse(text: &str) -> Result<i64, NumberError<'_>> {
    text.parse().map_err(|_| {
        let magnitude = parse_unsigned(text.strip_prefix(['+', '-']).unwrap_or(text));
        let out_of_range = magnitude.err().is_none_or(|error| error.out_of_range);
        NumberError { function: "Atoi", text, out_of_range }
    })
}

/// `ParseUint`, which takes none.
pub(super) fn parse_unsigned(text: &str) -> Result<u64, NumberError<'_>> {
    let error = |out_of_range| NumberError { function: "ParseUint", text, out_of_range };
    if text.starts_with('+') {
        return Err(error(false));
    }
    text.parse().map_err(|cause: ParseIntError| error(*cause.kind() == IntErrorKind::PosOverflow))
}
