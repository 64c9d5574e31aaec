//! Tests of the libraries, through the entry points that generated code calls.

mod accessors;
mod collections;
mod formatting;
mod language;
mod named_formats;
mod networks;
mod quantities;
mod regexes;
mod texts;
mod urls;
mod versions;

use crate::languages::context::Context;
use crate::values::{Fault, GoValue, Value};

/// A context with a scratch of its own, which is never freed.
fn context<'a>() -> Context<'a> {
    Context::detached(Box::leak(Box::default()))
}

/// A result as text, with `!` before an error.
fn show<'a>(result: Result<impl Into<Value<'a>>, Fault<'a>>) -> String {
    match Value::of(result) {
        Value::Error(fault) => format!("!{fault}"),
        value => GoValue(&value).to_string(),
    }
}
