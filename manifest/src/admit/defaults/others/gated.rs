//! Drops the fields of these kinds whose feature gate is off in a stock API server up to Kubernetes 1.34.

use serde_json::Value;

use super::autoscaling::drop_carried_tolerances;
use super::edit::{each, is_zero, remove};
use crate::admit::gates::unless_in_use;

pub(super) fn drop_fields(group: &str, kind: &str, object: &mut Value, old: Option<&Value>) {
    match (group, kind) {
        ("", "PersistentVolumeClaim") => foreign_source(object, old),
        ("autoscaling" | "coordination.k8s.io" | "resource.k8s.io" | "storage.k8s.io", _) => {
            unless_in_use(object, old, |object| of_kind(group, kind, object));
        }
        _ => {}
    }
}

fn of_kind(group: &str, kind: &str, object: &mut Value) {
    match (group, kind) {
        ("autoscaling", "HorizontalPodAutoscaler") => {
            drop_at(object, "spec.behavior.scaleDown", &["tolerance"]);
            drop_at(object, "spec.behavior.scaleUp", &["tolerance"]);
            drop_carried_tolerances(object);
        }
        ("coordination.k8s.io", "Lease") => drop_at(object, "spec", &["preferredHolder", "strategy"]),
        ("resource.k8s.io", "DeviceClass") => drop_at(object, "spec", &["extendedResourceName"]),
        ("resource.k8s.io", "ResourceClaim") => each(object, "spec.devices.requests", &mut request),
        ("resource.k8s.io", "ResourceClaimTemplate") => each(object, "spec.spec.devices.requests", &mut request),
        ("resource.k8s.io", "ResourceSlice") => slice(object),
        ("storage.k8s.io", "CSIDriver") => drop_at(object, "spec", &["nodeAllocatableUpdatePeriodSeconds"]),
        _ => {}
    }
}

fn drop_at(object: &mut Value, path: &str, fields: &[&str]) {
    each(object, path, &mut |holder| remove(holder, fields));
}

/// A source in another namespace goes, unless the claim had a source already.
fn foreign_source(claim: &mut Value, old: Option<&Value>) {
    if old.is_none_or(|old| old["spec"]["dataSourceRef"].is_null())
        && !is_zero(&claim["spec"]["dataSourceRef"]["namespace"])
    {
        drop_at(claim, "spec", &["dataSourceRef"]);
    }
}

/// v1beta1 has the fields of `exactly` in the request itself.
fn request(request: &mut Value) {
    for path in ["", "exactly", "firstAvailable"] {
        drop_at(request, path, &["capacity"]);
    }
}

fn slice(object: &mut Value) {
    each(object, "spec", &mut |spec| remove(spec, &["perDeviceNodeSelection", "sharedCounters"]));
    each(object, "spec.devices", &mut |device| {
        remove(device, &["allNodes", "consumesCounters", "nodeName", "nodeSelector", "taints"]);
        remove(device, &["allowMultipleAllocations", "bindingConditions", "bindingFailureConditions", "bindsToNode"]);
        if let Some(Value::Object(capacities)) = device.get_mut("capacity") {
            capacities.values_mut().for_each(|capacity| remove(capacity, &["requestPolicy"]));
        }
    });
}
