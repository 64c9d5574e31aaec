//! Reads a CronJob's schedule as the API server's cron library does.

use super::causes::quoted;

/// One of a schedule's five fields. `names` stand for the numbers from `first` on.
struct Unit {
    name: &'static str,
    first: i64,
    last: i64,
    names: &'static [&'static str],
}

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const UNITS: [Unit; 5] = [
    Unit { name: "minute", first: 0, last: 59, names: &[] },
    Unit { name: "hour", first: 0, last: 23, names: &[] },
    Unit { name: "day of the month", first: 1, last: 31, names: &[] },
    Unit { name: "month", first: 1, last: 12, names: MONTHS },
    Unit { name: "day of the week", first: 0, last: 6, names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];
const DESCRIPTORS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// The error says how to mend it.
pub(super) fn check(schedule: &str) -> Result<(), String> {
    if DESCRIPTORS.contains(&schedule) || schedule.strip_prefix("@every ").is_some_and(is_duration) {
        return Ok(());
    }
    if schedule.starts_with('@') {
        return Err(format!("use one of {}, or @every with a duration such as 1h30m", DESCRIPTORS.join(", ")));
    }
    let count = schedule.split_whitespace().count();
    if count != UNITS.len() {
        return Err(format!("give 5 fields, not {count}: minute, hour, day of the month, month and day of the week"));
    }
    for (field, unit) in schedule.split_whitespace().zip(&UNITS) {
        if let Some(range) = field.split(',').find(|range| !range.is_empty() && !unit.accepts(range)) {
            let (Unit { name, first, last, .. }, range) = (unit, quoted(range));
            return Err(format!(
                "{range} is no {name}: use *, a number from {first} to {last} or a rising range, with an optional /STEP"
            ));
        }
    }
    Ok(())
}

impl Unit {
    fn accepts(&self, range: &str) -> bool {
        let (range, step) = range.split_once('/').unwrap_or((range, "1"));
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        let is_rising = || self.number(low).zip(self.number(high)).is_some_and(|(low, high)| low <= high);
        step.parse::<i64>().is_ok_and(i64::is_positive) && (matches!(low, "*" | "?") || is_rising())
    }

    fn number(&self, text: &str) -> Option<i64> {
        let named = (self.first..).zip(self.names).find(|(_, name)| name.eq_ignore_ascii_case(text));
        named.map(|(number, _)| number).or(text.parse().ok()).filter(|it| (self.first..=self.last).contains(it))
    }
}

/// Whether it has the form of a Go duration.
fn is_duration(text: &str) -> bool {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return true;
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    loop {
        let (number, tail) = rest.split_at(rest.find(|letter| !is_numeric(letter)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        if number.parse::<f64>().is_err() || !matches!(unit, "ns" | "us" | "µs" | "μs" | "ms" | "s" | "m" | "h") {
            return false;
        }
        if tail.is_empty() {
            return true;
        }
        rest = tail;
    }
}
