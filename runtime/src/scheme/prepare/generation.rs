//! `metadata.generation`, which counts the changes to what an object asks for.

use bumpalo::Bump;

use super::Kind;
use crate::scheme::conversion::pod_path;
use crate::scheme::edit::{at_path, equal, integer, set, text, within};
use crate::values::Value;

/// Starts `generation` at 1, or adds 1 if an update changes what the object asks for.
pub(super) fn count<'a>(arena: &'a Bump, object: &mut Value<'a>, kind: Kind<'_>, old: Option<&Value<'a>>) {
    let is_whole = kind.built_into.is_none() || pod_path(kind.group, kind.name).is_some();
    let generation = match (old, watched(kind, old.is_some())) {
        (Some(old), _) if is_whole => of(old).unwrap_or(1).saturating_add(is_changed(object, old, kind).into()),
        (None, _) if is_whole => 1,
        (_, None) => return,
        (None, Some(_)) => 1,
        (Some(old), Some(paths)) => {
            let is_changed = paths.iter().any(|path| !equal(&at_path(object, path), &at_path(old, path)));
            of(old).unwrap_or(0).saturating_add(is_changed.into())
        }
    };
    if generation != 0 || is_whole {
        within(arena, object, "metadata", |metadata| set(arena, metadata, "generation", generation));
    }
}

fn of(object: &Value<'_>) -> Option<i64> {
    integer(object.at("metadata").at("generation"))
}

/// Custom resources, and the built-in kinds that hold a pod, count every change outside their metadata.
fn is_changed(object: &Value<'_>, old: &Value<'_>, kind: Kind<'_>) -> bool {
    let differs = |key: &str| key != "metadata" && key != "apiVersion" && !equal(object.at(key), old.at(key));
    let any_differs = |holder: &Value<'_>| holder.entries().iter().any(|(key, _)| differs(text(key)));
    // A Deployment's annotations are copied to its ReplicaSets.
    let counts_annotations = kind.built_into.is_some() && kind.name == "Deployment";
    any_differs(object)
        || any_differs(old)
        || (counts_annotations && !equal(object.at("metadata").at("annotations"), old.at("metadata").at("annotations")))
}

/// Some other built-in kinds count generations too, each with its own fields that make a change.
fn watched(kind: Kind<'_>, is_update: bool) -> Option<&'static [&'static str]> {
    Some(match (kind.group, kind.name) {
        ("admissionregistration.k8s.io", _) => &["spec", "webhooks"],
        ("discovery.k8s.io", "EndpointSlice") => &["addressType", "endpoints", "ports", "metadata.labels"],
        ("scheduling.k8s.io", "PriorityClass") => &[],
        ("storage.k8s.io", "CSIDriver") if is_update => &["spec"],
        ("apiextensions.k8s.io", "CustomResourceDefinition")
        | ("flowcontrol.apiserver.k8s.io", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking.k8s.io", "Ingress" | "IngressClass" | "NetworkPolicy")
        | ("policy", "PodDisruptionBudget")
        | ("resource.k8s.io", "DeviceClass" | "ResourceSlice") => &["spec"],
        _ => return None,
    })
}
