//! A LimitRange's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill_entries};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec.limits", |limit| {
        if limit.str_at("type") == "Container" {
            for (field, fallback) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
                fill_entries(arena, limit, field, limit.at(fallback));
            }
        }
    });
}
