//! Dates and times. A time is a count of nanoseconds since the Unix epoch that fits in 64 bits.

mod format;

use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{as_array, list};
use crate::languages::cel::time::{NANOS, duration, zone};
use crate::languages::context::Context;
use crate::languages::go_time::{layout, parse};
use crate::languages::rego::number;
use crate::values::Value;
use crate::values::timestamp::{self, DAY, first_day};

/// A time, and the zone in which it is shown.
struct Zoned {
    instant: Timestamp,
    zone: TimeZone,
}

/// What a calendar and a clock show.
struct Civil {
    /// Since the Unix epoch.
    days: i64,
    /// Year, month and day.
    date: [i64; 3],
    /// Hour, minute and second.
    clock: [i64; 3],
    nanos: i64,
}

impl Zoned {
    /// From `ns`, `[ns]`, `[ns, zone]` or `[ns, zone, layout]`. The layout is empty if none is given.
    fn of<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<(Self, &'a str)> {
        let parts = as_array(value).unwrap_or(std::slice::from_ref(value));
        let text = |at| parts.get(at).map_or(Some(""), Value::as_str);
        let count = parts.first()?;
        let nanos = number::as_int(count).or_else(|| number::as_big(cx, count)?.try_into().ok())?;
        let zone = match text(1)? {
            // `Local` is the process's zone, which in the images of OPA and Gatekeeper is UTC.
            "" | "UTC" | "Local" => TimeZone::UTC,
            name => zone::load(name)?,
        };
        Some((Zoned { instant: Timestamp::from_nanosecond(nanos.into()).ok()?, zone }, text(2)?))
    }

    /// The whole seconds since the Unix epoch, rounded down.
    fn seconds(&self) -> i64 {
        self.instant.as_second() - i64::from(self.instant.subsec_nanosecond() < 0)
    }

    fn civil(&self) -> Option<Civil> {
        let local = self.seconds() + offset(&self.zone, self.seconds())?;
        let second = local.rem_euclid(DAY);
        Some(Civil {
            days: local.div_euclid(DAY),
            date: timestamp::date(local).into(),
            clock: [second / 3600, second / 60 % 60, second % 60],
            nanos: i64::from(self.instant.subsec_nanosecond()).rem_euclid(NANOS),
        })
    }
}

impl Civil {
    fn of<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Self> {
        Zoned::of(cx, value)?.0.civil()
    }

    fn weekday(&self) -> &'static str {
        // The epoch was a Thursday.
        layout::WEEKDAYS[(self.days + 4).rem_euclid(7) as usize]
    }
}

/// How many seconds east of UTC a zone is at a time.
fn offset(zone: &TimeZone, seconds: i64) -> Option<i64> {
    Some(zone.to_offset(Timestamp::from_second(seconds).ok()?).seconds().into())
}

fn nanoseconds(seconds: i64, nanos: i64) -> Option<Value<'static>> {
    (i128::from(seconds) * i128::from(NANOS) + i128::from(nanos)).try_into().ok().map(Value::Int)
}

fn integers<'a>(cx: &Context<'a>, numbers: &[i64]) -> Option<Value<'a>> {
    list(cx, numbers.iter().copied().map(Value::Int))
}

/// `time.now_ns`.
pub fn now_ns<'a>(cx: &Context<'a>) -> Option<Value<'a>> {
    let nanos = match cx.time().duration_since(UNIX_EPOCH) {
        Ok(after) => i64::try_from(after.as_nanos()).ok(),
        Err(before) => u64::try_from(before.duration().as_nanos()).ok().and_then(|n| 0_i64.checked_sub_unsigned(n)),
    };
    nanos.map(Value::Int).or_else(|| cx.fail("the clock is outside the years 1678 to 2261"))
}

/// `time.parse_ns`.
pub fn parse_ns<'a>(_: &Context<'a>, layout: &Value<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let (seconds, nanos) = parse::parse(layout::named(layout.as_str()?), text.as_str()?)?;
    nanoseconds(seconds, nanos)
}

/// `time.parse_rfc3339_ns`.
pub fn parse_rfc3339_ns<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let time = timestamp::parse(text.as_str()?)?;
    nanoseconds(time.seconds, time.nanos.into())
}

/// `time.parse_duration_ns`.
pub fn parse_duration_ns<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    duration::parse(text.as_str()?).map(Value::Int)
}

/// `time.format`.
pub fn format<'a>(cx: &Context<'a>, time: &Value<'a>) -> Option<Value<'a>> {
    let (time, layout) = Zoned::of(cx, time)?;
    format::format(cx, &time, layout::named(if layout.is_empty() { "RFC3339Nano" } else { layout }))
}

/// `time.date`.
pub fn date<'a>(cx: &Context<'a>, time: &Value<'a>) -> Option<Value<'a>> {
    integers(cx, &Civil::of(cx, time)?.date)
}

/// `time.clock`.
pub fn clock<'a>(cx: &Context<'a>, time: &Value<'a>) -> Option<Value<'a>> {
    integers(cx, &Civil::of(cx, time)?.clock)
}

/// `time.weekday`.
pub fn weekday<'a>(cx: &Context<'a>, time: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::text(Civil::of(cx, time)?.weekday()))
}

/// `time.add_date`. Days past a month's end run on into the next, so a month after 31 January is in March.
pub fn add_date<'a>(
    cx: &Context<'a>,
    time: &Value<'a>,
    years: &Value<'a>,
    months: &Value<'a>,
    days: &Value<'a>,
) -> Option<Value<'a>> {
    let (time, _) = Zoned::of(cx, time)?;
    let Civil { date: [year, month, day], clock: [hour, minute, second], nanos, .. } = time.civil()?;
    let month = (month - 1).checked_add(number::as_int(months)?)?;
    let year = i32::try_from((year + month.div_euclid(12)).checked_add(number::as_int(years)?)?).ok()?;
    let days = (first_day(year.into(), month.rem_euclid(12) + 1) + day - 1).checked_add(number::as_int(days)?)?;
    let local = i64::from(i32::try_from(days).ok()?) * DAY + hour * 3600 + minute * 60 + second;
    // This picks the side that Go picks of an hour that the zone skips or repeats.
    let guess = local - offset(&time.zone, local)?;
    nanoseconds(local - offset(&time.zone, guess)?, nanos)
}

/// `time.diff`: years, months, days, hours, minutes and seconds, in the zone of the first time.
pub fn diff<'a>(cx: &Context<'a>, first: &Value<'a>, second: &Value<'a>) -> Option<Value<'a>> {
    let (first, second) = (Zoned::of(cx, first)?.0, Zoned::of(cx, second)?.0.instant);
    let shown = |instant| Zoned { instant, zone: first.zone.clone() }.civil();
    let (start, end) = (shown(first.instant.min(second))?, shown(first.instant.max(second))?);
    let [year, month, _] = start.date;
    // How many of each part make one of the part before it. A borrowed month is as long as the one at the start.
    let sizes = [0, 12, first_day(year, month + 1) - first_day(year, month), 24, 60, 60];
    let part = |of: &Civil, at| [of.date, of.clock].as_flattened()[at];
    let mut parts: [i64; 6] = std::array::from_fn(|at| part(&end, at) - part(&start, at));
    for at in (1..6).rev() {
        if parts[at] < 0 {
            parts[at] += sizes[at];
            parts[at - 1] -= 1;
        }
    }
    integers(cx, &parts)
}
