//! Writes decoded data back as JSON, in the way of Go's encoder.

use std::fmt;
use std::io::Write;

use super::{Value, escape};

/// Decoding the text gives the same value, with its entries in their order. It recurses, so it is not for values that nest without bound.
pub struct Json<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for Json<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position| if position == 0 { "" } else { "," };
        match *self.0 {
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Double(number) => write!(out, "{number:?}"),
            Value::Str(text, _) => write!(out, "\"{}\"", GoJson(text)),
            Value::List(items) => {
                out.write_str("[")?;
                items.iter().enumerate().try_for_each(|(at, item)| write!(out, "{}{}", comma(at), Json(item)))?;
                out.write_str("]")
            }
            Value::Map(map) => {
                out.write_str("{")?;
                for (at, (key, value)) in map.entries().iter().enumerate() {
                    write!(out, "{}{}:{}", comma(at), Json(key), Json(value))?;
                }
                out.write_str("}")
            }
            // No decoder yields the rest.
            _ => out.write_str("null"),
        }
    }
}

/// Appends what [`Json`] would print, but with only the escapes that JSON needs. It is for answers, where time counts.
pub(crate) fn write_json(out: &mut Vec<u8>, value: &Value<'_>) {
    match *value {
        Value::Str(text, _) => {
            out.push(b'"');
            escape(out, text, false);
            out.push(b'"');
        }
        Value::List(items @ [_, ..]) => {
            for (at, item) in items.iter().enumerate() {
                out.push(if at == 0 { b'[' } else { b',' });
                write_json(out, item);
            }
            out.push(b']');
        }
        Value::Map(map) if !map.is_empty() => {
            for (at, (key, value)) in map.entries().iter().enumerate() {
                out.push(if at == 0 { b'{' } else { b',' });
                write_json(out, key);
                out.push(b':');
                write_json(out, value);
            }
            out.push(b'}');
        }
        _ => drop(write!(out, "{}", Json(value))),
    }
}

/// A finite double as Go's JSON encoder writes it.
#[cfg(any(feature = "kyverno", feature = "rego"))]
pub(crate) fn go_json_float(number: f64) -> String {
    match number.abs() {
        1e21.. => format!("{number:e}").replace('e', "e+"),
        ..1e-6 if number != 0.0 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

/// Text escaped as Go's JSON encoder escapes it, which includes `<`, `>` and `&`.
pub(crate) struct GoJson<'t>(pub &'t str);

impl fmt::Display for GoJson<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut from = 0;
        for (at, letter) in self.0.char_indices() {
            if matches!(letter, '\0'..' ' | '"' | '\\' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
                out.write_str(&self.0[from..at])?;
                from = at + letter.len_utf8();
                match letter {
                    '"' | '\\' => write!(out, "\\{letter}"),
                    '\n' => out.write_str("\\n"),
                    '\r' => out.write_str("\\r"),
                    '\t' => out.write_str("\\t"),
                    '\u{8}' => out.write_str("\\b"),
                    '\u{c}' => out.write_str("\\f"),
                    _ => write!(out, "\\u{:04x}", u32::from(letter)),
                }?;
            }
        }
        out.write_str(&self.0[from..])
    }
}
