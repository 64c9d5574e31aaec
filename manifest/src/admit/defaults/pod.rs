//! What a Pod gets and a template does not.

use serde_json::{Value, json};

use super::pod_resources;
use crate::admit::edit::{each_container, fill, items, items_mut, push, set, text, within};

const APPARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn apply(pod: &mut Value) {
    within(pod, "spec", |spec| {
        pod_resources::fill_in(spec);
        fill(spec, "enableServiceLinks", true);
        if spec["terminationGracePeriodSeconds"].as_i64().is_some_and(i64::is_negative) {
            set(spec, "terminationGracePeriodSeconds", 1);
        }
        if spec["hostNetwork"] == true {
            each_container(spec, |container| items_mut(container, "ports").iter_mut().for_each(expose));
        }
    });
}

fn expose(port: &mut Value) {
    if let Some(number @ 1..) = port["containerPort"].as_i64() {
        fill(port, "hostPort", number);
    }
}

/// What a new Pod gets once the plugins have run.
pub(super) fn prepare(pod: &mut Value) {
    let mut status = json!({"phase": "Pending", "qosClass": pod_resources::qos_class(&pod["spec"])});
    if !items(&pod["spec"]["schedulingGates"]).is_empty() {
        let gated = json!({
            "type": "PodScheduled", "status": "False", "reason": "SchedulingGated",
            "message": "Scheduling is blocked due to non-empty scheduling gates",
            "lastProbeTime": null, "lastTransitionTime": pod["metadata"]["creationTimestamp"],
        });
        push(&mut status, "conditions", gated);
    }
    set(pod, "status", status);
    let [labels, annotations] = ["labels", "annotations"].map(|key| pod["metadata"][key].clone());
    within(pod, "spec", |spec| {
        merge_label_keys(spec, &labels);
        if spec["os"]["name"] != "windows" {
            copy_apparmor(spec, &annotations);
        }
    });
}

/// Each of `matchLabelKeys` and `mismatchLabelKeys` becomes a requirement on the value of the pod's own label.
fn merge_label_keys(spec: &mut Value, labels: &Value) {
    let merge = |term: &mut Value| {
        for (field, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            for key in items(&term[field].clone()) {
                if let (Some(value), Some(selector)) = (labels.get(text(key)), term.get_mut("labelSelector")) {
                    push(selector, "matchExpressions", json!({"key": key, "operator": operator, "values": [value]}));
                }
            }
        }
    };
    items_mut(spec, "topologySpreadConstraints").iter_mut().for_each(merge);
    for kind in ["podAffinity", "podAntiAffinity"] {
        let Some(affinity) = spec.get_mut("affinity").and_then(|all| all.get_mut(kind)) else { continue };
        items_mut(affinity, "requiredDuringSchedulingIgnoredDuringExecution").iter_mut().for_each(merge);
        for weighted in items_mut(affinity, "preferredDuringSchedulingIgnoredDuringExecution") {
            within(weighted, "podAffinityTerm", merge);
        }
    }
}

/// A container's deprecated annotation becomes its field, unless the pod's own profile already says the same.
fn copy_apparmor(spec: &mut Value, annotations: &Value) {
    if annotations.is_null() {
        return;
    }
    let of_pod = spec["securityContext"]["appArmorProfile"].clone();
    each_container(spec, |container| {
        let profile = match text(&annotations[format!("{APPARMOR}{}", text(&container["name"]))]) {
            "runtime/default" => json!({"type": "RuntimeDefault"}),
            "unconfined" => json!({"type": "Unconfined"}),
            other => match other.strip_prefix("localhost/") {
                Some(name) if !name.is_empty() && name.trim() == name && name.len() <= 4095 => {
                    json!({"type": "Localhost", "localhostProfile": name})
                }
                _ => return,
            },
        };
        if profile != of_pod {
            within(container, "securityContext", |context| fill(context, "appArmorProfile", profile));
        }
    });
}
