//! An Endpoints object's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill_zero};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "subsets.ports", |port| fill_zero(arena, port, "protocol", "TCP"));
}
