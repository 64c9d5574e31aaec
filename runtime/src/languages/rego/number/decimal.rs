//! A number's text, taken apart.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::{MAX_DIGITS, TOO_LARGE};
use crate::languages::context::Context;

pub(in crate::languages::rego) struct Decimal<'t> {
    pub negative: bool,
    whole: &'t str,
    fraction: &'t str,
    exponent: i64,
}

fn signed(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'t> Decimal<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let (negative, text) = signed(text);
        let (digits, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let (is_small, power) = signed(power);
        if whole.len() + fraction.len() == 0 || power.is_empty() || ![whole, fraction, power].into_iter().all(is_digits)
        {
            return None;
        }
        let size = power.parse().unwrap_or(i64::MAX).min(1 << 60);
        Some(Decimal { negative, whole, fraction, exponent: if is_small { -size } else { size } })
    }

    /// From the first that is not zero.
    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|byte| byte - b'0').skip_while(|digit| *digit == 0)
    }

    /// The power of ten of the last digit.
    pub fn scale(&self) -> i64 {
        self.exponent - self.fraction.len() as i64
    }

    /// The digits as one integer, if they fit.
    pub fn small(&self) -> Option<u64> {
        self.digits().try_fold(0, |sum: u64, digit| sum.checked_mul(10)?.checked_add(digit.into()))
    }

    /// The magnitude, as a numerator and a denominator.
    pub fn ratio(&self, cx: &Context<'_>) -> Option<(BigUint, BigUint)> {
        let digits: Vec<_> = self.digits().collect();
        if self.scale().unsigned_abs().max(digits.len() as u64) > MAX_DIGITS.into() {
            return cx.fail(TOO_LARGE);
        }
        let power = |exponent: i64| BigUint::from(10_u8).pow(exponent.max(0) as u32);
        Some((BigUint::from_radix_be(&digits, 10)? * power(self.scale()), power(-self.scale())))
    }

    pub fn compare(&self, other: &Decimal<'_>) -> Ordering {
        let lengths = [self.digits().count(), other.digits().count()];
        let sign = |negative, length| i8::from(length > 0) * if negative { -1 } else { 1 };
        let signs: [i8; 2] = [sign(self.negative, lengths[0]), sign(other.negative, lengths[1])];
        if signs[0] != signs[1] || signs[0] == 0 {
            return signs[0].cmp(&signs[1]);
        }
        let longest = lengths[0].max(lengths[1]);
        let order = (self.scale() + lengths[0] as i64).cmp(&(other.scale() + lengths[1] as i64)).then_with(|| {
            let zeros = std::iter::repeat(0);
            self.digits().chain(zeros.clone()).take(longest).cmp(other.digits().chain(zeros).take(longest))
        });
        if self.negative { order.reverse() } else { order }
    }
}
