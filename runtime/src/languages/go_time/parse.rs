//! Reads a time in a layout, and takes just the text that Go takes.

use super::layout::{self, Element, Length, MONTHS, Padding, Unit, WEEKDAYS};
use crate::values::timestamp::{self, DAY, first_day};

/// The text that is left, and what has been read.
#[derive(Default)]
struct Reader<'t> {
    rest: &'t str,
    year: i64,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    clock: [i64; 3],
    nanos: i64,
    is_morning: bool,
    is_afternoon: bool,
    /// Seconds east of UTC.
    offset: i64,
    /// `Z` and `UTC` overrule an offset.
    is_utc: bool,
}

/// The seconds since the Unix epoch, and the nanoseconds after them.
pub(crate) fn parse(mut layout: &str, text: &str) -> Option<(i64, i64)> {
    let mut reader = Reader { rest: text, ..Reader::default() };
    loop {
        let (literal, element, rest) = layout::split(layout);
        reader.literal(literal)?;
        let Some(element) = element else { return reader.finish() };
        reader.element(element)?;
        // A fraction may follow the seconds though the layout has none.
        if matches!(element, Element::Number(Unit::Second, _))
            && !matches!(layout::split(rest).1, Some(Element::Fraction { .. }))
        {
            reader.any_fraction();
        }
        layout = rest;
    }
}

fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

impl<'t> Reader<'t> {
    fn take(&mut self, length: usize) -> Option<&'t str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// A run of spaces matches any run of spaces, and the end of the text.
    fn literal(&mut self, mut literal: &str) -> Option<()> {
        while let Some((word, after)) = literal.split_once(' ') {
            (self.eat(word) && (self.rest.is_empty() || self.rest.starts_with(' '))).then_some(())?;
            (literal, self.rest) = (after.trim_start_matches(' '), self.rest.trim_start_matches(' '));
        }
        self.eat(literal).then_some(())
    }

    fn digits(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let count = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        self.take(count).filter(|_| count >= fewest)?.parse().ok()
    }

    /// The position of the name that comes next, in either case.
    fn name(&mut self, names: &[&str], length: Length) -> Option<i64> {
        let is_next = |name: &str| self.rest.get(..name.len()).is_some_and(|next| next.eq_ignore_ascii_case(name));
        let (position, name) = (0..).zip(names.iter().map(|name| length.of(name))).find(|(_, name)| is_next(name))?;
        self.take(name.len()).map(|_| position)
    }

    fn element(&mut self, element: Element) -> Option<()> {
        match element {
            Element::Number(unit, padding) => self.number(unit, padding)?,
            Element::Month(length) => self.month = Some(self.name(&MONTHS, length)? + 1),
            Element::Weekday(length) => _ = self.name(&WEEKDAYS, length)?,
            Element::Noon([before, _]) if self.eat(before) => self.is_morning = true,
            Element::Noon([_, after]) => self.is_afternoon = self.eat(after).then_some(true)?,
            Element::Abbreviation if self.eat("UTC") => self.is_utc = true,
            // A process in UTC knows no other abbreviation, and Go takes an unknown one for an offset of zero.
            Element::Abbreviation => _ = self.take(abbreviation_length(self.rest)?)?,
            Element::Offset { has_z: true, .. } if self.eat("Z") => self.is_utc = true,
            Element::Offset { parts, separator, .. } => self.offset = self.offset(parts, separator)?,
            Element::Fraction { is_fixed: false, .. } => self.any_fraction(),
            Element::Fraction { digits, .. } => {
                (self.eat(".") || self.eat(",")).then_some(())?;
                self.nanos = nanos(self.take(digits)?)?;
            }
        }
        Some(())
    }

    fn number(&mut self, unit: Unit, padding: Padding) -> Option<()> {
        if unit == Unit::YearOfCentury {
            let year = self.take(2)?.parse::<i64>().ok()?;
            self.year = year + if year < 69 { 2000 } else { 1900 };
            return Some(());
        }
        for _ in (1..unit.width()).filter(|_| padding == Padding::Spaces) {
            self.eat(" ");
        }
        // `15` has no spelling without padding, and so takes both.
        let fewest = if padding == Padding::Zeros && unit != Unit::Hour { unit.width() } else { 1 };
        match (unit, self.digits(fewest, unit.width())?) {
            (Unit::Year, year) => self.year = year,
            (Unit::Month, month @ 1..=12) => self.month = Some(month),
            (Unit::Day, day) => self.day = Some(day),
            (Unit::DayOfYear, day) => self.day_of_year = Some(day),
            (Unit::Hour, hour @ ..24) | (Unit::HourOfTwelve, hour @ ..=12) => self.clock[0] = hour,
            (Unit::Minute, minute @ ..60) => self.clock[1] = minute,
            (Unit::Second, second @ ..60) => self.clock[2] = second,
            _ => return None,
        }
        Some(())
    }

    fn offset(&mut self, parts: usize, separator: &str) -> Option<i64> {
        let sign = if self.eat("-") { -1 } else { self.eat("+").then_some(1)? };
        let mut east = 0;
        for (before, most, seconds) in [("", 24, 3600), (separator, 60, 60), (separator, 60, 1)].into_iter().take(parts)
        {
            self.eat(before).then_some(())?;
            east += seconds * self.digits(2, 2).filter(|part| *part <= most)?;
        }
        Some(sign * east)
    }

    fn any_fraction(&mut self) {
        let Some(after) = self.rest.strip_prefix(['.', ',']) else { return };
        let (digits, rest) = after.split_at(count_digits(after));
        if let Some(nanos) = nanos(digits) {
            (self.nanos, self.rest) = (nanos, rest);
        }
    }

    fn finish(self) -> Option<(i64, i64)> {
        let (month, day) = match self.day_of_year {
            Some(count) => {
                let (year, month, day) = timestamp::date((first_day(self.year, 1) + count - 1) * DAY);
                let agrees = (self.year, self.month.unwrap_or(month), self.day.unwrap_or(day)) == (year, month, day);
                agrees.then_some((month, day))?
            }
            None => (self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        let days = first_day(self.year, month) + day - 1;
        (self.rest.is_empty() && day > 0 && days < first_day(self.year, month + 1)).then_some(())?;
        let hour = match self.clock[0] {
            hour @ ..12 if self.is_afternoon => hour + 12,
            12 if self.is_morning => 0,
            hour => hour,
        };
        let offset = if self.is_utc { 0 } else { self.offset };
        Some((days * DAY + hour * 3600 + self.clock[1] * 60 + self.clock[2] - offset, self.nanos))
    }
}

/// What the digits of a fraction of a second are worth. Those past the ninth do not count.
fn nanos(digits: &str) -> Option<i64> {
    let kept = digits.get(..digits.len().min(9))?;
    kept.parse::<i64>().ok().filter(|number| *number >= 0).map(|number| number * 10_i64.pow(9 - kept.len() as u32))
}

/// How much of the text looks like a zone's abbreviation: `CET`, `AEST`, `GMT+2` or `-03`.
fn abbreviation_length(text: &str) -> Option<usize> {
    let signed_hours = |text: &str| {
        let digits = text.strip_prefix(['+', '-'])?;
        let count = count_digits(digits);
        digits.get(..count)?.parse::<u8>().is_ok_and(|hours| hours < 24).then_some(count + 1)
    };
    match text.get(..text.bytes().take_while(u8::is_ascii_uppercase).count())? {
        _ if text.len() < 3 => None,
        _ if text.starts_with("ChST") || text.starts_with("MeST") => Some(4),
        _ if let Some(after) = text.strip_prefix("GMT") => Some(3 + signed_hours(after).unwrap_or(0)),
        "" => signed_hours(text),
        "WITA" => Some(4),
        capitals => (capitals.len() == 3 || (matches!(capitals.len(), 4 | 5) && capitals.ends_with('T')))
            .then_some(capitals.len()),
    }
}
