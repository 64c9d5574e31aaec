//! A CSIDriver's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill, fill_zero, list};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec", |spec| {
        fill(arena, spec, "attachRequired", true);
        for flag in ["podInfoOnMount", "requiresRepublish", "seLinuxMount", "storageCapacity"] {
            fill(arena, spec, flag, false);
        }
        fill(arena, spec, "fsGroupPolicy", "ReadWriteOnceWithFSType");
        fill_zero(arena, spec, "volumeLifecycleModes", list(arena, ["Persistent".into()]));
    });
}
