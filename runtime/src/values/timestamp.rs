//! A timestamp and its text. Go's reading of RFC 3339 is both looser and stricter than that of Rust's time libraries.

use std::fmt;

pub(crate) const DAY: i64 = 86_400;

/// A point in time.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    /// Since the Unix epoch.
    pub seconds: i64,
    /// Within the second.
    pub nanos: u32,
    /// Seconds east of UTC in the text that it was read from.
    pub offset: i32,
}

/// The days from the Unix epoch to the first of a month, which may be the 13th.
pub(crate) fn first_day(year: i64, month: i64) -> i64 {
    // Years that start in March have their leap day last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days: i64 = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

/// The year, month and day that it is this many seconds after the Unix epoch.
pub(crate) fn date(seconds: i64) -> (i64, i64, i64) {
    let days = seconds.div_euclid(DAY);
    // The mean length of a year gives the year to within one.
    let mut year: i64 = 1971 + (days * 400).div_euclid(146_097);
    while first_day(year, 1) > days {
        year -= 1;
    }
    let month = (1..=12).rfind(|month| first_day(year, *month) <= days).unwrap_or(1);
    (year, month, days - first_day(year, month) + 1)
}

/// Takes a number of exactly `width` digits, and the `separator` after it.
fn field(rest: &mut &str, width: usize, most: i64, separator: &str) -> Option<i64> {
    let (digits, tail) = rest.split_at_checked(width)?;
    *rest = tail.strip_prefix(separator)?;
    let number = digits.chars().try_fold(0, |number, c| Some(number * 10 + i64::from(c.to_digit(10)?)))?;
    (number <= most).then_some(number)
}

pub(crate) fn parse(mut text: &str) -> Option<Timestamp> {
    let rest = &mut text;
    let (year, month, day) = (field(rest, 4, 9999, "-")?, field(rest, 2, 12, "-")?, field(rest, 2, 31, "T")?);
    let days = first_day(year, month) + day - 1;
    if month == 0 || day == 0 || days >= first_day(year, month + 1) {
        return None;
    }
    let hour_width = if rest.as_bytes().get(1) == Some(&b':') { 1 } else { 2 };
    let clock: i64 = field(rest, hour_width, 23, ":")? * 3600 + field(rest, 2, 59, ":")? * 60 + field(rest, 2, 59, "")?;
    let mut nanos: u32 = 0;
    if let Some(fraction) = rest.strip_prefix(['.', ',']) {
        let width = fraction.find(|c: char| !c.is_ascii_digit())?;
        let kept = width.min(9);
        nanos = fraction[..kept].parse::<u32>().ok()? * 10u32.pow(9 - kept as u32);
        *rest = &fraction[width..];
    }
    let offset = zone(rest)?;
    Some(Timestamp { seconds: days * DAY + clock - offset, nanos, offset: offset as i32 })
}

fn zone(text: &str) -> Option<i64> {
    if text == "Z" {
        return Some(0);
    }
    let mut rest = text.strip_prefix(['+', '-'])?;
    let seconds: i64 = field(&mut rest, 2, 24, ":")? * 3600 + field(&mut rest, 2, 60, "")? * 60;
    rest.is_empty().then_some(if text.starts_with('-') { -seconds } else { seconds })
}

impl Timestamp {
    fn write_local(&self, separator: char, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.seconds.saturating_add(self.offset.into());
        let (year, month, day) = date(local);
        let clock = local.rem_euclid(DAY);
        write!(out, "{year:04}-{month:02}-{day:02}{separator}")?;
        write!(out, "{:02}:{:02}:{:02}", clock / 3600, clock / 60 % 60, clock % 60)?;
        if self.nanos == 0 {
            return Ok(());
        }
        let (mut fraction, mut width): (u32, usize) = (self.nanos, 9);
        while fraction.is_multiple_of(10) {
            (fraction, width) = (fraction / 10, width - 1);
        }
        write!(out, ".{fraction:0width$}")
    }

    fn write_offset(&self, separator: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let minutes = self.offset.unsigned_abs() / 60;
        write!(out, "{}{:02}{separator}{:02}", if self.offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
    }
}

/// Go's own form, which error texts show.
impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_local(' ', out)?;
        out.write_str(" ")?;
        self.write_offset("", out)?;
        out.write_str(" ")?;
        if self.offset == 0 { out.write_str("UTC") } else { self.write_offset("", out) }
    }
}

pub(crate) struct Rfc3339(pub Timestamp);

impl fmt::Display for Rfc3339 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_local('T', out)?;
        if self.0.offset == 0 { out.write_str("Z") } else { self.0.write_offset(":", out) }
    }
}
