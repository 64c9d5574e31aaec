//! A Service's defaults, which depend on its type.

use bumpalo::Bump;

use crate::scheme::edit::{each, exactly, fill, fill_zero, integer, is_zero, remove, set};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, service: &mut Value<'a>) {
    each(arena, service, "spec", |spec| fill_spec(arena, spec));
    if is_balanced(service.at("spec")) {
        each(arena, service, "status.loadBalancer.ingress", |ingress| {
            if !is_zero(ingress.at("ip")) {
                fill(arena, ingress, "ipMode", "VIP");
            }
        });
    }
}

pub(in crate::scheme) fn has_cluster_ip(spec: &Value<'_>) -> bool {
    spec.str_at("type") != "ExternalName"
}

pub(in crate::scheme) fn is_balanced(spec: &Value<'_>) -> bool {
    spec.str_at("type") == "LoadBalancer"
}

pub(in crate::scheme) fn has_node_ports(spec: &Value<'_>) -> bool {
    spec.str_at("type") == "NodePort" || is_balanced(spec)
}

pub(in crate::scheme) fn is_external(spec: &Value<'_>) -> bool {
    has_node_ports(spec) || (spec.str_at("type") == "ClusterIP" && !is_zero(spec.at("externalIPs")))
}

fn fill_spec<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    fill_zero(arena, spec, "type", "ClusterIP");
    fill_zero(arena, spec, "sessionAffinity", "None");
    if spec.str_at("sessionAffinity") == "None" {
        remove(arena, spec, "sessionAffinityConfig");
    } else if spec.at("sessionAffinityConfig").at("clientIP").at("timeoutSeconds").is_null() {
        let timeout = exactly(arena, [("timeoutSeconds", Value::Int(10800))]);
        set(arena, spec, "sessionAffinityConfig", exactly(arena, [("clientIP", timeout)]));
    }
    each(arena, spec, "ports", |port| {
        fill_zero(arena, port, "protocol", "TCP");
        fill_zero(arena, port, "targetPort", integer(port.at("port")).unwrap_or(0));
    });
    if is_external(spec) {
        fill_zero(arena, spec, "externalTrafficPolicy", "Cluster");
    }
    if has_cluster_ip(spec) {
        fill(arena, spec, "internalTrafficPolicy", "Cluster");
    }
    if is_balanced(spec) {
        fill(arena, spec, "allocateLoadBalancerNodePorts", true);
    }
}
