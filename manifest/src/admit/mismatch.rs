//! Says what a value of a wrong type should have been. It never quotes the value, which may be a secret.

use celadmit::__private::Value;
use celadmit::__private::scheme::GoType;

use crate::schema::Type;

/// For a value in a built-in type.
pub(super) fn in_go(given: &Value<'_>, go_type: &GoType) -> String {
    let schema = match go_type {
        GoType::Bool => Type::Bool,
        GoType::Int32 | GoType::Int64 => Type::Int,
        GoType::Double => Type::Double,
        GoType::String => Type::String,
        GoType::Bytes => Type::Bytes,
        GoType::Time | GoType::MicroTime => Type::Time,
        GoType::Quantity { .. } => Type::Quantity,
        GoType::IntOrString => Type::IntOrString,
        GoType::List { .. } => Type::List(Type::Any.into()),
        GoType::Any { .. } | GoType::Map { .. } | GoType::Struct { .. } => Type::Any,
    };
    in_schema(given, &schema, if matches!(go_type, GoType::Int64) { 64 } else { 32 })
}

/// For a value of a type whose integers have so many bits.
pub(super) fn in_schema(given: &Value<'_>, schema: &Type, bits: u8) -> String {
    let is_number = matches!(given, Value::Int(_) | Value::Uint(_) | Value::Double(_));
    let expected = match (schema, given) {
        (Type::Nullable(inner), _) => return in_schema(given, inner, bits),
        (Type::Int | Type::IntOrString, _) if is_number => {
            return format!("must be a whole number that fits in {bits} bits");
        }
        (Type::Quantity, Value::Str(..)) => return "must be a quantity, such as 500m or 2Gi".to_owned(),
        (Type::Bytes, Value::Str(..)) => return "must be valid base64".to_owned(),
        (Type::Time | Type::MicroTime, Value::Str(..)) => {
            return "must be a time in RFC 3339, such as 2030-01-31T12:00:00Z".to_owned();
        }
        (Type::Bool, _) => "a boolean",
        (Type::Int, _) => "an integer",
        (Type::Double, _) => "a number",
        (Type::Quantity, _) => "a quantity",
        (Type::IntOrString, _) => "an integer or a string",
        (Type::String | Type::Bytes | Type::Time | Type::MicroTime, _) => "a string",
        (Type::List(_), _) => "a list",
        (Type::Map(_) | Type::Object(_) | Type::Any, _) => "an object",
    };
    let help = match (schema, given) {
        (Type::String, _) if is_number || matches!(given, Value::Bool(_)) => "; put it in quotes",
        (Type::Bool | Type::Int | Type::Double, Value::Str(..)) => "; write it without quotes",
        _ => "",
    };
    format!("must be {expected}, not {}{help}", crate::document::type_in_words(&super::json::to_json(given)))
}
