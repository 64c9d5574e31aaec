//! The accessors of timestamps and durations.

use super::{context, show};
use crate::languages::cel::time::accessors::*;
use crate::languages::cel::time::string_to_timestamp;

#[test]
fn parts_are_those_in_utc_unless_a_zone_is_given() {
    let cx = &context();
    let time = string_to_timestamp(cx, "1969-01-01T01:02:03.456+02:00").unwrap();
    let utc = [full_year, month, day, day_of_month, day_of_year, day_of_week, hours, minutes, seconds, milliseconds];
    assert_eq!(utc.map(|part| part(cx, time).unwrap()), [1968, 11, 31, 30, 365, 2, 23, 2, 3, 456]);
    let date = [full_year_in, month_in, day_in, day_of_month_in, day_of_year_in, day_of_week_in];
    assert_eq!(date.map(|part| part(cx, time, "Asia/Kolkata").unwrap()), [1969, 0, 1, 0, 0, 3]);
    let clock = [hours_in, minutes_in, seconds_in, milliseconds_in];
    assert_eq!(clock.map(|part| part(cx, time, "Asia/Kolkata").unwrap()), [4, 32, 3, 456]);
}

#[test]
fn zones_are_read_as_go_reads_them() {
    let cx = &context();
    let summer = "2031-07-01T12:00:00Z";
    for (time, zone, want) in [
        (summer, "Europe/Paris", "14"),
        ("2031-01-01T12:00:00Z", "Europe/Paris", "13"),
        ("9999-12-31T23:59:59Z", "Australia/Sydney", "10"),
        ("0001-01-01T00:00:00Z", "America/Chicago", "18"),
        (summer, "", "12"),
        (summer, "-0:30", "11"),
        (summer, "25:120", "15"),
        (summer, "./Europe//Paris", "14"),
        (summer, "europe/paris", "!unknown time zone europe/paris"),
        (summer, "utc", "!unknown time zone utc"),
        (summer, "Europe", "!is a directory"),
        (summer, "UTC/", "!not a directory"),
        (summer, "U\0TC", "!invalid argument"),
        (summer, &"x".repeat(256), "!file name too long"),
        (summer, "../UTC", "!time: invalid location name"),
        (summer, "1:2:3", "!strconv.Atoi: parsing \"2:3\": invalid syntax"),
        (summer, ":", "!strconv.Atoi: parsing \"\": invalid syntax"),
    ] {
        assert_eq!(show(hours_in(cx, string_to_timestamp(cx, time).unwrap(), zone)), want, "{zone}");
    }
}

#[test]
fn a_duration_counts_whole_units_through_a_double() {
    let cx = &context();
    let units = [total_hours, total_minutes, total_seconds, total_milliseconds];
    assert_eq!(units.map(|total| total(cx, -5_430_999_900_000).unwrap()), [-1, -90, -5430, -5_430_999]);
    assert_eq!(total_hours(cx, 1_000_000 * 3_600_000_000_000 - 1).unwrap(), 1_000_000);
}
