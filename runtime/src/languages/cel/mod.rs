//! The functions of Kubernetes' CEL environment, one module for each library.

pub mod arithmetic;
pub mod authorizer;
pub mod bounds;
pub mod cidr;
pub mod comparison;
pub mod containers;
pub mod conversions;
pub mod cost;
pub(crate) mod go_float;
pub(crate) mod go_int;
pub mod ip;
#[cfg(feature = "kyverno")]
pub mod kyverno;
pub mod list_extensions;
pub mod lists;
mod members;
pub mod named_format;
#[cfg(feature = "mutation")]
pub mod objects;
pub mod optional;
pub mod quantity;
pub mod regex;
mod search;
pub mod semver;
pub mod sets;
pub mod string_format;
pub mod strings;
#[cfg(test)]
mod tests;
pub mod time;
pub mod url;

use super::context::Context;
use crate::values::{Fault, Value};
use bumpalo::collections::{String, Vec};

pub use self::regex::Pattern;
#[cfg(feature = "mutation")]
pub use crate::values::Initializer;
pub(crate) use crate::values::go_quote;
pub use crate::values::{Opaque, Timestamp};

/// An error with a fixed text, which costs no allocation.
macro_rules! fault {
    ($text:literal) => {
        $crate::values::Fault(&$crate::values::Cause::Text($text))
    };
}
use fault;

/// The error of a function that the API server dispatches on its first operand. It is bare if that operand `has` the
/// function, or is of a type that is offered every call; otherwise it is `named`.
#[cold]
fn unsupported(first: &Value<'_>, has: bool, named: Fault<'static>) -> Fault<'static> {
    if has || matches!(first, Value::Str(..) | Value::Duration(_) | Value::Timestamp(_)) {
        Fault::NO_SUCH_OVERLOAD
    } else {
        named
    }
}

/// Room for a result of this many bytes, within the evaluation's memory limit.
#[inline]
fn text_buffer<'a>(cx: &Context<'a>, bytes: usize) -> Result<String<'a>, Fault<'a>> {
    cx.reserve(bytes)?;
    Ok(String::with_capacity_in(bytes, cx.arena()))
}

/// Adds a string to a list of unknown length, within the evaluation's memory limit.
#[inline]
fn push<'a>(cx: &Context<'a>, list: &mut Vec<'a, Value<'a>>, text: &'a str) -> Result<(), Fault<'a>> {
    if list.len() == list.capacity() {
        cx.reserve(2 * size_of_val(list.as_slice()))?;
    }
    list.push(Value::text(text));
    Ok(())
}
