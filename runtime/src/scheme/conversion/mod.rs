//! What an object gains or loses on its way to the API server's internal version and back.
//!
//! It makes that trip after it is decoded and after each pass of the mutating policies, but not between two mutations.

pub(super) mod autoscaler;
mod custom_resource_definition;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bumpalo::Bump;

use super::edit::{
    annotation, each, equal, extend, fill, formatted, integer, is_zero, list, remove, remove_all, set, text,
    within_annotations,
};
use crate::values::Value;

/// v1 of a DaemonSet has no field for the count of changes to its template.
pub(super) const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// Init containers were once declared in these annotations.
const INIT_CONTAINERS: [&str; 4] = [
    "pod.alpha.kubernetes.io/init-containers",
    "pod.alpha.kubernetes.io/init-container-statuses",
    "pod.beta.kubernetes.io/init-containers",
    "pod.beta.kubernetes.io/init-container-statuses",
];

/// Takes an object of a built-in kind there and back.
pub fn round_trip<'a>(arena: &'a Bump, group: &str, version: &str, kind: &str, object: &mut Value<'a>) {
    if let Some(path) = pod_path(group, kind) {
        each(arena, object, path, |pod| {
            if INIT_CONTAINERS.iter().any(|key| !annotation(pod, key).is_null()) {
                within_annotations(arena, pod, |annotations| remove_all(arena, annotations, &INIT_CONTAINERS));
            }
        });
    }
    match (group, kind) {
        ("", "Node") => each(arena, object, "spec", |spec| pod_ranges(arena, spec)),
        ("", "Pod") => each(arena, object, "spec", |spec| {
            if integer(spec.at("terminationGracePeriodSeconds")).is_some_and(i64::is_negative) {
                set(arena, spec, "terminationGracePeriodSeconds", Value::Int(1));
            }
        }),
        ("", "Secret") => encode_string_data(arena, object),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => custom_resource_definition::round_trip(arena, object),
        ("apps", "DaemonSet") => {
            within_annotations(arena, object, |annotations| fill(arena, annotations, TEMPLATE_GENERATION, "0"))
        }
        ("apps", "StatefulSet") => each(arena, object, "spec.volumeClaimTemplates", |claim| {
            set(arena, claim, "apiVersion", "v1");
            set(arena, claim, "kind", "PersistentVolumeClaim");
        }),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaler::round_trip(arena, object, version),
        _ => {}
    }
}

/// Where a kind has the `metadata` and `spec` of a pod.
pub(super) fn pod_path(group: &str, kind: &str) -> Option<&'static str> {
    match (group, kind) {
        ("", "Pod") => Some(""),
        ("", "PodTemplate") => Some("template"),
        ("", "ReplicationController")
        | ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch", "Job") => Some("spec.template"),
        ("batch", "CronJob") => Some("spec.jobTemplate.spec.template"),
        _ => None,
    }
}

/// The server holds only the list. Where the two fields disagree, the older one wins.
fn pod_ranges<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    let (single, first) = (spec.at("podCIDR"), spec.at("podCIDRs").items().first());
    if !is_zero(single) && !first.is_some_and(|first| equal(single, first)) {
        set(arena, spec, "podCIDRs", list(arena, [*single]));
    } else if let Some(first) = first {
        set(arena, spec, "podCIDR", *first);
    }
}

fn encode_string_data<'a>(arena: &'a Bump, secret: &mut Value<'a>) {
    if let Some(plain) = remove(arena, secret, "stringData") {
        let encoded = |value| Value::text(formatted(arena, STANDARD.encode(text(value))));
        extend(arena, secret, "data", plain.entries().iter().map(|(key, value)| (*key, encoded(value))));
    }
}
