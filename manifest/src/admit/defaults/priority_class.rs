//! A PriorityClass's defaults.

use serde_json::Value;

use crate::admit::edit::fill;

pub(super) fn apply(object: &mut Value) {
    fill(object, "preemptionPolicy", "PreemptLowerPriority");
}
