//! Endpoints, EndpointSlices, IngressClasses and NetworkPolicies.

use serde_json::{Value, json};

use super::edit::{each, fill, fill_zero, is_zero, remove};

pub(super) fn endpoints(object: &mut Value) {
    each(object, "subsets.ports", &mut |port| fill_zero(port, "protocol", "TCP"));
}

pub(super) fn endpoint_slice(object: &mut Value, old: Option<&Value>) {
    each(object, "ports", &mut |port| {
        fill(port, "name", "");
        fill(port, "protocol", "TCP");
    });
    if old.is_none_or(|old| old["endpoints"] != object["endpoints"]) {
        each(object, "endpoints", &mut |endpoint| remove(endpoint, &["deprecatedTopology"]));
    }
}

pub(super) fn ingress_class(object: &mut Value) {
    each(object, "spec.parameters", &mut |parameters| fill(parameters, "scope", "Cluster"));
}

pub(super) fn policy(object: &mut Value) {
    each(object, "spec", &mut |spec| {
        let types = if is_zero(&spec["egress"]) { json!(["Ingress"]) } else { json!(["Ingress", "Egress"]) };
        fill_zero(spec, "policyTypes", types);
        for ports in ["ingress.ports", "egress.ports"] {
            each(spec, ports, &mut |port| fill(port, "protocol", "TCP"));
        }
    });
}
