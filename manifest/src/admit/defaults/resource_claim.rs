//! The defaults of a ResourceClaim and a ResourceClaimTemplate.

use serde_json::Value;

use crate::admit::edit::{each, fill_zero, is_zero};

/// `spec` is the path of the claim's spec, which a template holds one level down.
pub(super) fn apply(version: &str, object: &mut Value, spec: &str) {
    each(object, &format!("{spec}.devices.requests"), &mut |request| {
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
    each(request, "tolerations", &mut |toleration| fill_zero(toleration, "operator", "Equal"));
}
