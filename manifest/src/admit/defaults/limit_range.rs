//! A LimitRange's defaults.

use serde_json::Value;

use crate::admit::edit::{each, set};

pub(super) fn apply(object: &mut Value) {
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
