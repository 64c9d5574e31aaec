//! Timestamps and durations: their conversions, arithmetic and accessors.

pub mod accessors;
pub(crate) mod duration;
pub(crate) mod zone;

use super::fault;
use crate::languages::context::Context;
pub use crate::values::Timestamp;
use crate::values::{Fault, Value, timestamp};

pub(crate) const NANOS: i64 = 1_000_000_000;
/// The start of the year 1, which is also Go's zero time.
pub(super) const FIRST_SECOND: i64 = -62_135_596_800;
/// The end of the year 9999.
const LAST_SECOND: i64 = 253_402_300_799;

fn in_range(time: Timestamp) -> Result<Timestamp, Fault<'static>> {
    if (FIRST_SECOND..=LAST_SECOND).contains(&time.seconds) { Ok(time) } else { Err(fault!("timestamp overflow")) }
}

/// A later or earlier time, in the same zone.
pub(super) fn shift(time: Timestamp, nanos: i64) -> Result<Timestamp, Fault<'static>> {
    let fraction = i64::from(time.nanos) + nanos.rem_euclid(NANOS);
    let seconds = time.seconds.saturating_add(nanos.div_euclid(NANOS) + fraction / NANOS);
    in_range(Timestamp { seconds, nanos: (fraction % NANOS) as u32, ..time })
}

/// The nanoseconds from `start` to `end`, if they fit.
pub(super) fn between(end: Timestamp, start: Timestamp) -> Option<i64> {
    end.seconds
        .checked_sub(start.seconds)?
        .checked_mul(NANOS)?
        .checked_add(i64::from(end.nanos) - i64::from(start.nanos))
}

/// `duration(duration)`.
pub fn duration_to_duration<'a>(_: &Context<'a>, nanos: i64) -> Result<Value<'a>, Fault<'a>> {
    Ok(Value::Duration(nanos))
}

/// `duration(int)`, which the API server declares but cannot do.
pub fn int_to_duration<'a>(_: &Context<'a>, _: i64) -> Result<Value<'a>, Fault<'a>> {
    Err(fault!("type conversion error from 'int' to 'google.protobuf.Duration'"))
}

/// `duration(string)`.
pub fn string_to_duration<'a>(_: &Context<'a>, text: &str) -> Result<Value<'a>, Fault<'a>> {
    duration::parse(text)
        .map(Value::Duration)
        .ok_or(fault!("type conversion error from 'string' to 'google.protobuf.Duration'"))
}

/// `int(duration)`: nanoseconds.
pub fn duration_to_int<'a>(_: &Context<'a>, nanos: i64) -> Result<i64, Fault<'a>> {
    Ok(nanos)
}

/// `string(duration)`: seconds, through a double.
pub fn duration_to_string<'a>(cx: &Context<'a>, nanos: i64) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{}s", seconds(nanos))))
}

pub(crate) fn seconds(nanos: i64) -> f64 {
    (nanos / NANOS) as f64 + (nanos % NANOS) as f64 / 1e9
}

/// `timestamp(int)`: from seconds since the Unix epoch.
pub fn int_to_timestamp<'a>(_: &Context<'a>, seconds: i64) -> Result<Timestamp, Fault<'a>> {
    in_range(Timestamp { seconds, nanos: 0, offset: 0 })
}

/// `timestamp(string)`.
pub fn string_to_timestamp<'a>(_: &Context<'a>, text: &str) -> Result<Timestamp, Fault<'a>> {
    in_range(
        timestamp::parse(text).ok_or(fault!("type conversion error from 'string' to 'google.protobuf.Timestamp'"))?,
    )
}

/// `int(timestamp)`: seconds since the Unix epoch.
pub fn timestamp_to_int<'a>(_: &Context<'a>, time: Timestamp) -> Result<i64, Fault<'a>> {
    Ok(time.seconds)
}

/// `string(timestamp)`.
pub fn timestamp_to_string<'a>(cx: &Context<'a>, time: Timestamp) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{}", timestamp::Rfc3339(time))))
}
