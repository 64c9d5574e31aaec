//! Decodes and encodes again each type that is neither a list nor an object.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, STANDARD};
use bumpalo::Bump;
use jiff::Timestamp;

use super::Mode;
use crate::scheme::quantity;
use crate::scheme::types::GoType;
use crate::values::{Value, timestamp};

/// The start of the year 1, which Go takes for no time at all.
const ZERO_TIME: i64 = -62_135_596_800;

/// The value as the API server writes it back, or `None` if it is not of this type.
pub(super) fn decode<'a>(arena: &'a Bump, go_type: &GoType, given: &Value<'a>, mode: Mode) -> Option<Value<'a>> {
    Some(match (go_type, *given) {
        (GoType::IntOrString, Value::Str(..)) | (GoType::Double, Value::Int(_) | Value::Uint(_) | Value::Double(_)) => {
            *given
        }
        (GoType::Int32, _) if mode == Mode::Unstructured => Value::Int((converted(given)? as i32).into()),
        (GoType::Int64, _) if mode == Mode::Unstructured => Value::Int(converted(given)?),
        (GoType::Int32 | GoType::IntOrString, _) => Value::Int(i32::try_from(integer(given)?).ok()?.into()),
        (GoType::Int64, _) => Value::Int(integer(given)?),
        (GoType::Quantity { to_millis }, _) => {
            Value::text(quantity::canonical(arena, given.as_str().or_else(|| as_sent(arena, given))?, *to_millis)?)
        }
        (GoType::Bytes, Value::Str(text, _)) => Value::text(base64(arena, text)?),
        (GoType::Bytes, Value::List(items)) => {
            Value::text(arena.alloc_str(&STANDARD.encode(items.iter().map(byte).collect::<Option<Vec<u8>>>()?)))
        }
        (GoType::Time | GoType::MicroTime, Value::Str(text, _))
            if matches!(mode, Mode::Typed | Mode::Unstructured) && !fits_layout(text, go_type) =>
        {
            return None;
        }
        (GoType::Time, Value::Str(text, _)) => time(arena, text, 0)?,
        (GoType::MicroTime, Value::Str(text, _)) => time(arena, text, 6)?,
        _ => return None,
    })
}

/// Go's JSON encoder writes `3.0` as `3`.
pub(super) fn integer(number: &Value<'_>) -> Option<i64> {
    match *number {
        Value::Int(number) => Some(number),
        Value::Uint(number) => number.try_into().ok(),
        Value::Double(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
        _ => None,
    }
}

/// An item of a list that stands for bytes.
pub(super) fn byte(item: &Value<'_>) -> Option<u8> {
    u8::try_from(integer(item)?).ok()
}

/// Go's conversion to `int64`. On amd64, a double that is out of range gives the least integer.
fn converted(number: &Value<'_>) -> Option<i64> {
    integer(number).or(matches!(*number, Value::Double(number) if number.trunc() == number).then_some(i64::MIN))
}

/// A number as Go's JSON encoder spells it, which decides a quantity's notation.
pub(super) fn as_sent<'a>(arena: &'a Bump, number: &Value<'_>) -> Option<&'a str> {
    let text = match *number {
        Value::Int(number) => bumpalo::format!(in arena, "{}", number),
        Value::Uint(number) => bumpalo::format!(in arena, "{}", number),
        Value::Double(number) if (1e-6..1e21).contains(&number.abs()) => bumpalo::format!(in arena, "{}", number),
        Value::Double(number) => bumpalo::format!(in arena, "{:e}", number),
        _ => return None,
    };
    Some(text.into_bump_str())
}

/// Go ignores line breaks, and the spare bits of the last character.
fn base64<'a>(arena: &'a Bump, text: &'a str) -> Option<&'a str> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    if STANDARD.decode_slice(text, arena.alloc_slice_fill_copy(text.len() / 4 * 3 + 3, 0)).is_ok() {
        return Some(text);
    }
    Some(arena.alloc_str(&STANDARD.encode(LENIENT.decode(text.replace(['\r', '\n'], "")).ok()?)))
}

/// Go takes no leap second, and a `MicroTime` must have six places.
fn fits_layout(text: &str, go_type: &GoType) -> bool {
    let places = text.split_once(['.', ',']).map_or(0, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    timestamp::parse(text).is_some() && (places == 6 || matches!(go_type, GoType::Time))
}

fn time<'a>(arena: &'a Bump, text: &str, places: usize) -> Option<Value<'a>> {
    // jiff reads more of ISO 8601 than RFC 3339 allows.
    let has_zone = text.ends_with('Z') || text.as_bytes().iter().nth_back(2) == Some(&b':');
    if text.get(10..11) != Some("T") || text.get(16..17) != Some(":") || !has_zone {
        return None;
    }
    let time: Timestamp = text.parse().ok()?;
    if time.as_second() == ZERO_TIME {
        return Some(Value::Null);
    }
    Some(Value::text(bumpalo::format!(in arena, "{:.*}", places, time).into_bump_str()))
}
