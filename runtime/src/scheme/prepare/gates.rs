//! Drops the fields whose feature gate is off in a stock API server up to Kubernetes 1.34.

use std::collections::HashSet;

use bumpalo::Bump;

use super::Kind;
use crate::scheme::conversion::{autoscaler, pod_path};
use crate::scheme::edit::{at_path, each, is_map, is_zero, remove, remove_all, retain_items, update, update_entries};
use crate::values::{Value, identical};

/// Drops the fields of one gate.
type Gate = for<'a> fn(&'a Bump, &mut Value<'a>);

const CONTAINERS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// What each gate drops from a pod spec.
const OF_POD_SPEC: [Gate; 7] = [
    drop_image_volumes,
    drop_restart_rules,
    drop_stop_signals,
    drop_env_files,
    |arena, spec| drop_at(arena, spec, "", "hostnameOverride"),
    |arena, spec| drop_at(arena, spec, "volumes.projected.sources", "clusterTrustBundle"),
    |arena, spec| drop_at(arena, spec, "volumes.projected.sources", "podCertificate"),
];

/// Whether the gates are known to be off. A later version may have any of them on, so its fields are kept.
pub(super) fn are_off(minor: u8) -> bool {
    minor <= 34
}

pub(super) fn drop_disabled<'a>(arena: &'a Bump, object: &mut Value<'a>, kind: Kind<'_>, old: Option<&Value<'a>>) {
    if let Some(path) = pod_path(kind.group, kind.name) {
        let old = old.map(|old| if path.is_empty() { old.at("spec") } else { at_path(old, path).at("spec") });
        each(arena, object, path, |pod| {
            update(arena, pod, "spec", |spec| {
                OF_POD_SPEC.into_iter().for_each(|gate| unless_in_use(arena, spec, gate, old))
            });
        });
    }
    let gate: Gate = match (kind.group, kind.name) {
        ("", "PersistentVolumeClaim") => return drop_foreign_source(arena, object, old),
        ("apps", "StatefulSet") => {
            |arena, it| drop_at(arena, it, "spec.updateStrategy.rollingUpdate", "maxUnavailable")
        }
        ("autoscaling", "HorizontalPodAutoscaler") => drop_tolerances,
        ("coordination.k8s.io", "Lease") => {
            |arena, lease| each(arena, lease, "spec", |spec| remove_all(arena, spec, &["preferredHolder", "strategy"]))
        }
        ("resource.k8s.io", "DeviceClass") => |arena, class| drop_at(arena, class, "spec", "extendedResourceName"),
        ("resource.k8s.io", "ResourceClaim") => drop_capacity,
        ("resource.k8s.io", "ResourceClaimTemplate") => {
            |arena, template| each(arena, template, "spec", |claim| drop_capacity(arena, claim))
        }
        ("resource.k8s.io", "ResourceSlice") => drop_from_slice,
        ("storage.k8s.io", "CSIDriver") => |arena, it| drop_at(arena, it, "spec", "nodeAllocatableUpdatePeriodSeconds"),
        _ => return,
    };
    unless_in_use(arena, object, gate, old);
}

/// An update keeps the fields of a gate if the old object has any of them.
fn unless_in_use<'a>(arena: &'a Bump, object: &mut Value<'a>, gate: Gate, old: Option<&Value<'a>>) {
    let is_in_use = old.is_some_and(|old| {
        let mut without = *old;
        gate(arena, &mut without);
        !identical(&without, old)
    });
    if !is_in_use {
        gate(arena, object);
    }
}

fn drop_at<'a>(arena: &'a Bump, object: &mut Value<'a>, path: &'a str, field: &str) {
    each(arena, object, path, |holder| remove_all(arena, holder, &[field]));
}

fn drop_env_files<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    for list in CONTAINERS {
        each(arena, spec, list, |container| drop_at(arena, container, "env.valueFrom", "fileKeyRef"));
    }
}

/// Only a sidecar keeps its `restartPolicy`.
fn drop_restart_rules<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    for list in CONTAINERS {
        each(arena, spec, list, |container| {
            remove(arena, container, "restartPolicyRules");
            if list != "initContainers" || container.str_at("restartPolicy") != "Always" {
                remove(arena, container, "restartPolicy");
            }
        });
    }
}

/// A lifecycle that held nothing else goes too.
fn drop_stop_signals<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    for list in CONTAINERS {
        each(arena, spec, list, |container| {
            if !container.at("lifecycle").at("stopSignal").is_null() {
                drop_at(arena, container, "lifecycle", "stopSignal");
                if is_zero(container.at("lifecycle")) {
                    remove(arena, container, "lifecycle");
                }
            }
        });
    }
}

/// The whole volume goes, and its mounts with it.
fn drop_image_volumes<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    let names: HashSet<_> = (spec.at("volumes").items().iter())
        .filter(|volume| is_map(volume.at("image")))
        .map(|volume| volume.str_at("name"))
        .collect();
    if names.is_empty() {
        return;
    }
    let is_kept = |item: &Value<'a>| !names.contains(item.str_at("name"));
    retain_items(arena, spec, "volumes", is_kept);
    for list in CONTAINERS {
        each(arena, spec, list, |container| retain_items(arena, container, "volumeMounts", is_kept));
    }
}

/// A source in another namespace goes, unless the claim had a source already.
fn drop_foreign_source<'a>(arena: &'a Bump, claim: &mut Value<'a>, old: Option<&Value<'a>>) {
    if old.is_none_or(|old| old.at("spec").at("dataSourceRef").is_null())
        && !is_zero(claim.at("spec").at("dataSourceRef").at("namespace"))
    {
        drop_at(arena, claim, "spec", "dataSourceRef");
    }
}

fn drop_tolerances<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    drop_at(arena, object, "spec.behavior.scaleDown", "tolerance");
    drop_at(arena, object, "spec.behavior.scaleUp", "tolerance");
    autoscaler::drop_carried_tolerances(arena, object);
}

/// v1beta1 has the fields of `exactly` in the request itself.
fn drop_capacity<'a>(arena: &'a Bump, claim: &mut Value<'a>) {
    each(arena, claim, "spec.devices.requests", |request| {
        for path in ["", "exactly", "firstAvailable"] {
            drop_at(arena, request, path, "capacity");
        }
    });
}

fn drop_from_slice<'a>(arena: &'a Bump, slice: &mut Value<'a>) {
    each(arena, slice, "spec", |spec| remove_all(arena, spec, &["perDeviceNodeSelection", "sharedCounters"]));
    each(arena, slice, "spec.devices", |device| {
        remove_all(
            arena,
            device,
            &["allNodes", "bindsToNode", "consumesCounters", "nodeName", "nodeSelector", "taints"],
        );
        remove_all(arena, device, &["allowMultipleAllocations", "bindingConditions", "bindingFailureConditions"]);
        update(arena, device, "capacity", |capacities| {
            update_entries(arena, capacities, |_, capacity| remove_all(arena, capacity, &["requestPolicy"]));
        });
    });
}
