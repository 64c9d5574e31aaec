//! Quantities as an object holds them: their canonical text, and the sums and comparisons that defaults need.

use std::fmt;

use bumpalo::Bump;

use crate::languages::cel::quantity::Literal;
use crate::values::Value;

const ONE: i128 = 1_000_000_000;
const MILLI: i128 = 1_000_000;
/// From `10^-9`, in steps of `10^3`.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From `2^10`, in steps of `2^10`.
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// An amount, and how it is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    /// The amount, in billionths.
    pub nanos: i128,
    notation: Notation,
}

impl Quantity {
    /// The quantity in a decoded field.
    pub fn of(value: &Value<'_>) -> Option<Quantity> {
        Quantity::parse(value.as_str()?)
    }

    /// The quantity that a text spells.
    pub fn parse(text: &str) -> Option<Quantity> {
        let (literal, notation) = parse(text)?;
        amount(&literal, notation)
    }

    /// A sum is written in the notation of its first term that is not zero.
    pub fn plus(self, other: Quantity) -> Quantity {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Quantity { nanos: self.nanos.saturating_add(other.nanos), notation }
    }

    /// The greater, or else the first.
    pub fn max(self, other: Quantity) -> Quantity {
        if other.nanos > self.nanos { other } else { self }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return formatter.write_str("0");
        }
        if self.notation == Notation::Binary && self.nanos % ONE == 0 && (self.nanos / ONE).abs() >= 1024 {
            let whole = self.nanos / ONE;
            let steps = (whole.trailing_zeros() as usize / 10).min(BINARY.len());
            let suffix = steps.checked_sub(1).map_or("", |step| BINARY[step]);
            return write!(formatter, "{}{suffix}", whole >> (10 * steps));
        }
        let (mut number, mut steps): (i128, usize) = (self.nanos, 0);
        while number % 1000 == 0 {
            (number, steps) = (number / 1000, steps + 1);
        }
        match DECIMAL.get(steps) {
            Some(suffix) if self.notation != Notation::Exponent || suffix.is_empty() => {
                write!(formatter, "{number}{suffix}")
            }
            _ => write!(formatter, "{number}e{}", steps as i64 * 3 - 9),
        }
    }
}

/// The text that the API server writes back, or `None` if this is no quantity. A list of resources rounds up to millis.
pub fn canonical<'a>(arena: &'a Bump, text: &'a str, to_millis: bool) -> Option<&'a str> {
    let text = text.trim();
    let (literal, notation) = parse(text)?;
    // Beyond 10^29, which is of no use as a resource, the text stays as it is.
    let Some(mut quantity) = amount(&literal, notation) else { return Some(text) };
    if to_millis && quantity.nanos % MILLI != 0 {
        quantity.nanos = (quantity.nanos / MILLI + quantity.nanos.signum()).saturating_mul(MILLI);
    } else if looks_canonical(&literal) {
        return Some(text);
    }
    Some(bumpalo::format!(in arena, "{}", quantity).into_bump_str())
}

/// The API server's words for a text that is no quantity.
pub(crate) fn fault(text: &str) -> String {
    Literal::parse(text.trim())
        .map_or_else(|fault| fault.to_string(), |_| "unable to parse quantity's suffix".to_owned())
}

fn parse(text: &str) -> Option<(Literal<'_>, Notation)> {
    let literal = Literal::parse(text).ok()?;
    let notation = match text.split_once(['e', 'E']) {
        _ if literal.shift > 0 => Notation::Binary,
        // An exponent beyond 32 bits is refused here, where CEL wraps it around.
        Some((_, power)) if !power.is_empty() => power.parse::<i32>().ok().map(|_| Notation::Exponent)?,
        _ => Notation::Decimal,
    };
    Some((literal, notation))
}

/// The number that the digits spell, without the point.
fn number(whole: &[u8], fraction: &[u8]) -> Option<u128> {
    whole
        .iter()
        .chain(fraction)
        .try_fold(0u128, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))
}

/// The API server keeps the text of these, though some, such as `+1` and `1.500`, are not canonical.
fn looks_canonical(literal: &Literal<'_>) -> bool {
    let &Literal { whole, fraction, exponent, shift, .. } = literal;
    let count = whole.len() + fraction.len();
    if shift > 0 {
        let is_short = fraction.is_empty() && count + shift as usize * 3 / 10 <= 14;
        return is_short && number(whole, fraction).is_some_and(|number| !number.is_multiple_of(8));
    }
    let scale = i64::from(exponent) - fraction.len() as i64;
    let zeros = whole.iter().chain(fraction).rev().take_while(|digit| **digit == b'0').count();
    !whole.is_empty() && count <= 18 && scale >= -9 && scale % 3 == 0 && zeros < 3
}

/// Rounded away from zero to nanos.
fn amount(literal: &Literal<'_>, notation: Notation) -> Option<Quantity> {
    let significant = literal.fraction.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1);
    let number = number(literal.whole, &literal.fraction[..significant])?.checked_mul(1 << literal.shift)?;
    let places = i64::from(literal.exponent) + 9 - significant as i64;
    let factor = u32::try_from(places.abs()).ok().and_then(|places| 10u128.checked_pow(places));
    let nanos = match places {
        _ if number == 0 => 0,
        0.. => number.checked_mul(factor?)?,
        _ => factor.map_or(1, |factor| number.div_ceil(factor)),
    };
    let nanos = i128::try_from(nanos).ok()?;
    let nanos = if notation == Notation::Binary { nanos.min(i128::from(i64::MAX) * ONE) } else { nanos };
    Some(Quantity { nanos: if literal.negative { -nanos } else { nanos }, notation })
}

#[cfg(test)]
mod tests {
    #[test]
    fn extreme_quantities_do_not_overflow() {
        let long = "9".repeat(60);
        for (text, expected) in [
            ("1e2147483647", Some("1e2147483647")),
            ("1e-2147483648", Some("1e-9")),
            ("0e999", Some("0")),
            ("-0.0000000001", Some("-1n")),
            (&long, Some(long.as_str())),
            ("", None),
            ("1e", None),
            ("1é", None),
        ] {
            assert_eq!(super::canonical(&bumpalo::Bump::new(), text, false), expected, "{text}");
        }
    }
}
