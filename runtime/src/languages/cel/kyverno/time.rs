//! The clock, and two functions of timestamps.

use std::time::UNIX_EPOCH;

use crate::languages::cel::time::{FIRST_SECOND, NANOS};
use crate::languages::context::Context;
use crate::values::timestamp::{DAY, date};
use crate::values::{Fault, Timestamp};

fn at(nanos: i128, offset: i32) -> Timestamp {
    let second = i128::from(NANOS);
    Timestamp { seconds: nanos.div_euclid(second) as i64, nanos: nanos.rem_euclid(second) as u32, offset }
}

/// `time.now()`, in UTC. It is the same throughout a request.
pub fn now<'a>(cx: &Context<'a>) -> Result<Timestamp, Fault<'a>> {
    let nanos = match cx.time().duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    };
    Ok(at(nanos, 0))
}

/// `time.truncate(time, step)`. Go counts the steps from the year 1, so a week starts on a Monday.
pub fn truncate<'a>(_: &Context<'a>, time: Timestamp, step: i64) -> Result<Timestamp, Fault<'a>> {
    let nanos = i128::from(time.seconds) * i128::from(NANOS) + i128::from(time.nanos);
    let excess = (nanos - i128::from(FIRST_SECOND) * i128::from(NANOS)).rem_euclid(step.max(1).into());
    Ok(at(nanos - excess, time.offset))
}

/// `time.toCron(time)`, in the zone that the time was written in.
pub fn to_cron<'a>(cx: &Context<'a>, time: Timestamp) -> Result<&'a str, Fault<'a>> {
    let local = time.seconds.saturating_add(time.offset.into());
    let ((_, month, day), clock) = (date(local), local.rem_euclid(DAY));
    // The Unix epoch was a Thursday.
    let weekday = (local.div_euclid(DAY) + 4).rem_euclid(7);
    Ok(cx.print(format_args!("{} {} {day} {month} {weekday}", clock / 60 % 60, clock / 3600)))
}
