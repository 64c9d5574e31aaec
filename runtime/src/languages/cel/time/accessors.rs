//! The parts of a timestamp, in UTC or in a zone, and the length of a duration in a unit.

use super::{NANOS, Timestamp, zone};
use crate::languages::context::Context;
use crate::values::Fault;
use crate::values::timestamp::{DAY, date, first_day};

/// The weekday of the Unix epoch.
const THURSDAY: i64 = 4;
const MILLISECOND: i64 = 1_000_000;

/// The time at which a clock in UTC shows what one in `zone` shows at `time`.
fn shifted<'a>(cx: &Context<'a>, time: Timestamp, zone: &str) -> Result<Timestamp, Fault<'a>> {
    Ok(Timestamp { seconds: time.seconds.saturating_add(zone::offset(cx, zone, time.seconds)?), ..time })
}

/// Defines an accessor in UTC, whatever offset the timestamp was written with, and its twin that takes a zone.
macro_rules! accessor {
    ($doc:literal, $utc:ident, $zoned:ident, |$time:ident| $part:expr) => {
        #[doc = $doc]
        pub fn $utc<'a>(_: &Context<'a>, $time: Timestamp) -> Result<i64, Fault<'a>> {
            Ok($part)
        }

        #[doc = concat!($doc, " In the given zone.")]
        pub fn $zoned<'a>(cx: &Context<'a>, time: Timestamp, zone: &str) -> Result<i64, Fault<'a>> {
            $utc(cx, shifted(cx, time, zone)?)
        }
    };
}

accessor!("`getFullYear`: the year.", full_year, full_year_in, |time| date(time.seconds).0);
accessor!("`getMonth`: the month, from 0.", month, month_in, |time| date(time.seconds).1 - 1);
accessor!("`getDate`: the day of the month, from 1.", day, day_in, |time| date(time.seconds).2);
accessor!("`getDayOfMonth`: the day of the month, from 0.", day_of_month, day_of_month_in, |time| date(time.seconds).2
    - 1);
accessor!("`getDayOfYear`: the day of the year, from 0.", day_of_year, day_of_year_in, |time| time
    .seconds
    .div_euclid(DAY)
    - first_day(date(time.seconds).0, 1));
accessor!("`getDayOfWeek`: the day of the week, from 0 for Sunday.", day_of_week, day_of_week_in, |time| (time
    .seconds
    .div_euclid(DAY)
    + THURSDAY)
    .rem_euclid(7));
accessor!("`getHours`: the hour of the day.", hours, hours_in, |time| time.seconds.rem_euclid(DAY) / 3600);
accessor!("`getMinutes`: the minute of the hour.", minutes, minutes_in, |time| time.seconds.rem_euclid(3600) / 60);
accessor!("`getSeconds`: the second of the minute.", seconds, seconds_in, |time| time.seconds.rem_euclid(60));
accessor!("`getMilliseconds`: the millisecond of the second.", milliseconds, milliseconds_in, |time| i64::from(
    time.nanos
) / MILLISECOND);

/// Go counts through a double, in which a long duration just short of a whole unit rounds up to it.
fn whole(nanos: i64, unit: i64) -> i64 {
    ((nanos / unit) as f64 + (nanos % unit) as f64 / unit as f64) as i64
}

/// `duration.getHours()`: all of it, in whole hours.
pub fn total_hours<'a>(_: &Context<'a>, nanos: i64) -> Result<i64, Fault<'a>> {
    Ok(whole(nanos, 3600 * NANOS))
}

/// `duration.getMinutes()`: all of it, in whole minutes.
pub fn total_minutes<'a>(_: &Context<'a>, nanos: i64) -> Result<i64, Fault<'a>> {
    Ok(whole(nanos, 60 * NANOS))
}

/// `duration.getSeconds()`: all of it, in whole seconds.
pub fn total_seconds<'a>(_: &Context<'a>, nanos: i64) -> Result<i64, Fault<'a>> {
    Ok(whole(nanos, NANOS))
}

/// `duration.getMilliseconds()`: all of it, in whole milliseconds.
pub fn total_milliseconds<'a>(_: &Context<'a>, nanos: i64) -> Result<i64, Fault<'a>> {
    Ok(nanos / MILLISECOND)
}
