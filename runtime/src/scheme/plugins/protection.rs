//! StorageObjectInUseProtection: a finalizer keeps storage that is in use from being deleted.

use bumpalo::Bump;

use crate::scheme::edit::{append, text, within};
use crate::values::Value;

pub(super) fn add<'a>(arena: &'a Bump, object: &mut Value<'a>, finalizer: &'a str) {
    within(arena, object, "metadata", |metadata| {
        if !metadata.at("finalizers").items().iter().any(|given| text(given) == finalizer) {
            append(arena, metadata, "finalizers", [finalizer.into()]);
        }
    });
}
