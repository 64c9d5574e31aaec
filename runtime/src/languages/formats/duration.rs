//! The format `duration`: one of Go's, or any text in which a whole number stands before a unit, such as `3 days`.

use std::fmt;

use super::leading;
use crate::languages::cel::time::{self, NANOS};

/// Each unit's short names, the start of its long names, and its nanoseconds.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "\u{b5}s"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", NANOS),
    (&["m"], "min", 60 * NANOS),
    (&["h", "hr"], "hour", 3_600 * NANOS),
    (&["d"], "day", 86_400 * NANOS),
    (&["w", "wk"], "week", 604_800 * NANOS),
];

/// Why a text is no duration.
pub(crate) enum Flaw<'t> {
    /// The number.
    TooLarge(&'t str),
    /// The whole text.
    NoUnit(&'t str),
}

impl fmt::Display for Flaw<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Flaw::TooLarge(number) => write!(out, "strconv.Atoi: parsing \"{number}\": value out of range"),
            Flaw::NoUnit(text) => write!(out, "unable to parse {text} as duration"),
        }
    }
}

/// The nanoseconds. Outside Go's own form, signs and decimal points are passed over, and the sum may wrap.
pub(crate) fn parse(text: &str) -> Result<i64, Flaw<'_>> {
    if let Some(nanos) = time::duration::parse(text) {
        return Ok(nanos);
    }
    let (mut total, mut rest): (Option<i64>, &str) = (None, text);
    while !rest.is_empty() {
        let (number, after) = leading(leading(rest, |c| !c.is_ascii_digit()).1, |c| c.is_ascii_digit());
        let (unit, after) = leading(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == '\u{b5}');
        rest = after;
        if !unit.is_empty() {
            let count: i64 = number.parse().or(Err(Flaw::TooLarge(number)))?;
            if let Some(nanos) = nanos_in(unit) {
                total = Some(total.unwrap_or(0).wrapping_add(count.wrapping_mul(nanos)));
            }
        }
    }
    total.ok_or(Flaw::NoUnit(text))
}

fn nanos_in(unit: &str) -> Option<i64> {
    UNITS.iter().find_map(|(short, long, nanos)| {
        let is_long = unit.get(..long.len()).is_some_and(|start| start.eq_ignore_ascii_case(long));
        (is_long || short.iter().any(|name| name.eq_ignore_ascii_case(unit))).then_some(*nanos)
    })
}
