//! The common form of a quantity: a 64-bit integer times a power of ten.

use std::cmp::Ordering;

/// `value × 10^scale`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scaled {
    pub value: i64,
    pub scale: i32,
}

impl Scaled {
    /// The value in units of `10^scale`, if those are no larger than its own and it fits.
    pub fn at_scale(self, scale: i32) -> Option<i64> {
        let places = u32::try_from(i64::from(self.scale) - i64::from(scale)).ok()?;
        if self.value == 0 { Some(0) } else { self.value.checked_mul(10i64.checked_pow(places)?) }
    }

    #[inline]
    pub fn compare(self, other: Scaled) -> Ordering {
        // An operand that overflows at the other's scale is the larger in magnitude.
        let against = |coarse: Scaled, fine: Scaled| {
            coarse.at_scale(fine.scale).map_or(coarse.value.cmp(&0), |value| value.cmp(&fine.value))
        };
        match self.scale.cmp(&other.scale) {
            Ordering::Equal => self.value.cmp(&other.value),
            Ordering::Greater => against(self, other),
            Ordering::Less => against(other, self).reverse(),
        }
    }

    /// The sum, at the finer scale. A zero has no say in the scale.
    pub fn checked_add(self, other: Scaled) -> Option<Scaled> {
        match (self.value, other.value) {
            (_, 0) => Some(self),
            (0, _) => Some(other),
            _ => {
                let scale = self.scale.min(other.scale);
                Some(Scaled { value: self.at_scale(scale)?.checked_add(other.at_scale(scale)?)?, scale })
            }
        }
    }

    pub fn to_float(self) -> f64 {
        self.value as f64 * power_of_ten(self.scale.into())
    }
}

/// A power of ten with the rounding of Go's `math.Pow10`, which combines one factor below 1e32 with one above.
pub(crate) fn power_of_ten(exponent: i64) -> f64 {
    const LOW: [f64; 32] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
    ];
    const LARGE: [f64; 10] = [1e0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288];
    const SMALL: [f64; 11] = [1e0, 1e-32, 1e-64, 1e-96, 1e-128, 1e-160, 1e-192, 1e-224, 1e-256, 1e-288, 1e-320];
    let size = exponent.unsigned_abs() as usize;
    match exponent {
        309.. => f64::INFINITY,
        0..=308 => LARGE[size / 32] * LOW[size % 32],
        -323..0 => SMALL[size / 32] / LOW[size % 32],
        _ => 0.0,
    }
}
