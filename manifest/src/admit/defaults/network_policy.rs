//! A NetworkPolicy's defaults.

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, fill_zero, is_zero};

pub(super) fn apply(object: &mut Value) {
    each(object, "spec", &mut |spec| {
        let types = if is_zero(&spec["egress"]) { json!(["Ingress"]) } else { json!(["Ingress", "Egress"]) };
        fill_zero(spec, "policyTypes", types);
        for ports in ["ingress.ports", "egress.ports"] {
            each(spec, ports, &mut |port| fill(port, "protocol", "TCP"));
        }
    });
}
