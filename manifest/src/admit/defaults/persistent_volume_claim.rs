//! A PersistentVolumeClaim's defaults.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, fill_zero, is_zero, remove};

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    let had_source = old.is_some_and(|old| !old["spec"]["dataSourceRef"].is_null());
    each(object, "spec", &mut |spec| {
        if !had_source {
            drop_unusable_source(spec);
        }
        for (from, to) in [("dataSource", "dataSourceRef"), ("dataSourceRef", "dataSource")] {
            let named = &spec[from];
            if named.is_object() && is_zero(&named["namespace"]) {
                let copy = json!({"apiGroup": named["apiGroup"], "kind": named["kind"], "name": named["name"]});
                fill(spec, to, copy);
            }
        }
    });
    // Validation sees a new claim with no phase. Reading it back from storage gives it one.
    if old.is_some() {
        each(object, "status", &mut |status| fill_zero(status, "phase", "Pending"));
    }
}

/// `dataSource` alone takes only two kinds.
fn drop_unusable_source(spec: &mut Value) {
    let source = &spec["dataSource"];
    let is_known = matches!(
        (source["apiGroup"].as_str().unwrap_or_default(), source["kind"].as_str()),
        ("", Some("PersistentVolumeClaim")) | ("snapshot.storage.k8s.io", Some("VolumeSnapshot"))
    );
    if !is_known && spec["dataSourceRef"].is_null() {
        remove(spec, "dataSource");
    }
}
