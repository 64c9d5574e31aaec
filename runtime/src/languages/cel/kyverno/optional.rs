//! Where Kyverno's optional values differ from the API server's.

use crate::languages::context::Context;
use crate::values::{Fault, Value};

/// `value.orValue(default)`. A value that is no optional stays as it is.
#[inline]
pub fn or_value<'a>(_: &Context<'a>, value: &Value<'a>, default: &Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    Ok(match value {
        Value::Optional(held) => *held.unwrap_or(default),
        plain => *plain,
    })
}
