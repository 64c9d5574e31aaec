//! The other form of a quantity: a decimal of many digits. Its size is fixed, so no exponent can cost time or memory.

use std::cmp::Ordering;

use super::scaled::{Scaled, power_of_ten};

/// Enough for any finite double, down to the nanos.
pub(crate) const DIGITS: usize = 480;

/// `±digits × 10^exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Decimal {
    pub negative: bool,
    exponent: i64,
    /// The number of digits up to the highest that is not zero.
    len: usize,
    /// The least significant first.
    digits: [u8; DIGITS],
}

impl From<Scaled> for Decimal {
    fn from(scaled: Scaled) -> Self {
        let mut decimal = Decimal::zero(scaled.value < 0, scaled.scale.into());
        let mut rest = scaled.value.unsigned_abs();
        while rest > 0 {
            decimal.digits[decimal.len] = (rest % 10) as u8;
            decimal.len += 1;
            rest /= 10;
        }
        decimal
    }
}

impl Decimal {
    pub fn zero(negative: bool, exponent: i64) -> Self {
        Decimal { negative, exponent, len: 0, digits: [0; DIGITS] }
    }

    /// Sets the digit of `10^place`, which was zero. `None` if there is no room for it.
    pub fn set(&mut self, place: i64, digit: u8) -> Option<()> {
        if digit != 0 {
            let index = usize::try_from(place - self.exponent).ok()?;
            *self.digits.get_mut(index)? = digit;
            self.len = self.len.max(index + 1);
        }
        Some(())
    }

    fn digit(&self, place: i64) -> i64 {
        usize::try_from(place - self.exponent)
            .ok()
            .and_then(|index| self.digits.get(index))
            .map_or(0, |digit| (*digit).into())
    }

    /// The place above its highest digit; for zero, the lowest of all.
    fn end(&self) -> i64 {
        if self.len == 0 { i64::MIN } else { self.exponent + self.len as i64 }
    }

    pub fn sign(&self) -> i64 {
        i64::from(self.len != 0) * if self.negative { -1 } else { 1 }
    }

    pub fn compare_magnitude(&self, other: &Decimal) -> Ordering {
        self.end().cmp(&other.end()).then_with(|| {
            (self.exponent.min(other.exponent)..self.end())
                .rev()
                .map(|place| self.digit(place).cmp(&other.digit(place)))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        })
    }

    pub fn compare(&self, other: &Decimal) -> Ordering {
        self.sign()
            .cmp(&other.sign())
            .then_with(|| if self.negative { other.compare_magnitude(self) } else { self.compare_magnitude(other) })
    }

    /// The sum, at the lower exponent. `None` if it has too many digits.
    pub fn checked_add(&self, other: &Decimal) -> Option<Decimal> {
        let (large, small) = if self.compare_magnitude(other).is_ge() { (self, other) } else { (other, self) };
        let mut sum = Decimal::zero(large.negative, self.exponent.min(other.exponent));
        if large.end() > sum.exponent + DIGITS as i64 {
            return None;
        }
        let sign = large.sign() * small.sign();
        let mut carry: i64 = 0;
        for place in sum.exponent..=large.end() {
            let column = large.digit(place) + sign * small.digit(place) + carry;
            sum.set(place, column.rem_euclid(10) as u8)?;
            carry = column.div_euclid(10);
        }
        Some(sum)
    }

    /// Rounds the digits to a double and then scales that, so the result is rounded twice, as in the API server.
    pub fn to_float(&self) -> f64 {
        let mut text = self.digits.map(|digit| b'0' + digit);
        let text = &mut text[..self.len];
        text.reverse();
        let digits = str::from_utf8(text).ok().and_then(|text| text.parse().ok()).unwrap_or(0.0);
        self.sign() as f64 * digits * power_of_ten(self.exponent)
    }
}
