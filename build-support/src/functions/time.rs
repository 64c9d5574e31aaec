//! The accessors of timestamps and durations.

use super::signature::{Row, row};
use super::symbol::typed;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("timestamp.getFullYear() -> int", typed!(time::accessors::full_year)),
    row("timestamp.getFullYear(string) -> int", typed!(time::accessors::full_year_in)),
    row("timestamp.getMonth() -> int", typed!(time::accessors::month)),
    row("timestamp.getMonth(string) -> int", typed!(time::accessors::month_in)),
    row("timestamp.getDate() -> int", typed!(time::accessors::day)),
    row("timestamp.getDate(string) -> int", typed!(time::accessors::day_in)),
    row("timestamp.getDayOfMonth() -> int", typed!(time::accessors::day_of_month)),
    row("timestamp.getDayOfMonth(string) -> int", typed!(time::accessors::day_of_month_in)),
    row("timestamp.getDayOfYear() -> int", typed!(time::accessors::day_of_year)),
    row("timestamp.getDayOfYear(string) -> int", typed!(time::accessors::day_of_year_in)),
    row("timestamp.getDayOfWeek() -> int", typed!(time::accessors::day_of_week)),
    row("timestamp.getDayOfWeek(string) -> int", typed!(time::accessors::day_of_week_in)),
    row("timestamp.getHours() -> int", typed!(time::accessors::hours)),
    row("timestamp.getHours(string) -> int", typed!(time::accessors::hours_in)),
    row("timestamp.getMinutes() -> int", typed!(time::accessors::minutes)),
    row("timestamp.getMinutes(string) -> int", typed!(time::accessors::minutes_in)),
    row("timestamp.getSeconds() -> int", typed!(time::accessors::seconds)),
    row("timestamp.getSeconds(string) -> int", typed!(time::accessors::seconds_in)),
    row("timestamp.getMilliseconds() -> int", typed!(time::accessors::milliseconds)),
    row("timestamp.getMilliseconds(string) -> int", typed!(time::accessors::milliseconds_in)),
    row("duration.getHours() -> int", typed!(time::accessors::total_hours)),
    row("duration.getMinutes() -> int", typed!(time::accessors::total_minutes)),
    row("duration.getSeconds() -> int", typed!(time::accessors::total_seconds)),
    row("duration.getMilliseconds() -> int", typed!(time::accessors::total_milliseconds)),
];
