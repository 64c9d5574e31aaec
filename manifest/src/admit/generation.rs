//! `metadata.generation`, which counts the changes to what an object asks for.

use serde_json::Value;

use super::edit::{each, entries, set, within};
use crate::schema::{Kind, Origin};

/// The built-in kinds that hold a pod. They count their changes in `generation`, as custom resources do.
const COUNTED: [&str; 9] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "Job",
    "Pod",
    "PodTemplate",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
];

/// Starts `generation` at 1, or adds 1 if an update changes what the object asks for. No `kind` is a custom resource.
pub(super) fn count(object: &mut Value, kind: Option<&Kind>, old: Option<&Value>) {
    let built_in = kind.filter(|kind| kind.origin == Origin::BuiltIn).map(|kind| kind.kind.as_str());
    if built_in.is_some_and(|kind| !COUNTED.contains(&kind)) {
        return;
    }
    let generation = old.map_or(1, |old| {
        let differs = |key| key != "metadata" && key != "apiVersion" && object[key] != old[key];
        let changed = entries(object).chain(entries(old)).any(|(key, _)| differs(key))
            // A Deployment's annotations are copied to its ReplicaSets.
            || (built_in == Some("Deployment") && object["metadata"]["annotations"] != old["metadata"]["annotations"]);
        old["metadata"]["generation"].as_i64().unwrap_or(1).saturating_add(changed.into())
    });
    within(object, "metadata", |metadata| set(metadata, "generation", generation));
}

/// Some other built-in kinds count generations too, each with its own fields that make a change.
pub(super) fn count_watched(group: &str, kind: &str, object: &mut Value, old: Option<&Value>) {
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
