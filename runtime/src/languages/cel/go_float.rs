//! Reads a double as Go does: also in hexadecimal and with underscores, and never rounding up to infinity.

pub(crate) fn parse(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.eq_ignore_ascii_case("nan") {
        return (unsigned.len() == text.len()).then_some(f64::NAN);
    }
    let magnitude = if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        f64::INFINITY
    } else {
        finite(unsigned).filter(|number| number.is_finite())?
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn finite(text: &str) -> Option<f64> {
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    if text.contains('_') {
        let radix: u32 = if hex.is_some() { 16 } else { 10 };
        let digit = |c: char| c.is_digit(radix);
        let separates =
            |(at, _)| (text[..at].ends_with(digit) || (hex.is_some() && at == 2)) && text[at + 1..].starts_with(digit);
        return if text.match_indices('_').all(separates) { finite(&text.replace('_', "")) } else { None };
    }
    match hex {
        Some(digits) => hexadecimal(digits),
        None if text.starts_with(['+', '-']) => None,
        None => text.parse().ok(),
    }
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let power_digits = power.strip_prefix(['+', '-']).unwrap_or(power);
    if whole.len() + fraction.len() == 0 || power_digits.is_empty() {
        return None;
    }
    let size =
        power_digits.chars().try_fold(0, |size, c| Some((size * 10 + i64::from(c.to_digit(10)?)).min(1 << 40)))?;
    let mut exponent = if power.starts_with('-') { -size } else { size } - 4 * fraction.len() as i64;
    let mut mantissa: u128 = 0;
    for c in whole.chars().chain(fraction.chars()) {
        let digit: u128 = c.to_digit(16)?.into();
        if mantissa >> 64 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // A digit this far down can only break a tie.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    Some(scale(mantissa, exponent))
}

/// `mantissa × 2^exponent`, rounded once, to even.
fn scale(mantissa: u128, exponent: i64) -> f64 {
    let excess = (i64::from(u128::BITS - mantissa.leading_zeros()) - 53).max(-1074 - exponent).max(0);
    if mantissa == 0 || excess > 100 {
        return 0.0;
    }
    let kept = mantissa >> excess;
    let doubled_rest = (mantissa - (kept << excess)) << 1;
    let rounded = kept + u128::from(doubled_rest + (kept & 1) > 1 << excess);
    // In two halves, each of which is a normal double.
    let exponent = (exponent + excess).min(2000);
    let power = |exponent| f64::from_bits(((exponent + 1023) as u64) << 52);
    rounded as f64 * power(exponent / 2) * power(exponent - exponent / 2)
}
