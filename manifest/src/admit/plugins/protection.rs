//! StorageObjectInUseProtection: a finalizer keeps storage that is in use from being deleted.

use serde_json::Value;

use crate::admit::edit::{items, push, within};

pub(super) fn add(object: &mut Value, finalizer: &str) {
    within(object, "metadata", |metadata| {
        if !items(&metadata["finalizers"]).iter().any(|given| given == finalizer) {
            push(metadata, "finalizers", finalizer);
        }
    });
}
