//! Reads a quantity's text, and picks the form in which the API server would hold it.

use crate::languages::cel::fault;
use crate::values::Fault;
use crate::values::opaque::decimal::{DIGITS, Decimal};
use crate::values::opaque::scaled::Scaled;

/// Nothing is finer than `10^NANO`: the rest is rounded away from zero.
const NANO: i32 = -9;

/// A quantity's text, taken apart. Defaulting in `celadmit-manifest` reads quantities through it too.
#[derive(Debug)]
pub struct Literal<'t> {
    /// Whether it starts with `-`.
    pub negative: bool,
    /// The digits before the point, without leading zeros.
    pub whole: &'t [u8],
    /// The digits after the point.
    pub fraction: &'t [u8],
    /// `.` and `Mi` have none, and are zero in the scaled form.
    pub(super) has_digits: bool,
    /// The suffix as a power of ten, or 0.
    pub exponent: i32,
    /// The suffix as a power of two, or 0.
    pub shift: u32,
}

#[inline]
fn split_while(text: &[u8], keep: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !keep(byte)).unwrap_or(text.len()))
}

#[inline]
fn unsigned(text: &[u8]) -> &[u8] {
    if let [b'+' | b'-', rest @ ..] = text { rest } else { text }
}

const MALFORMED: Fault<'static> =
    fault!("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'");

/// The powers of ten and of two that a suffix stands for.
#[inline]
fn powers(suffix: &[u8]) -> Result<(i32, u32), Fault<'static>> {
    Ok(match suffix {
        b"" => (0, 0),
        b"n" => (-9, 0),
        b"u" => (-6, 0),
        b"m" => (-3, 0),
        b"k" => (3, 0),
        b"M" => (6, 0),
        b"G" => (9, 0),
        b"T" => (12, 0),
        b"P" => (15, 0),
        b"E" => (18, 0),
        b"Ki" => (0, 10),
        b"Mi" => (0, 20),
        b"Gi" => (0, 30),
        b"Ti" => (0, 40),
        b"Pi" => (0, 50),
        b"Ei" => (0, 60),
        _ => (exponent(suffix)?, 0),
    })
}

fn exponent(suffix: &[u8]) -> Result<i32, Fault<'static>> {
    let (_, rest) = split_while(suffix, |byte| b"eEinumkKMGTP".contains(byte));
    if !unsigned(rest).iter().all(u8::is_ascii_digit) {
        return Err(MALFORMED);
    }
    let number = match suffix {
        [b'e' | b'E', number @ ..] => str::from_utf8(number).ok().and_then(|number| number.parse().ok()),
        _ => None,
    };
    // The API server truncates it too.
    number.map(|number: i64| number as i32).ok_or(fault!("unable to parse quantity's suffix"))
}

impl<'t> Literal<'t> {
    /// Fails with the API server's message if the text is no quantity.
    #[inline]
    pub fn parse(text: &'t str) -> Result<Self, Fault<'static>> {
        if text.is_empty() {
            return Err(MALFORMED);
        }
        let (digits, rest): (&[u8], &[u8]) = split_while(unsigned(text.as_bytes()), u8::is_ascii_digit);
        let (fraction, suffix): (&[u8], &[u8]) = match rest {
            [b'.', rest @ ..] => split_while(rest, u8::is_ascii_digit),
            _ => (&[], rest),
        };
        let (exponent, shift) = powers(suffix)?;
        let (_, whole) = split_while(digits, |digit| *digit == b'0');
        let has_digits = digits.len() + fraction.len() > 0;
        Ok(Literal { negative: text.starts_with('-'), whole, fraction, has_digits, exponent, shift })
    }

    /// The scaled form, where the API server's cautious count of digits allows it.
    #[inline]
    pub(super) fn to_scaled(&self) -> Option<Scaled> {
        let digits = self.whole.len().max(1) + self.fraction.len();
        let fits = match self.shift {
            0 => digits <= 18,
            shift => self.fraction.is_empty() && digits + shift as usize * 3 / 10 <= 14,
        };
        let scale = self.exponent.wrapping_sub(self.fraction.len() as i32);
        if !fits || scale < NANO {
            return None;
        }
        let append = |value, digit| value * 10 + i64::from(digit - b'0');
        let value: i64 = self.whole.iter().chain(self.fraction).fold(0, append) << self.shift;
        Some(Scaled { value: if self.negative { -value } else { value }, scale })
    }

    /// The decimal form, or `None` if it has too many digits.
    #[inline(never)]
    pub(super) fn to_decimal(&self) -> Result<Option<Decimal>, Fault<'static>> {
        if !self.has_digits {
            return Err(fault!("unable to parse numeric part of quantity"));
        }
        let exact = self.round();
        if self.shift == 0 {
            return Ok(exact);
        }
        // Only a binary suffix is capped.
        let cap = Scaled { value: if self.negative { -i64::MAX } else { i64::MAX }, scale: 0 }.into();
        Ok(Some(exact.filter(|exact| exact.compare_magnitude(&cap).is_le()).unwrap_or(cap)))
    }

    fn round(&self) -> Option<Decimal> {
        let nano: i64 = NANO.into();
        let lowest = i64::from(self.exponent) - self.fraction.len() as i64;
        if self.whole.is_empty() && self.fraction.iter().all(|digit| *digit == b'0') {
            return Some(Decimal::zero(false, lowest));
        }
        // A number too large to count in nanos keeps only its highest places. Its double is infinite either way.
        let end = i64::from(self.exponent) + self.whole.len() as i64;
        let mut decimal = Decimal::zero(self.negative, nano.max(end - DIGITS as i64));
        let mut digits = self.whole.iter().chain(self.fraction).rev();
        let mut carry: u64 = 0;
        let mut inexact = false;
        for place in lowest.. {
            let column = match digits.next() {
                Some(digit) => (u64::from(digit - b'0') << self.shift) + carry,
                None if carry > 0 => carry,
                None => break,
            };
            carry = column / 10;
            if place < nano {
                inexact |= !column.is_multiple_of(10);
            } else {
                decimal.set(place, (column % 10) as u8)?;
            }
        }
        if inexact {
            decimal.checked_add(&Scaled { value: if self.negative { -1 } else { 1 }, scale: NANO }.into())
        } else {
            Some(decimal)
        }
    }
}
