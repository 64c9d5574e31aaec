//! A CSIDriver's defaults.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, fill_zero};

pub(super) fn apply(object: &mut Value) {
    each(object, "spec", &mut |spec| {
        fill(spec, "attachRequired", true);
        for flag in ["podInfoOnMount", "requiresRepublish", "seLinuxMount", "storageCapacity"] {
            fill(spec, flag, false);
        }
        fill(spec, "fsGroupPolicy", "ReadWriteOnceWithFSType");
        fill_zero(spec, "volumeLifecycleModes", json!(["Persistent"]));
    });
}
