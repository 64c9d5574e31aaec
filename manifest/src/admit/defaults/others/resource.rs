//! The kinds of dynamic resource allocation. The fields removed here are behind feature gates that are off.

use serde_json::Value;

use super::edit::{each, fill_zero, is_zero, remove};

pub(super) fn device_class(object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| remove(spec, &["extendedResourceName"]));
}

/// `spec` is the path of the claim's spec, which a template holds one level down.
pub(super) fn claim(version: &str, object: &mut Value, spec: &str) {
    each(object, &format!("{spec}.devices.requests"), &mut |request: &mut Value| {
        each(request, "exactly", &mut devices);
        each(request, "firstAvailable", &mut devices);
        // v1beta1 has the fields of `exactly` in the request itself.
        if version == "v1beta1" && !is_zero(&request["deviceClassName"]) {
            devices(request);
        }
    });
}

fn devices(request: &mut Value) {
    fill_zero(request, "allocationMode", "ExactCount");
    if request["allocationMode"] == "ExactCount" {
        fill_zero(request, "count", 1);
    }
    each(request, "tolerations", &mut |toleration: &mut Value| fill_zero(toleration, "operator", "Equal"));
    remove(request, &["capacity"]);
}

pub(super) fn slice(object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| remove(spec, &["perDeviceNodeSelection", "sharedCounters"]));
    each(object, "spec.devices", &mut |device: &mut Value| {
        remove(device, &["allNodes", "consumesCounters", "nodeName", "nodeSelector", "taints"]);
        remove(device, &["allowMultipleAllocations", "bindingConditions", "bindingFailureConditions", "bindsToNode"]);
        if let Some(Value::Object(capacities)) = device.get_mut("capacity") {
            capacities.values_mut().for_each(|capacity: &mut Value| remove(capacity, &["requestPolicy"]));
        }
    });
}
