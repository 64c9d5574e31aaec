//! Endpoints, EndpointSlices, IngressClasses and NetworkPolicies.

use serde_json::{Value, json};

use super::edit::{each, if_nil, if_zero, is_zero, remove};

pub(super) fn endpoints(object: &mut Value) {
    each(object, "subsets.ports", &mut |port: &mut Value| if_zero(port, "protocol", "TCP"));
}

pub(super) fn endpoint_slice(object: &mut Value) {
    each(object, "ports", &mut |port: &mut Value| {
        if_nil(port, "name", "");
        if_nil(port, "protocol", "TCP");
    });
    each(object, "endpoints", &mut |endpoint: &mut Value| remove(endpoint, &["deprecatedTopology"]));
}

pub(super) fn ingress_class(object: &mut Value) {
    each(object, "spec.parameters", &mut |parameters: &mut Value| if_nil(parameters, "scope", "Cluster"));
}

pub(super) fn policy(object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| {
        let types: Value = if is_zero(&spec["egress"]) { json!(["Ingress"]) } else { json!(["Ingress", "Egress"]) };
        if_zero(spec, "policyTypes", types);
        for ports in ["ingress.ports", "egress.ports"] {
            each(spec, ports, &mut |port: &mut Value| if_nil(port, "protocol", "TCP"));
        }
    });
}
