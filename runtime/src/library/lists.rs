//! Kubernetes' list library: the functions whose names the strings extension shares.

use crate::context::Context;
use crate::value::{Fault, Value};

/// `list.indexOf(item)`.
pub fn index_of<'a>(_: &Context<'a>, items: &[Value<'a>], item: &Value<'a>) -> Result<i64, Fault<'a>> {
    Ok(items
        .iter()
        .position(|other: &Value<'a>| matches!(other.equals(item), Ok(true)))
        .map_or(-1, |at: usize| at as i64))
}

/// `list.lastIndexOf(item)`.
pub fn last_index_of<'a>(_: &Context<'a>, items: &[Value<'a>], item: &Value<'a>) -> Result<i64, Fault<'a>> {
    Ok(items
        .iter()
        .rposition(|other: &Value<'a>| matches!(other.equals(item), Ok(true)))
        .map_or(-1, |at: usize| at as i64))
}
