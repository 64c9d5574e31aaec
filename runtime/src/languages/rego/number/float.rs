//! Binary floating point with a mantissa of 64 bits, which rounds ties to even.

use num_bigint::{BigInt, BigUint, Sign};

use super::{Decimal, MAX_DIGITS, TOO_LARGE, digits, text};
use crate::languages::context::Context;
use crate::values::Value;

/// `mantissa * 2^exponent`. The mantissa is zero or has its top bit set.
#[derive(Clone, Copy)]
pub(in crate::languages::rego) struct Float {
    pub negative: bool,
    pub(super) mantissa: u64,
    pub(super) exponent: i64,
}

impl Float {
    /// Rounds. Whoever dropped bits that were not zero has set the lowest one, far below the place of rounding.
    pub fn new(negative: bool, wide: u128, exponent: i64) -> Self {
        if wide == 0 {
            return Float { negative, mantissa: 0, exponent: 0 };
        }
        let top = wide << wide.leading_zeros();
        let (high, low) = ((top >> 64) as u64, top as u64);
        let exponent = exponent + 64 - i64::from(wide.leading_zeros());
        match high.checked_add((low > 1 << 63 || low == 1 << 63 && high % 2 == 1).into()) {
            Some(mantissa) => Float { negative, mantissa, exponent },
            None => Float { negative, mantissa: 1 << 63, exponent: exponent + 1 },
        }
    }

    pub fn of(cx: &Context<'_>, value: &Value<'_>) -> Option<Self> {
        match value {
            Value::Int(number) => Some(Float::new(*number < 0, number.unsigned_abs().into(), 0)),
            _ => Float::of_decimal(cx, &Decimal::parse(&text(value)?)?),
        }
    }

    pub fn of_decimal(cx: &Context<'_>, decimal: &Decimal<'_>) -> Option<Self> {
        let scale = decimal.scale();
        if let (Some(digits), -27..=27) = (decimal.small(), scale) {
            let twos = Float::new(decimal.negative, digits.into(), scale);
            let fives = Float::new(false, 5_u128.pow(scale.unsigned_abs() as u32), 0);
            return if scale < 0 { twos.over(fives) } else { Some(twos.times(fives)) };
        }
        let (above, below) = decimal.ratio(cx)?;
        let shift = 100 + below.bits() as i64 - above.bits() as i64;
        let (above, below) = (above << shift.max(0), below << (-shift).max(0));
        let inexact = (&above % &below).bits() > 0;
        Some(Float::new(decimal.negative, u128::try_from(above / below).ok()? | u128::from(inexact), -shift))
    }

    pub fn negated(self) -> Self {
        Float { negative: !self.negative, ..self }
    }

    pub fn plus(self, other: Float) -> Self {
        if self.mantissa == 0 || other.mantissa == 0 {
            return if self.mantissa == 0 { other } else { self };
        }
        let is_larger = (self.exponent, self.mantissa) >= (other.exponent, other.mantissa);
        let (large, small) = if is_larger { (self, other) } else { (other, self) };
        let gap = (large.exponent - small.exponent).min(127);
        let (left, right) = (u128::from(large.mantissa) << 63, u128::from(small.mantissa) << 63);
        let right = right >> gap | u128::from(i64::from(right.trailing_zeros()) < gap);
        let wide = if large.negative == small.negative { left + right } else { left - right };
        Float::new(large.negative, wide, large.exponent - 63)
    }

    pub fn times(self, other: Float) -> Self {
        let wide = u128::from(self.mantissa) * u128::from(other.mantissa);
        Float::new(self.negative != other.negative, wide, self.exponent + other.exponent)
    }

    pub fn over(self, other: Float) -> Option<Self> {
        let (above, below) = (u128::from(self.mantissa) << 64, other.mantissa.into());
        let rest = above.checked_rem(below)? << 8;
        let wide = (above / below) << 8 | (rest / below) | u128::from(!rest.is_multiple_of(below));
        Some(Float::new(self.negative != other.negative, wide, self.exponent - other.exponent - 72))
    }

    pub fn is_whole(&self) -> bool {
        self.exponent + i64::from(self.mantissa.trailing_zeros()) >= 0
    }

    /// Without its fraction.
    pub fn whole_part(self) -> Self {
        let dropped = (-self.exponent).clamp(0, 64);
        Float::new(self.negative && dropped < 64, u128::from(self.mantissa) >> dropped, self.exponent + dropped)
    }

    pub fn truncated(self) -> BigInt {
        let size = BigUint::from(self.mantissa) << self.exponent.max(0) >> (-self.exponent).max(0);
        BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, size)
    }

    pub fn value<'a>(self, cx: &Context<'a>) -> Option<Value<'a>> {
        if self.is_whole() && self.exponent <= 0 {
            let size = i128::from(self.mantissa) >> -self.exponent;
            if let Ok(number) = i64::try_from(if self.negative { -size } else { size }) {
                return Some(Value::Int(number));
            }
        } else if self.exponent.abs() > i64::from(MAX_DIGITS) * 4 {
            return cx.fail(TOO_LARGE);
        }
        Some(Value::Number(cx.arena().alloc_str(&digits::shortest(self))))
    }
}
