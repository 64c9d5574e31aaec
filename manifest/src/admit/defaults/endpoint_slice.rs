//! An EndpointSlice's defaults.

use serde_json::Value;

use crate::admit::edit::{each, fill, remove_all};

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    each(object, "ports", &mut |port| {
        fill(port, "name", "");
        fill(port, "protocol", "TCP");
    });
    if old.is_none_or(|old| old["endpoints"] != object["endpoints"]) {
        each(object, "endpoints", &mut |endpoint| remove_all(endpoint, &["deprecatedTopology"]));
    }
}
