//! Decodes and encodes again each type that is neither a list nor an object.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::{Number, Value};

use super::quantity;
use crate::document::decode_base64;
use crate::schema::Type;

/// The start of the year 1, which Go takes for no time at all.
const ZERO_TIME: i64 = -62_135_596_800;

/// What the field that holds a value adds to its type.
#[derive(Clone, Copy, Default)]
pub(super) struct Precision {
    pub is_32_bits: bool,
    pub to_millis: bool,
}

/// The value as the API server writes it back, or `None` if it is not of this type.
pub(super) fn decode(given: &Value, schema: &Type, precision: Precision) -> Option<Value> {
    Some(match (schema, given) {
        (Type::Bool, Value::Bool(_))
        | (Type::String | Type::IntOrString, Value::String(_))
        | (Type::Double, Value::Number(_)) => given.clone(),
        (Type::Int | Type::IntOrString, Value::Number(number)) => {
            integer(number).filter(|number| !precision.is_32_bits || i32::try_from(*number).is_ok())?.into()
        }
        (Type::Quantity, Value::String(text)) => quantity::canonical(text, precision.to_millis)?.into(),
        (Type::Quantity, Value::Number(number)) => quantity::canonical(&as_sent(number), precision.to_millis)?.into(),
        (Type::Bytes, Value::String(text)) => STANDARD.encode(decode_base64(text)?).into(),
        (Type::Bytes, Value::Array(items)) => {
            let byte = |item: &Value| u8::try_from(item.as_u64()?).ok();
            STANDARD.encode(items.iter().map(byte).collect::<Option<Vec<u8>>>()?).into()
        }
        (Type::Time, Value::String(text)) => time(text, 0)?,
        (Type::MicroTime, Value::String(text)) => time(text, 6)?,
        _ => return None,
    })
}

/// kubectl sends `3.0` as `3`.
fn integer(number: &Number) -> Option<i64> {
    let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() < i64::MAX as f64;
    number.as_i64().or_else(|| number.as_f64().filter(is_whole).map(|float| float as i64))
}

/// A number as Go's JSON encoder spells it, which decides a quantity's notation.
fn as_sent(number: &Number) -> String {
    match number.as_f64() {
        Some(float) if number.is_f64() && (1e-6..1e21).contains(&float.abs()) => float.to_string(),
        Some(float) if number.is_f64() => format!("{float:e}"),
        _ => number.to_string(),
    }
}

fn time(text: &str, places: usize) -> Option<Value> {
    // jiff reads more of ISO 8601 than RFC 3339 allows.
    let has_zone = text.ends_with('Z') || text.as_bytes().iter().nth_back(2) == Some(&b':');
    if text.get(10..11) != Some("T") || text.get(16..17) != Some(":") || !has_zone {
        return None;
    }
    let time: Timestamp = text.parse().ok()?;
    Some(if time.as_second() == ZERO_TIME { Value::Null } else { format!("{time:.places$}").into() })
}

/// Says what a value should have been. It never quotes the value, which may be a secret.
pub(super) fn mismatch(given: &Value, schema: &Type, precision: Precision) -> String {
    let expected = match (schema, given) {
        (Type::Nullable(inner), _) => return mismatch(given, inner, precision),
        (Type::Int | Type::IntOrString, Value::Number(_)) => {
            return format!("must be a whole number that fits in {} bits", if precision.is_32_bits { 32 } else { 64 });
        }
        (Type::Quantity, Value::String(_)) => return "must be a quantity, such as 500m or 2Gi".to_owned(),
        (Type::Bytes, Value::String(_)) => return "must be valid base64".to_owned(),
        (Type::Time | Type::MicroTime, Value::String(_)) => {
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
    let found = crate::document::type_in_words(given);
    let help = match (schema, given) {
        (Type::String, Value::Bool(_) | Value::Number(_)) => "; put it in quotes",
        (Type::Bool | Type::Int | Type::Double, Value::String(_)) => "; write it without quotes",
        _ => "",
    };
    format!("must be {expected}, not {found}{help}")
}
