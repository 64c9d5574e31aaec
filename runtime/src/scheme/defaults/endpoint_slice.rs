//! An EndpointSlice's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "ports", |port| {
        fill(arena, port, "name", "");
        fill(arena, port, "protocol", "TCP");
    });
}
