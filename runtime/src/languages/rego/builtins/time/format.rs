//! Writes a time in a layout.

use std::fmt::{self, Write};

use jiff::Timestamp;
use jiff::tz::TimeZoneOffsetInfo;

use super::{Civil, Zoned};
use crate::languages::context::Context;
use crate::languages::go_time::layout::{self, Element, MONTHS, Padding, Unit};
use crate::languages::rego::print::Output;
use crate::values::Value;
use crate::values::timestamp::first_day;

pub(super) fn format<'a>(cx: &Context<'a>, time: &Zoned, mut layout: &str) -> Option<Value<'a>> {
    let (civil, zone) = (time.civil()?, time.zone.to_offset_info(Timestamp::from_second(time.seconds()).ok()?));
    let mut out = Output::new(cx, layout.len())?;
    loop {
        let (literal, element, rest) = layout::split(layout);
        out.push(literal)?;
        let Some(element) = element else { return out.finish() };
        cx.round()?;
        write(&mut out, element, &civil, &zone).ok()?;
        layout = rest;
    }
}

fn write(out: &mut impl Write, element: Element, civil: &Civil, zone: &TimeZoneOffsetInfo<'_>) -> fmt::Result {
    match element {
        Element::Number(unit, padding) => {
            let (number, width) = (number(civil, unit), unit.width());
            match padding {
                Padding::None => write!(out, "{number}"),
                Padding::Zeros => write!(out, "{number:0width$}"),
                Padding::Spaces => write!(out, "{number:width$}"),
            }
        }
        Element::Month(length) => out.write_str(length.of(MONTHS[civil.date[1] as usize - 1])),
        Element::Weekday(length) => out.write_str(length.of(civil.weekday())),
        Element::Noon(words) => out.write_str(words[usize::from(civil.clock[0] >= 12)]),
        Element::Abbreviation => out.write_str(zone.abbreviation()),
        Element::Offset { has_z: true, .. } if zone.offset().is_zero() => out.write_str("Z"),
        Element::Offset { parts, separator, .. } => {
            // Go takes the sign from the whole minutes.
            let east = zone.offset().seconds();
            let (sign, size) = if east <= -60 { ('-', -east) } else { ('+', east) };
            write!(out, "{sign}{:02}", size / 3600)?;
            [size / 60 % 60, size % 60].iter().take(parts - 1).try_for_each(|part| write!(out, "{separator}{part:02}"))
        }
        Element::Fraction { point, digits, is_fixed } => {
            let mut width = digits.min(9);
            let mut fraction = civil.nanos / 10_i64.pow(9 - width as u32);
            while !is_fixed && width > 0 && fraction % 10 == 0 {
                (fraction, width) = (fraction / 10, width - 1);
            }
            if width == 0 { Ok(()) } else { write!(out, "{point}{fraction:0width$}") }
        }
    }
}

fn number(civil: &Civil, unit: Unit) -> i64 {
    let ([year, month, day], [hour, minute, second]) = (civil.date, civil.clock);
    match unit {
        Unit::Year => year,
        Unit::YearOfCentury => year % 100,
        Unit::Month => month,
        Unit::Day => day,
        Unit::DayOfYear => civil.days - first_day(year, 1) + 1,
        Unit::Hour => hour,
        Unit::HourOfTwelve => (hour + 11) % 12 + 1,
        Unit::Minute => minute,
        Unit::Second => second,
    }
}
