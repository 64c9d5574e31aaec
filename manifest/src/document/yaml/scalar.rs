//! What a scalar means to go-yaml, by its style and its tag, and what key kubectl makes of it.

use serde_json::Value;

use super::Dialect;
use crate::document::{decode_base64, gator, plain};

/// A standard tag's name, such as `int`.
pub(super) fn standard(tag: &str) -> Option<&str> {
    tag.strip_prefix("tag:yaml.org,2002:")
}

/// The value of a scalar that is unquoted or has a tag. A tag that go-yaml does not know makes a string.
pub(super) fn resolve(dialect: Dialect, tag: Option<&str>, text: String) -> Result<Value, &'static str> {
    let Some(tag) = tag else { return untagged(dialect, text) };
    let (fits, problem): (fn(&Value) -> bool, _) = match standard(tag) {
        Some("null") => (Value::is_null, "the tag `!!null` takes a null"),
        Some("bool") => (Value::is_boolean, "the tag `!!bool` takes a boolean"),
        Some("int") => (|value| value.is_i64() || value.is_u64(), "the tag `!!int` takes an integer"),
        Some("float") => (Value::is_number, "the tag `!!float` takes a number"),
        Some("timestamp") if gator::timestamp(&text).is_none() => return Err("the tag `!!timestamp` takes a time"),
        Some("binary") => {
            let bytes = decode_base64(&text).ok_or("the tag `!!binary` takes base64")?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    if standard(tag) == Some("int") && plain::integer(&text.replace('_', "")).is_none() {
        return Err(problem);
    }
    Some(untagged(dialect, text)?).filter(fits).ok_or(problem)
}

fn untagged(dialect: Dialect, text: String) -> Result<Value, &'static str> {
    Ok(match &*text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if not_finite(&text).is_some() => return Err("JSON has no infinity or NaN"),
        _ if dialect == Dialect::Gator => gator::resolve(&text).unwrap_or(Value::String(text)),
        _ => plain::resolve(&text).unwrap_or(Value::String(text)),
    })
}

fn not_finite(text: &str) -> Option<&'static str> {
    match text.strip_prefix('+').unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" => Some(".inf"),
        _ if matches!(text, "-.inf" | "-.Inf" | "-.INF") => Some("-.inf"),
        _ => matches!(text, ".nan" | ".NaN" | ".NAN").then_some(".nan"),
    }
}

/// The key of an unquoted float. kubectl prints it as Go does a 32-bit one: `1.10` is `1.1`, and `1e6` is `1e+06`.
pub(super) fn float_key(text: &str) -> Option<String> {
    if let Some(key) = not_finite(text) {
        return Some(key.into());
    }
    let digits = text.replace('_', "");
    if !plain::resolve(text)?.is_number() || plain::integer(&digits).is_some() {
        return None;
    }
    let number = digits.parse::<f64>().ok()? as f32;
    let scientific = format!("{number:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return Some(scientific.replace('i', ".i")) };
    let exponent: i32 = exponent.parse().ok()?;
    Some(if (-4..6).contains(&exponent) { number.to_string() } else { format!("{mantissa}e{exponent:+03}") })
}
