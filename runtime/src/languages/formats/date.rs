//! Reads the formats `date` and `date-time` for rules, and finds in a malformed text the fault that Go reports.

use std::fmt;
use std::ops::Range;

use super::leading;
use crate::values::Timestamp;
use crate::values::timestamp::{self, DAY, first_day};

const DATE: &str = "2006-01-02";
const LOCAL_TIME: &str = "2006-01-02T15:04:05";

/// Why a text does not fit one of Go's layouts.
pub(crate) struct Malformed<'t> {
    text: &'t str,
    layout: &'static str,
    flaw: Flaw<'t>,
}

enum Flaw<'t> {
    /// The text from the fault on, and the part of the layout that it should fit.
    Unexpected(&'t str, &'static str),
    OutOfRange(&'static str),
    Extra(&'t str),
}

impl fmt::Display for Malformed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "parsing time {}", Quoted(self.text))?;
        match self.flaw {
            Flaw::Unexpected(rest, part) => {
                write!(out, " as \"{}\": cannot parse {} as \"{part}\"", self.layout, Quoted(rest))
            }
            Flaw::OutOfRange(field) => write!(out, ": {field} out of range"),
            Flaw::Extra(rest) => write!(out, ": extra text: {}", Quoted(rest)),
        }
    }
}

/// Go's package `time` quotes by the byte.
struct Quoted<'t>(&'t str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("\"")?;
        self.0.bytes().try_for_each(|byte| match byte {
            b'"' | b'\\' => write!(out, "\\{}", char::from(byte)),
            b' '..0x80 => write!(out, "{}", char::from(byte)),
            _ => write!(out, "\\x{byte:02x}"),
        })?;
        out.write_str("\"")
    }
}

/// The start of a day in UTC.
pub(crate) fn parse_date(text: &str) -> Result<Timestamp, Malformed<'_>> {
    Reader(text).finish(false).map_err(|flaw| Malformed { text, layout: DATE, flaw })
}

/// The API server tries a time with no zone last, so that is the layout of every error. No text is the Unix epoch.
pub(crate) fn parse_date_time(text: &str) -> Result<Timestamp, Malformed<'_>> {
    match timestamp::parse(text) {
        Some(time) => Ok(time),
        None if text.is_empty() => Ok(Timestamp { seconds: 0, nanos: 0, offset: 0 }),
        None => Reader(text).finish(true).map_err(|flaw| Malformed { text, layout: LOCAL_TIME, flaw }),
    }
}

/// Why a text is no `metav1.Time`, or no `metav1.MicroTime`.
pub(crate) fn rfc3339_fault(text: &str, has_micros: bool) -> Malformed<'_> {
    let layout = if has_micros { "2006-01-02T15:04:05.000000Z07:00" } else { "2006-01-02T15:04:05Z07:00" };
    // Go checks the day last.
    Malformed { text, layout, flaw: Reader(text).zoned(has_micros).err().unwrap_or(Flaw::OutOfRange("day")) }
}

/// The text that is left.
struct Reader<'t>(&'t str);

impl<'t> Reader<'t> {
    fn finish(mut self, has_clock: bool) -> Result<Timestamp, Flaw<'t>> {
        let (year, month, day) = self.date()?;
        let (clock, nanos) = if has_clock { (self.clock()?, self.fraction()) } else { (0, 0) };
        if !self.0.is_empty() {
            return Err(Flaw::Extra(self.0));
        }
        let days = first_day(year, month) + day - 1;
        if day == 0 || days >= first_day(year, month + 1) {
            return Err(Flaw::OutOfRange("day"));
        }
        Ok(Timestamp { seconds: days * DAY + clock, nanos, offset: 0 })
    }

    /// Reads a time with a zone, without checking the day.
    fn zoned(mut self, has_micros: bool) -> Result<(), Flaw<'t>> {
        self.date().and_then(|_| self.clock())?;
        if has_micros {
            let text = self.0;
            self.0 = text.strip_prefix(['.', ',']).ok_or(Flaw::Unexpected(text, ".000000"))?;
            self.field("", "000000", "fraction", 0..1_000_000).map_err(|_| Flaw::Unexpected(text, ".000000"))?;
        } else {
            self.fraction();
        }
        let zone = self.0;
        self.0 = zone.strip_prefix(['Z', '+', '-']).ok_or(Flaw::Unexpected(zone, "Z07:00"))?;
        if !zone.starts_with('Z') {
            (self.field("", "07", "time zone offset hour", 0..25))
                .and_then(|_| self.field(":", "00", "time zone offset minute", 0..61))
                .map_err(
                    |flaw| if let Flaw::Unexpected(..) = flaw { Flaw::Unexpected(zone, "Z07:00") } else { flaw },
                )?;
        }
        if self.0.is_empty() { Ok(()) } else { Err(Flaw::Extra(self.0)) }
    }

    fn date(&mut self) -> Result<(i64, i64, i64), Flaw<'t>> {
        let year = self.field("", "2006", "year", 0..10_000)?;
        Ok((year, self.field("-", "01", "month", 1..13)?, self.field("-", "02", "day", 0..100)?))
    }

    fn clock(&mut self) -> Result<i64, Flaw<'t>> {
        let hour = self.field("T", "15", "hour", 0..24)?;
        Ok(hour * 3600 + self.field(":", "04", "minute", 0..60)? * 60 + self.field(":", "05", "second", 0..60)?)
    }

    fn fraction(&mut self) -> u32 {
        match self.0.strip_prefix(['.', ',']).map(|after| leading(after, |c| c.is_ascii_digit())) {
            None | Some(("", _)) => 0,
            Some((digits, rest)) => {
                self.0 = rest;
                digits.bytes().chain([b'0'; 9]).take(9).fold(0, |nanos, digit| nanos * 10 + u32::from(digit - b'0'))
            }
        }
    }

    /// Takes a separator, and a number as wide as its `part` of the layout. Only the hour may be narrower.
    fn field(
        &mut self,
        separator: &'static str,
        part: &'static str,
        name: &'static str,
        range: Range<i64>,
    ) -> Result<i64, Flaw<'t>> {
        let text = self.0.strip_prefix(separator).ok_or(Flaw::Unexpected(self.0, separator))?;
        let (digits, rest) = text.split_at(text.bytes().take(part.len()).take_while(u8::is_ascii_digit).count());
        let number = digits.parse().ok().filter(|_| digits.len() == part.len() || name == "hour");
        let number = number.ok_or(Flaw::Unexpected(text, part))?;
        self.0 = rest;
        if range.contains(&number) { Ok(number) } else { Err(Flaw::OutOfRange(name)) }
    }
}
