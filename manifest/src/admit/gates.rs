//! Drops the fields whose feature gate is off in a stock API server up to Kubernetes 1.34.

use serde_json::Value;

use super::defaults::drop_carried_tolerances;
use super::edit::{each, is_zero, items, remove, remove_all};
use crate::schema::{Kind, Origin, Version};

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
    let drop_fields: fn(&mut Value) = match (kind.group.as_str(), kind.kind.as_str()) {
        _ if kind.origin != Origin::BuiltIn => return,
        ("", "PersistentVolumeClaim") => return drop_foreign_source(object, old),
        ("", "Pod") => return drop_from_pod_spec(object, old, "/spec"),
        ("", "PodTemplate") => return drop_from_pod_spec(object, old, "/template/spec"),
        ("", "ReplicationController") | ("apps", "DaemonSet" | "Deployment" | "ReplicaSet") | ("batch", "Job") => {
            return drop_from_pod_spec(object, old, "/spec/template/spec");
        }
        ("apps", "StatefulSet") => {
            drop_from_pod_spec(object, old, "/spec/template/spec");
            |set| drop_at(set, "spec.updateStrategy.rollingUpdate", "maxUnavailable")
        }
        ("autoscaling", "HorizontalPodAutoscaler") => drop_tolerances,
        ("batch", "CronJob") => return drop_from_pod_spec(object, old, "/spec/jobTemplate/spec/template/spec"),
        ("coordination.k8s.io", "Lease") => {
            |lease| each(lease, "spec", &mut |spec| remove_all(spec, &["preferredHolder", "strategy"]))
        }
        ("resource.k8s.io", "DeviceClass") => |class| drop_at(class, "spec", "extendedResourceName"),
        ("resource.k8s.io", "ResourceClaim") => |claim| each(claim, "spec.devices.requests", &mut drop_capacity),
        ("resource.k8s.io", "ResourceClaimTemplate") => {
            |template| each(template, "spec.spec.devices.requests", &mut drop_capacity)
        }
        ("resource.k8s.io", "ResourceSlice") => drop_from_slice,
        ("storage.k8s.io", "CSIDriver") => |driver| drop_at(driver, "spec", "nodeAllocatableUpdatePeriodSeconds"),
        _ => return,
    };
    unless_in_use(object, old, drop_fields);
}

fn drop_from_pod_spec(object: &mut Value, old: Option<&Value>, pointer: &str) {
    if let Some(spec) = object.pointer_mut(pointer) {
        let old = old.and_then(|old| old.pointer(pointer));
        OF_POD_SPEC.into_iter().for_each(|gate| unless_in_use(spec, old, gate));
    }
}

/// An update keeps the fields of a gate if the old object has any of them.
fn unless_in_use(object: &mut Value, old: Option<&Value>, drop_fields: impl Fn(&mut Value)) {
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

/// A source in another namespace goes, unless the claim had a source already.
fn drop_foreign_source(claim: &mut Value, old: Option<&Value>) {
    if old.is_none_or(|old| old["spec"]["dataSourceRef"].is_null())
        && !is_zero(&claim["spec"]["dataSourceRef"]["namespace"])
    {
        drop_at(claim, "spec", "dataSourceRef");
    }
}

fn drop_tolerances(autoscaler: &mut Value) {
    drop_at(autoscaler, "spec.behavior.scaleDown", "tolerance");
    drop_at(autoscaler, "spec.behavior.scaleUp", "tolerance");
    drop_carried_tolerances(autoscaler);
}

/// v1beta1 has the fields of `exactly` in the request itself.
fn drop_capacity(request: &mut Value) {
    for path in ["", "exactly", "firstAvailable"] {
        drop_at(request, path, "capacity");
    }
}

fn drop_from_slice(slice: &mut Value) {
    each(slice, "spec", &mut |spec| remove_all(spec, &["perDeviceNodeSelection", "sharedCounters"]));
    each(slice, "spec.devices", &mut |device| {
        remove_all(device, &["allNodes", "bindsToNode", "consumesCounters", "nodeName", "nodeSelector", "taints"]);
        remove_all(device, &["allowMultipleAllocations", "bindingConditions", "bindingFailureConditions"]);
        if let Some(Value::Object(capacities)) = device.get_mut("capacity") {
            capacities.values_mut().for_each(|capacity| drop(remove(capacity, "requestPolicy")));
        }
    });
}
