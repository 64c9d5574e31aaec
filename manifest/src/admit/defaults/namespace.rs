//! A Namespace's name label, finalizer and phase.

use serde_json::{Value, json};

use crate::admit::edit::{copy, items, push, set, within};

pub(super) fn apply(namespace: &mut Value, old: Option<&Value>) {
    within(namespace, "metadata", |metadata| {
        if let Some(name) = metadata.get("name").cloned() {
            within(metadata, "labels", |labels| set(labels, "kubernetes.io/metadata.name", name));
        }
    });
    within(namespace, "spec", |spec| match old {
        Some(old) => copy(spec, "finalizers", &old["spec"]),
        None if items(&spec["finalizers"]).iter().any(|name| name == "kubernetes") => {}
        None => push(spec, "finalizers", "kubernetes"),
    });
    if old.is_none() {
        set(namespace, "status", json!({"phase": "Active"}));
    }
}
