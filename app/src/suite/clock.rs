//! The time that a test gives to Rego's `time.now_ns`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// What [`parse`] takes. Rego counts nanoseconds in 64 bits, which sets the range.
pub(super) const FORM: &str = "a time such as 2030-01-31T12:00:00Z, in the years 1678 to 2261";

pub(super) fn parse(text: &str) -> Option<SystemTime> {
    let nanos = i64::try_from(text.parse::<jiff::Timestamp>().ok()?.as_nanosecond()).ok()?;
    let distance = Duration::from_nanos(nanos.unsigned_abs());
    if nanos < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) }
}
