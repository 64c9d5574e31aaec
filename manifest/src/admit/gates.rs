//! Drops the fields of pod specs and workloads whose feature gate is off in a stock API server up to Kubernetes 1.34.

use serde_json::Value;

use super::edit::{each, items, remove};
use crate::schema::{Kind, Version};

const CONTAINERS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// What each gate drops from a pod spec.
const OF_POD_SPEC: [fn(&mut Value); 7] = [
    drop_image_volumes,
    drop_restart_rules,
    drop_stop_signals,
    |spec| CONTAINERS.iter().for_each(|list| drop_at(spec, &format!("{list}.env.valueFrom"), "fileKeyRef")),
    |spec| drop_at(spec, "", "hostnameOverride"),
    |spec| drop_at(spec, "volumes.projected.sources", "clusterTrustBundle"),
    |spec| drop_at(spec, "volumes.projected.sources", "podCertificate"),
];

/// Whether the gates are known to be off. A later version may have any of them on, so its fields are kept.
pub(super) fn are_off(version: Version) -> bool {
    version.minor() <= 34
}

pub(super) fn drop_disabled(kind: &Kind, object: &mut Value, old: Option<&Value>) {
    let pod_spec = match (kind.group.as_str(), kind.kind.as_str()) {
        ("", "Pod") => "/spec",
        ("", "PodTemplate") => "/template/spec",
        ("", "ReplicationController")
        | ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
        | ("batch", "Job") => "/spec/template/spec",
        ("batch", "CronJob") => "/spec/jobTemplate/spec/template/spec",
        _ => return,
    };
    if let Some(spec) = object.pointer_mut(pod_spec) {
        let old = old.and_then(|old| old.pointer(pod_spec));
        OF_POD_SPEC.into_iter().for_each(|gate| unless_in_use(spec, old, gate));
    }
    if kind.kind == "StatefulSet" {
        unless_in_use(object, old, |set| drop_at(set, "spec.updateStrategy.rollingUpdate", "maxUnavailable"));
    }
}

/// An update keeps the fields of a gate if the old object has any of them.
pub(super) fn unless_in_use(object: &mut Value, old: Option<&Value>, drop_fields: impl Fn(&mut Value)) {
    let is_in_use = old.is_some_and(|old| {
        let mut without = old.clone();
        drop_fields(&mut without);
        without != *old
    });
    if !is_in_use {
        drop_fields(object);
    }
}

fn drop_at(object: &mut Value, path: &str, field: &str) {
    each(object, path, &mut |holder| drop(remove(holder, field)));
}

/// Only a sidecar keeps its `restartPolicy`.
fn drop_restart_rules(spec: &mut Value) {
    for list in CONTAINERS {
        each(spec, list, &mut |container| {
            remove(container, "restartPolicyRules");
            if list != "initContainers" || container["restartPolicy"] != "Always" {
                remove(container, "restartPolicy");
            }
        });
    }
}

/// A lifecycle that held nothing else goes too.
fn drop_stop_signals(spec: &mut Value) {
    for list in CONTAINERS {
        each(spec, list, &mut |container| {
            if let Some(Value::Object(lifecycle)) = container.get_mut("lifecycle")
                && lifecycle.remove("stopSignal").is_some()
                && lifecycle.is_empty()
            {
                remove(container, "lifecycle");
            }
        });
    }
}

/// The whole volume goes, and its mounts with it.
fn drop_image_volumes(spec: &mut Value) {
    let names: Vec<_> = (items(&spec["volumes"]).iter())
        .filter(|volume| volume["image"].is_object())
        .map(|volume| volume["name"].clone())
        .collect();
    if names.is_empty() {
        return;
    }
    let drop_from = |holder: &mut Value, key| {
        if let Some(Value::Array(list)) = holder.get_mut(key) {
            list.retain(|item| !names.contains(&item["name"]));
            if list.is_empty() {
                remove(holder, key);
            }
        }
    };
    drop_from(spec, "volumes");
    for list in CONTAINERS {
        each(spec, list, &mut |container| drop_from(container, "volumeMounts"));
    }
}
