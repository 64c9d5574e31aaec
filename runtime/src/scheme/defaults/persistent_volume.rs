//! A PersistentVolume's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill, fill_zero};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec", |spec| {
        fill_zero(arena, spec, "persistentVolumeReclaimPolicy", "Retain");
        fill(arena, spec, "volumeMode", "Filesystem");
    });
    each(arena, object, "status", |status| fill_zero(arena, status, "phase", "Pending"));
}
