//! Tests of the libraries, through the entry points that generated code calls.

mod language;
mod quantities;
mod regexes;
mod texts;

use crate::value::{Fault, GoValue, Value};

/// A result as text, with `!` before an error.
fn show<'a>(result: Result<impl Into<Value<'a>>, Fault<'a>>) -> String {
    match Value::of(result) {
        Value::Error(fault) => format!("!{fault}"),
        value => GoValue(&value).to_string(),
    }
}
