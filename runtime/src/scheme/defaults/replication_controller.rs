//! A ReplicationController's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{fill, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, controller: &mut Value<'a>) {
    within(arena, controller, "spec", |spec| fill(arena, spec, "replicas", Value::Int(1)));
    let labels = controller.at("spec").at("template").at("metadata").at("labels");
    if !labels.is_null() {
        within(arena, controller, "spec", |spec| fill(arena, spec, "selector", *labels));
        within(arena, controller, "metadata", |metadata| fill(arena, metadata, "labels", *labels));
    }
}
