//! The value at fault, as the API server shows it in a cause.

use std::fmt;

use crate::values::go_quote::Quoted;
use crate::values::{GoFloat, GoJson, Value, key_order};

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

/// JSON as Go's encoder writes it, with sorted keys. It does not recurse, since the input decides how deep it goes.
pub(crate) struct Marshalled<'v, 'a>(pub &'v Value<'a>);

enum Piece<'v, 'a> {
    Mark(&'static str),
    Value(&'v Value<'a>),
}

impl fmt::Display for Marshalled<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |position| Piece::Mark(if position == 0 { "" } else { "," });
        let mut waiting = vec![Piece::Value(self.0)];
        while let Some(piece) = waiting.pop() {
            match piece {
                Piece::Mark(mark) => out.write_str(mark),
                Piece::Value(Value::List(items)) => {
                    waiting.push(Piece::Mark("]"));
                    waiting.extend(items.iter().enumerate().rev().flat_map(|(at, it)| [Piece::Value(it), comma(at)]));
                    out.write_str("[")
                }
                Piece::Value(Value::Map(map)) => {
                    let mut entries = Vec::from_iter(map.entries());
                    entries.sort_unstable_by(|a, b| key_order(&a.0, &b.0));
                    waiting.push(Piece::Mark("}"));
                    for (at, (key, value)) in entries.into_iter().enumerate().rev() {
                        waiting.extend([Piece::Value(value), Piece::Mark(":"), Piece::Value(key), comma(at)]);
                    }
                    out.write_str("{")
                }
                Piece::Value(scalar) => write_scalar(scalar, out),
            }?;
        }
        Ok(())
    }
}

fn write_scalar(value: &Value<'_>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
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
