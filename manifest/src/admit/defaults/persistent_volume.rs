//! A PersistentVolume's defaults.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, fill_zero, set};

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    each(object, "spec", &mut |spec| {
        fill_zero(spec, "persistentVolumeReclaimPolicy", "Retain");
        fill(spec, "volumeMode", "Filesystem");
    });
    if old.is_none() {
        let status = json!({"phase": "Pending", "lastPhaseTransitionTime": object["metadata"]["creationTimestamp"]});
        set(object, "status", status);
    }
}
