//! The operators that are no library calls: logic, equality, `in` on constants, and `orValue`.

use super::Context;
use crate::languages::cel::{arithmetic, cost};
use crate::values::{Fault, Test, Value, same};

/// `left && right`, once `left` is known not to be false. A false operand absorbs the other's error.
#[inline(always)]
pub fn and<'a>(left: Test<'a>, right: Test<'a>) -> Test<'a> {
    if left.is_ok() || matches!(right, Ok(false)) { right } else { left }
}

/// `left || right`, once `left` is known not to be true. A true operand absorbs the other's error.
#[inline(always)]
pub fn or<'a>(left: Test<'a>, right: Test<'a>) -> Test<'a> {
    if left.is_ok() || matches!(right, Ok(true)) { right } else { left }
}

/// `!operand`.
#[inline(always)]
pub fn not(operand: Test<'_>) -> Test<'_> {
    Ok(!operand?)
}

/// `left.orValue(…)`, or `None` where the argument is the result. What is no optional passes through.
#[inline(always)]
pub fn or_value<'a>(left: &Value<'a>) -> Option<Value<'a>> {
    match left {
        Value::Optional(inner) => inner.copied(),
        _ => Some(*left),
    }
}

impl<'a> Context<'a> {
    /// `left == right`, with its cost.
    #[inline(never)]
    pub fn equal(&self, left: &Value<'a>, right: &Value<'a>) -> Test<'a> {
        self.compare(left, right, true)
    }

    /// `left != right`, with its cost.
    #[inline(never)]
    pub fn unequal(&self, left: &Value<'a>, right: &Value<'a>) -> Test<'a> {
        not(self.compare(left, right, false))
    }

    /// `left == 'text'`, for a constant of at most ten characters, which costs a unit unless `left` is empty.
    #[inline]
    pub fn equal_word(&self, left: &Value<'a>, word: &'static str, chars: u32) -> Test<'a> {
        match left {
            Value::Str(text, length) => self.paid(u64::from(*length.min(&chars) != 0), Ok(*text == word)),
            _ => self.equal(left, &Value::Str(word, chars)),
        }
    }

    /// `left + 'text'` where the checker has settled on strings, with its cost. Most messages end so.
    #[inline(never)]
    pub fn append(&self, left: &Value<'a>, text: &'static str, chars: u32) -> &'a Value<'a> {
        let right = Value::Str(text, chars);
        let sum = match *left {
            Value::Error(_) => *left,
            _ => Value::of(arithmetic::add(self, left, &right)),
        };
        self.charge(cost::concatenation(&[left, &right], &sum));
        self.keep(sum)
    }

    #[inline(always)]
    fn compare(&self, left: &Value<'a>, right: &Value<'a>, operator_is_equal: bool) -> Test<'a> {
        match (left, right) {
            (Value::Str(a, a_chars), Value::Str(b, b_chars)) => {
                let cost = u64::from(*a_chars.min(b_chars)).div_ceil(10);
                self.charge(cost);
                Ok(same(a, b))
            }
            (Value::Int(a), Value::Int(b)) => {
                self.steps(1);
                Ok(a == b)
            }
            (Value::Bool(a), Value::Bool(b)) => {
                self.steps(1);
                Ok(a == b)
            }
            _ => self.compare_any(left, right, operator_is_equal),
        }
    }

    #[inline(never)]
    fn compare_any(&self, left: &Value<'a>, right: &Value<'a>, operator_is_equal: bool) -> Test<'a> {
        let price = if operator_is_equal { cost::equal } else { cost::comparison };
        self.charge(match (self.typed_for(left), left) {
            (Some(typed), Value::Map(_)) => {
                price(&[&typed.stored(self, left), &typed.stored(self, right)], &Value::Null)
            }
            _ => price(&[left, right], &Value::Null),
        });
        match (left, right) {
            (Value::Error(fault), _) | (_, Value::Error(fault)) => Err(*fault),
            _ if operator_is_equal => self.equals(left, right),
            _ => Ok(self.equals(left, right).unwrap_or(false)),
        }
    }

    /// `needle in constants`, for scalar constants. The API server makes a set of them, and charges nothing.
    #[inline(never)]
    pub fn in_constants(&self, needle: &Value<'a>, constants: &[Value<'static>]) -> Test<'a> {
        match needle {
            Value::Error(fault) => Err(*fault),
            Value::Bytes(_) => Err(self.unhashable()),
            _ => Ok(constants.iter().any(|constant| match (*needle, *constant) {
                // The set holds a double's exact integer, where `==` would round the integer instead.
                (Value::Int(whole), Value::Double(number)) => number.fract() == 0.0 && number as i128 == whole.into(),
                (Value::Uint(whole), Value::Double(number)) => number.fract() == 0.0 && number as i128 == whole.into(),
                _ => matches!(constant.equals(needle), Ok(true)),
            })),
        }
    }

    /// Bytes cannot be the key of a Go map, and the API server panics where it would make them one.
    #[cold]
    pub fn unhashable(&self) -> Fault<'a> {
        self.abort(format_args!("runtime error: hash of unhashable type types.Bytes"));
        Fault::NO_SUCH_OVERLOAD
    }

    /// Tests that an argument declared as a list has the declared elements. Only the first is looked at.
    #[inline]
    pub fn holds(&self, items: &[Value<'a>], type_name: &str) -> bool {
        items.first().is_none_or(|first| first.type_name() == type_name)
    }

    /// The `hasValue()` with which `optMap` and `optFlatMap` begin, with its cost.
    pub fn present(&self, target: &Value<'a>) -> Result<Option<&'a Value<'a>>, Fault<'a>> {
        self.steps(1);
        match target {
            Value::Optional(inner) => Ok(*inner),
            _ => Err(self.mismatch("hasValue", &[target])),
        }
    }
}
