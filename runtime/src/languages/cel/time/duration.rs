//! Reads Go's durations, such as `-1h30.5m`.

/// The nanoseconds that the text stands for.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: u64 = 0;
    loop {
        let in_number = |c: char| c == '.' || c.is_ascii_digit();
        let (number, tail) = rest.split_at(rest.find(|c| !in_number(c))?);
        let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
        total = total.checked_add(term(number, nanos_in(unit)?)?)?;
        rest = tail;
        if rest.is_empty() {
            return if text.starts_with('-') { 0i64.checked_sub_unsigned(total) } else { i64::try_from(total).ok() };
        }
    }
}

fn nanos_in(unit: &str) -> Option<u64> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    })
}

fn term(number: &str, unit: u64) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.len() + fraction.len() == 0 || fraction.contains('.') {
        return None;
    }
    let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
    // Go keeps the digits of the fraction that fit in 63 bits, and scales them as doubles.
    let (mut numerator, mut denominator): (u64, f64) = (0, 1.0);
    for digit in fraction.bytes() {
        let longer = numerator.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
        if longer > 1 << 63 {
            break;
        }
        (numerator, denominator) = (longer, denominator * 10.0);
    }
    whole.checked_mul(unit)?.checked_add((numerator as f64 * (unit as f64 / denominator)) as u64)
}
