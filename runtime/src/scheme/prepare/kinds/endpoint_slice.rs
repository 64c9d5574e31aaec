//! An EndpointSlice's deprecated topology, which v1 cannot write.

use bumpalo::Bump;

use crate::scheme::edit::{each, equal, remove_all};
use crate::values::Value;

pub(super) fn prepare<'a>(arena: &'a Bump, slice: &mut Value<'a>, old: Option<&Value<'a>>) {
    if old.is_none_or(|old| !equal(old.at("endpoints"), slice.at("endpoints"))) {
        each(arena, slice, "endpoints", |endpoint| remove_all(arena, endpoint, &["deprecatedTopology"]));
    }
}
