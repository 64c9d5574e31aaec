//! A Node's defaults.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, is_zero, remove, set};

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    each(object, "spec", &mut |spec| {
        // The server holds only the list. Where the two fields disagree, the older one wins.
        if !is_zero(&spec["podCIDR"]) && spec["podCIDR"] != spec["podCIDRs"][0] {
            set(spec, "podCIDRs", json!([spec["podCIDR"]]));
        } else if let Some(first) = spec["podCIDRs"].get(0).cloned() {
            set(spec, "podCIDR", first);
        }
        if old.is_none_or(|old| old["spec"]["configSource"].is_null()) {
            remove(spec, "configSource");
        }
    });
    each(object, "status", &mut |status| {
        if let Some(capacity) = status.get("capacity").cloned() {
            fill(status, "allocatable", capacity);
        }
        if old.is_none() {
            remove(status, "config");
        }
    });
}
