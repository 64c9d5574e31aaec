//! A Node's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "status", |status| {
        let capacity = status.at("capacity");
        if !capacity.is_null() {
            fill(arena, status, "allocatable", *capacity);
        }
    });
}
