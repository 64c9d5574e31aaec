//! What an unquoted scalar means to kubectl, which follows YAML 1.1, where YAML 1.2 would see a string.

use serde_json::Value;

/// The boolean or number that `text` spells, if any.
pub(super) fn resolve(text: &str) -> Option<Value> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Value::Bool(false)),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '-' || first == '+') => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(digits.parse().ok()?))
        }
        // After a leading dot, an underscore counts only between two digits.
        _ if text.starts_with('.') => {
            let is_digit = |character: char| character.is_ascii_digit();
            let between_digits = text.match_indices('_').all(|(at, _)| {
                let (before, after) = text.split_at(at);
                before.ends_with(is_digit) && after.chars().nth(1).is_some_and(is_digit)
            });
            float(text.replace('_', "").parse().ok().filter(|_| between_digits)?)
        }
        _ => None,
    }
}

/// A float as it comes out of the JSON that kubectl makes of YAML, where `2.0` is `2`. `None` unless it is finite.
fn float(number: f64) -> Option<Value> {
    if !number.is_finite() {
        return None;
    }
    Some(number.to_string().parse::<i64>().map_or_else(|_| Value::from(number), Value::from))
}

pub(super) fn integer(text: &str) -> Option<Value> {
    // go-yaml takes a sign after this one prefix.
    if let Some(signed) = text.strip_prefix("0b")
        && let Ok(number) = i64::from_str_radix(signed, 2)
    {
        return Some(Value::from(number));
    }
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits): (u32, &str) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, unsigned.get(2..)?),
        [b'0', b'o' | b'O', ..] => (8, unsigned.get(2..)?),
        [b'0', b'b' | b'B', ..] => (2, unsigned.get(2..)?),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') {
        0_i64.checked_sub_unsigned(magnitude).map(Value::from)
    } else {
        Some(Value::from(magnitude))
    }
}
