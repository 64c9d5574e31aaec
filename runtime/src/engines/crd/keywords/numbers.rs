//! `multipleOf`, `minimum` and `maximum`. Against an integer, the API server truncates each of them.

use super::{Name, Score, Walk};
use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::program::crd::Schema;
use crate::values::validation::CauseReason;
use crate::values::{Value, compare_numbers};

/// The largest whole number that JSON is sure to keep.
const LARGEST_WHOLE: f64 = ((1u64 << 53) - 1) as f64;

/// Go's `int64(number)` on amd64, where all that is out of range becomes the least integer.
pub(super) fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

/// Whether the API server takes a double for an integer. It also takes one that is a little above a positive integer.
pub(super) fn is_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() <= LARGEST_WHOLE && (number == whole || (whole > 0.0 && (number - whole) / (number + whole) < 1e-9))
}

impl Walk<'_, '_> {
    pub(super) fn number(&mut self, schema: &Schema<'_>, value: &Value<'_>, path: &Path<'_>) -> Score {
        let alike = |limit| if let Value::Int(_) = value { Value::Int(truncate(limit)) } else { Value::Double(limit) };
        if let Some(factor) = schema.multiple_of {
            self.multiple_of(&alike(factor), value, path);
        }
        for bound in &schema.bounds {
            let limit = alike(bound.limit);
            if compare_numbers(value, &limit).is_some_and(|order| bound.excludes(order)) {
                let side = if bound.is_upper { "less" } else { "greater" };
                let or_equal = if bound.is_exclusive { "" } else { " or equal to" };
                self.should(path, &BadValue(value), format_args!("be {side} than{or_equal} {}", BadValue(&limit)));
            }
        }
        2
    }

    fn multiple_of(&mut self, factor: &Value<'_>, value: &Value<'_>, path: &Path<'_>) {
        let is_multiple = match (*value, *factor) {
            (Value::Int(number), Value::Int(factor @ 1..)) => number % factor == 0,
            (Value::Double(number), Value::Double(factor)) if factor >= 1.0 => is_whole(number / factor),
            (Value::Double(number), Value::Double(factor)) if factor > 0.0 => is_whole(1.0 / factor * number),
            _ => {
                let (name, factor) = (Name(path), BadValue(factor));
                let detail = format_args!("factor MultipleOf declared for {name} must be positive: {factor}");
                return self.fault(path, CauseReason::Invalid, &factor, detail);
            }
        };
        if !is_multiple {
            self.should(path, &BadValue(value), format_args!("be a multiple of {}", BadValue(factor)));
        }
    }
}
