//! `type`, `nullable` and `x-kubernetes-int-or-string`.

use super::numbers::is_whole;
use super::{Score, Walk};
use crate::engines::field_path::Path;
use crate::program::crd::{Schema, Type};
use crate::values::Value;

impl Walk<'_, '_> {
    #[inline]
    pub(super) fn check_type(&mut self, schema: &Schema<'_>, value: &Value<'_>, path: &Path<'_>) -> Score {
        match (schema.kind, value) {
            (Type::Object, Value::Map(_))
            | (Type::Array, Value::List(_))
            | (Type::String | Type::IntOrString, Value::Str(..))
            | (Type::Integer | Type::Number | Type::IntOrString, Value::Int(_))
            | (Type::Number, Value::Double(_))
            | (Type::Boolean, Value::Bool(_)) => 2,
            (Type::Integer | Type::IntOrString, Value::Double(number)) if is_whole(*number) => 2,
            _ => self.check_other_type(schema, value, path),
        }
    }

    fn check_other_type(&mut self, schema: &Schema<'_>, value: &Value<'_>, path: &Path<'_>) -> Score {
        let expected = if schema.kind == Type::IntOrString { "integer,string" } else { schema.kind.as_str() };
        let (found, go_format) = match value {
            Value::Null if schema.is_nullable || schema.kind == Type::Any => return 1,
            Value::Null => ("null", ""),
            Value::Bool(_) => ("boolean", ""),
            Value::Int(_) => ("integer", "int64"),
            Value::Double(_) => ("number", "float64"),
            Value::Str(..) => ("string", ""),
            Value::List(_) => ("array", ""),
            _ => ("object", ""),
        };
        let is_numeric = matches!(schema.kind, Type::Integer | Type::Number | Type::IntOrString);
        // A format that is checked takes the place of the type, and lets any string or list pass.
        match (schema.format_check.is_some() || schema.has_number_format(), value) {
            (false, _) if schema.kind == Type::Any => return 0,
            (true, Value::Str(..) | Value::List(_)) if !is_numeric => return 2,
            (false, _) | (_, Value::Null | Value::Str(..) | Value::List(_)) => self.mistyped(path, expected, found),
            (true, _) => self.mistyped(path, schema.format, go_format),
        }
        Score::from(!value.is_null())
    }
}
