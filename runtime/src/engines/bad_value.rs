//! The value at fault, as the API server shows it in a cause.

use std::fmt;

use crate::values::go_quote::Quoted;
use crate::values::{GoFloat, GoJson, GoValue, Value, key_order};

/// A number as Go's `%v` prints it, a string as `%q` does, and all else as JSON.
pub(crate) struct BadValue<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for BadValue<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.0 {
            Value::Str(text, _) => write!(out, "{}", Quoted(text)),
            Value::Double(number) => write!(out, "{}", GoFloat(number)),
            _ => write!(out, "{}", Marshalled(self.0)),
        }
    }
}

/// JSON as Go's encoder writes it.
pub(crate) struct Marshalled<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for Marshalled<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_nested(self.0, ["{", ",", "}"], write_json_scalar, out)
    }
}

/// Decoded JSON as Go's `%v` prints it, such as `map[a:[1 2]]`.
pub(crate) struct Printed<'v, 'a>(pub &'v Value<'a>);

impl fmt::Display for Printed<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = |value: &Value<'_>, out: &mut fmt::Formatter<'_>| match value {
            Value::Null => out.write_str("<nil>"),
            _ => write!(out, "{}", GoValue(value)),
        };
        write_nested(self.0, ["map[", " ", "]"], scalar, out)
    }
}

enum Piece<'v, 'a> {
    Mark(&'static str),
    Value(&'v Value<'a>),
}

/// Writes lists, and maps with their keys sorted. It does not recurse, since the input decides how deep it goes.
fn write_nested(
    value: &Value<'_>,
    [open_map, separator, close_map]: [&'static str; 3],
    write_scalar: fn(&Value<'_>, &mut fmt::Formatter<'_>) -> fmt::Result,
    out: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let before = |position| Piece::Mark(if position == 0 { "" } else { separator });
    let mut waiting = vec![Piece::Value(value)];
    while let Some(piece) = waiting.pop() {
        match piece {
            Piece::Mark(mark) => out.write_str(mark),
            Piece::Value(Value::List(items)) => {
                waiting.push(Piece::Mark("]"));
                waiting.extend(items.iter().enumerate().rev().flat_map(|(at, item)| [Piece::Value(item), before(at)]));
                out.write_str("[")
            }
            Piece::Value(Value::Map(map)) => {
                let mut entries = Vec::from_iter(map.entries());
                entries.sort_unstable_by(|a, b| key_order(&a.0, &b.0));
                waiting.push(Piece::Mark(close_map));
                for (at, (key, value)) in entries.into_iter().enumerate().rev() {
                    waiting.extend([Piece::Value(value), Piece::Mark(":"), Piece::Value(key), before(at)]);
                }
                out.write_str(open_map)
            }
            Piece::Value(scalar) => write_scalar(scalar, out),
        }?;
    }
    Ok(())
}

fn write_json_scalar(value: &Value<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    match *value {
        Value::Bool(truth) => write!(out, "{truth}"),
        Value::Int(number) => write!(out, "{number}"),
        Value::Double(number) if number.abs() >= 1e21 => out.write_str(&format!("{number:e}").replace('e', "e+")),
        Value::Double(number) if number != 0.0 && number.abs() < 1e-6 => write!(out, "{number:e}"),
        Value::Double(number) => write!(out, "{number}"),
        Value::Str(text, _) => write!(out, "\"{}\"", GoJson(text)),
        // No decoder yields the rest.
        _ => out.write_str("null"),
    }
}
