//! Values as Go's `%v` prints them, which is how the API server's error texts show them.

use std::fmt;

use super::Value;

/// Nesting below this is printed as `...`, so that no input can exhaust the stack.
const DEPTH: u32 = 100;

/// Prints a double in Go's shortest form, with an exponent below 1e-4 and from 1e6 on.
pub struct GoFloat(pub f64);

impl fmt::Display for GoFloat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.0;
        if !number.is_finite() {
            return out.write_str(if number.is_nan() {
                "NaN"
            } else if number > 0.0 {
                "+Inf"
            } else {
                "-Inf"
            });
        }
        if number == 0.0 || (1e-4..1e6).contains(&number.abs()) {
            return write!(out, "{number}");
        }
        let scientific = format!("{number:e}");
        let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
        write!(out, "{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
    }
}

/// Prints any value.
pub struct GoValue<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for GoValue<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.0, 0, out)
    }
}

fn print(value: &Value<'_>, depth: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let separator = |position| if position == 0 { "" } else { ", " };
    match value {
        _ if depth > DEPTH => out.write_str("..."),
        // To Go it is the first constant of an enumeration.
        Value::Null => out.write_str("0"),
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Uint(number) => write!(out, "{number}"),
        Value::Double(number) => write!(out, "{}", GoFloat(*number)),
        Value::Str(text, _) | Value::Type(text) | Value::Number(text) => out.write_str(text),
        Value::Bytes(bytes) => out.write_str(&format!("{bytes:?}").replace(',', "")),
        Value::List(items) | Value::Set(items) => {
            out.write_str("[")?;
            for (position, item) in items.iter().enumerate() {
                out.write_str(separator(position))?;
                print(item, depth + 1, out)?;
            }
            out.write_str("]")
        }
        Value::Map(map) => {
            out.write_str("{")?;
            for (position, (key, item)) in map.entries().iter().enumerate() {
                out.write_str(separator(position))?;
                print(key, depth + 1, out)?;
                out.write_str(": ")?;
                print(item, depth + 1, out)?;
            }
            out.write_str("}")
        }
        Value::Optional(None) => out.write_str("optional.none()"),
        Value::Optional(Some(inner)) => {
            out.write_str("optional(")?;
            print(inner, depth + 1, out)?;
            out.write_str(")")
        }
        Value::Timestamp(time) => write!(out, "{time}"),
        Value::Duration(nanos) => write!(out, "{nanos}ns"),
        Value::Opaque(opaque) => write!(out, "{opaque}"),
        Value::Error(fault) => write!(out, "{fault}"),
    }
}
