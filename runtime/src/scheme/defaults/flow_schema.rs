//! A FlowSchema's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill_zero};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec", |spec| fill_zero(arena, spec, "matchingPrecedence", Value::Int(1000)));
}
