//! A Node's dynamic configuration, which Kubernetes no longer has.

use bumpalo::Bump;

use crate::scheme::edit::{each, remove_all};
use crate::values::Value;

pub(super) fn prepare<'a>(arena: &'a Bump, node: &mut Value<'a>, old: Option<&Value<'a>>) {
    if old.is_none_or(|old| old.at("spec").at("configSource").is_null()) {
        each(arena, node, "spec", |spec| remove_all(arena, spec, &["configSource"]));
    }
    if old.is_none() {
        each(arena, node, "status", |status| remove_all(arena, status, &["config"]));
    }
}
