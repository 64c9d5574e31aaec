//! The status of a local APIService.

use bumpalo::Bump;

use crate::scheme::edit::{exactly, list, set};
use crate::values::Value;

pub(super) fn create<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    if object.at("spec").at("service").is_null() {
        let available = [
            ("type", "Available".into()),
            ("status", "True".into()),
            ("lastTransitionTime", *object.at("metadata").at("creationTimestamp")),
            ("reason", "Local".into()),
            ("message", "Local APIServices are always available".into()),
        ];
        let conditions = list(arena, [exactly(arena, available)]);
        set(arena, object, "status", exactly(arena, [("conditions", conditions)]));
    }
}
