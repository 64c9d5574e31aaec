//! The status of a new PersistentVolume.

use bumpalo::Bump;

use crate::scheme::edit::{exactly, set};
use crate::values::Value;

pub(super) fn create<'a>(arena: &'a Bump, volume: &mut Value<'a>) {
    let created = *volume.at("metadata").at("creationTimestamp");
    set(arena, volume, "status", exactly(arena, [("phase", "Pending".into()), ("lastPhaseTransitionTime", created)]));
}
