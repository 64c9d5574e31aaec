//! LimitRanges and PriorityClasses, which share out a cluster's resources.

use serde_json::Value;

use super::edit::{each, fill, set};

pub(super) fn limit_range(object: &mut Value) {
    each(object, "spec.limits", &mut |limit| {
        if limit["type"] != "Container" {
            return;
        }
        for (field, fallback) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            let mut amounts = limit[fallback].as_object().cloned().unwrap_or_default();
            amounts.extend(limit[field].as_object().cloned().unwrap_or_default());
            if !amounts.is_empty() {
                set(limit, field, amounts);
            }
        }
    });
}

pub(super) fn priority_class(object: &mut Value) {
    fill(object, "preemptionPolicy", "PreemptLowerPriority");
}
