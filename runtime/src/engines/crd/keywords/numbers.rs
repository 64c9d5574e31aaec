//! The range of a number's type, `multipleOf`, `minimum` and `maximum`. Against an integer, the API server truncates each
//! of the three.

use super::{Name, Score, Walk};
use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::program::crd::{Schema, Type};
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

/// Whether a number is in the range of its schema's type and format.
fn is_in_range(schema: &Schema<'_>, number: &Value<'_>) -> bool {
    match (schema.kind, schema.format, *number) {
        (Type::Integer, "int32", Value::Int(number)) => i32::try_from(number).is_ok(),
        (Type::Integer, "int32", Value::Double(number)) => f64::from(number as i32) == number,
        (Type::Integer, _, Value::Double(number)) => number.fract() == 0.0 && number.abs() < i64::MAX as f64,
        (Type::Number, "float", Value::Double(number)) => (number as f32).is_finite(),
        _ => true,
    }
}

impl Walk<'_, '_> {
    pub(super) fn number(&mut self, schema: &Schema<'_>, value: &Value<'_>, path: &Path<'_>) -> Score {
        self.check_range(schema, "Checked", value, path);
        if let Some(factor) = schema.multiple_of {
            let (value, factor) = self.operands(schema, "MultipleOf", value, factor, path);
            self.multiple_of(&factor, &value, path);
        }
        for bound in &schema.bounds {
            let what = if bound.is_upper { "Maximum boundary" } else { "Minimum boundary" };
            let (value, limit) = self.operands(schema, what, value, bound.limit, path);
            let value = &value;
            if compare_numbers(value, &limit).is_some_and(|order| bound.excludes(order)) {
                let side = if bound.is_upper { "less" } else { "greater" };
                let or_equal = if bound.is_exclusive { "" } else { " or equal to" };
                self.should(path, &BadValue(value), format_args!("be {side} than{or_equal} {}", BadValue(&limit)));
            }
        }
        2
    }

    /// From 1.36, a number must be in the range of its type, and so must the schema's own. The cause has no field.
    #[inline]
    fn check_range(&mut self, schema: &Schema<'_>, what: &str, number: &Value<'_>, path: &Path<'_>) -> bool {
        if schema.minor < 36 || is_in_range(schema, number) {
            return true;
        }
        let (kind, name) = (schema.kind.as_str(), Name(path));
        let (with, format) =
            if schema.has_number_format() { ("with format ", schema.format) } else { ("", "(default format)") };
        let detail = format_args!("{what} value must be of type {kind} {with}{format} in {name}");
        self.fault(&Path::ROOT, CauseReason::Invalid, &"\"\"", detail);
        false
    }

    /// A value and a keyword's number as two integers, or else as two doubles.
    #[inline]
    fn operands<'v>(
        &mut self,
        schema: &Schema<'_>,
        what: &str,
        value: &Value<'v>,
        limit: f64,
        path: &Path<'_>,
    ) -> (Value<'v>, Value<'v>) {
        match (self.check_range(schema, what, &Value::Double(limit), path), *value) {
            (true, Value::Int(_)) => (*value, Value::Int(truncate(limit))),
            (false, Value::Int(number)) => (Value::Double(number as f64), Value::Double(limit)),
            _ => (*value, Value::Double(limit)),
        }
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
