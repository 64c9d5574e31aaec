//! The accessors of timestamps and durations.

use super::Entry;
use super::signature::{Row, row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("timestamp.getFullYear() -> int", Entry::Typed("time::accessors::full_year")),
    row("timestamp.getFullYear(string) -> int", Entry::Typed("time::accessors::full_year_in")),
    row("timestamp.getMonth() -> int", Entry::Typed("time::accessors::month")),
    row("timestamp.getMonth(string) -> int", Entry::Typed("time::accessors::month_in")),
    row("timestamp.getDate() -> int", Entry::Typed("time::accessors::day")),
    row("timestamp.getDate(string) -> int", Entry::Typed("time::accessors::day_in")),
    row("timestamp.getDayOfMonth() -> int", Entry::Typed("time::accessors::day_of_month")),
    row("timestamp.getDayOfMonth(string) -> int", Entry::Typed("time::accessors::day_of_month_in")),
    row("timestamp.getDayOfYear() -> int", Entry::Typed("time::accessors::day_of_year")),
    row("timestamp.getDayOfYear(string) -> int", Entry::Typed("time::accessors::day_of_year_in")),
    row("timestamp.getDayOfWeek() -> int", Entry::Typed("time::accessors::day_of_week")),
    row("timestamp.getDayOfWeek(string) -> int", Entry::Typed("time::accessors::day_of_week_in")),
    row("timestamp.getHours() -> int", Entry::Typed("time::accessors::hours")),
    row("timestamp.getHours(string) -> int", Entry::Typed("time::accessors::hours_in")),
    row("timestamp.getMinutes() -> int", Entry::Typed("time::accessors::minutes")),
    row("timestamp.getMinutes(string) -> int", Entry::Typed("time::accessors::minutes_in")),
    row("timestamp.getSeconds() -> int", Entry::Typed("time::accessors::seconds")),
    row("timestamp.getSeconds(string) -> int", Entry::Typed("time::accessors::seconds_in")),
    row("timestamp.getMilliseconds() -> int", Entry::Typed("time::accessors::milliseconds")),
    row("timestamp.getMilliseconds(string) -> int", Entry::Typed("time::accessors::milliseconds_in")),
    row("duration.getHours() -> int", Entry::Typed("time::accessors::total_hours")),
    row("duration.getMinutes() -> int", Entry::Typed("time::accessors::total_minutes")),
    row("duration.getSeconds() -> int", Entry::Typed("time::accessors::total_seconds")),
    row("duration.getMilliseconds() -> int", Entry::Typed("time::accessors::total_milliseconds")),
];
