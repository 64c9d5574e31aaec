//! `metadata.generation`, which counts the changes to what an object asks for.

use serde_json::Value;

use super::edit::{each, set};

/// Only some kinds count generations, and each has its own idea of a change.
pub(super) fn count(group: &str, kind: &str, object: &mut Value, old: Option<&Value>) {
    let watched: &[&str] = match (group, kind) {
        ("admissionregistration.k8s.io", _) => &["/spec", "/webhooks"],
        ("discovery.k8s.io", "EndpointSlice") => &["/addressType", "/endpoints", "/ports", "/metadata/labels"],
        ("scheduling.k8s.io", "PriorityClass") => &[],
        ("storage.k8s.io", "CSIDriver") if old.is_some() => &["/spec"],
        ("apiextensions.k8s.io", "CustomResourceDefinition")
        | ("flowcontrol.apiserver.k8s.io", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking.k8s.io", "Ingress" | "IngressClass" | "NetworkPolicy")
        | ("policy", "PodDisruptionBudget")
        | ("resource.k8s.io", "DeviceClass" | "ResourceSlice") => &["/spec"],
        _ => return,
    };
    let generation = old.map_or(1, |old| {
        let changed = watched.iter().any(|path| object.pointer(path) != old.pointer(path));
        old["metadata"]["generation"].as_i64().unwrap_or(0).saturating_add(changed.into())
    });
    if generation != 0 {
        each(object, "metadata", &mut |metadata| set(metadata, "generation", generation));
    }
}
