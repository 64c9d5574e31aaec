//! Services on an IPv4 cluster: what an update inherits, and stand-ins for what the cluster allocates.

use std::collections::{HashMap, HashSet};

use bumpalo::Bump;

use crate::scheme::defaults::service::{has_cluster_ip, has_node_ports, is_balanced, is_external};
use crate::scheme::edit::{
    boolean, each, equal, fill, fill_zero, integer, is_zero, list, remove, remove_all, set, text,
};
use crate::scheme::stand_in;
use crate::values::{EMPTY_MAP, Value};

pub(super) fn prepare<'a>(arena: &'a Bump, service: &mut Value<'a>, old: Option<&Value<'a>>) {
    let stored = old.map(|old| old.at("spec"));
    each(arena, service, "spec", |spec| {
        if let Some(stored) = stored {
            inherit(arena, spec, stored);
        }
        if has_cluster_ip(spec) {
            addresses(arena, spec, stored);
        }
        node_ports(arena, spec);
        if let Some(stored) = stored {
            shed(arena, spec, stored);
        }
    });
    if !is_balanced(service.at("spec")) {
        each(arena, service, "status", |status| set(arena, status, "loadBalancer", EMPTY_MAP));
    }
}

fn allocates_node_ports(spec: &Value<'_>) -> bool {
    spec.str_at("type") == "NodePort"
        || (is_balanced(spec) && boolean(spec.at("allocateLoadBalancerNodePorts")) != Some(false))
}

fn has_health_check(spec: &Value<'_>) -> bool {
    is_balanced(spec) && spec.str_at("externalTrafficPolicy") == "Local"
}

/// A manifest that is applied again does not name what was allocated the first time, and keeps it.
fn inherit<'a>(arena: &'a Bump, spec: &mut Value<'a>, stored: &Value<'a>) {
    let keep = |spec: &mut Value<'a>, field: &'a str| {
        if !stored.at(field).is_null() {
            fill_zero(arena, spec, field, *stored.at(field));
        }
    };
    if has_cluster_ip(spec) && has_cluster_ip(stored) {
        keep(spec, "clusterIP");
        keep(spec, "ipFamilyPolicy");
        if equal(spec.at("clusterIP"), stored.at("clusterIP")) {
            keep(spec, "clusterIPs");
        }
    }
    if has_health_check(spec) && has_health_check(stored) {
        keep(spec, "healthCheckNodePort");
    }
    if allocates_node_ports(spec) && allocates_node_ports(stored) {
        let taken = node_ports_of(spec);
        let by_name: HashMap<_, _> = (stored.at("ports").items().iter())
            .filter_map(|port| Some((port.str_at("name"), integer(port.at("nodePort"))?)))
            .collect();
        each(arena, spec, "ports", |port| {
            if let Some(number) = by_name.get(port.str_at("name")).filter(|number| !taken.contains(number)) {
                fill_zero(arena, port, "nodePort", *number);
            }
        });
    }
}

fn addresses<'a>(arena: &'a Bump, spec: &mut Value<'a>, stored: Option<&Value<'a>>) {
    fill_zero(arena, spec, "clusterIP", stand_in::CLUSTER_IP);
    fill_zero(arena, spec, "clusterIPs", list(arena, [*spec.at("clusterIP")]));
    // With no address and no selector nothing depends on the cluster's families, so such a Service gets both.
    let is_free = spec.str_at("clusterIP") == "None" && is_zero(spec.at("selector"));
    fill(arena, spec, "ipFamilyPolicy", if is_free { "RequireDualStack" } else { "SingleStack" });
    let is_single = spec.str_at("ipFamilyPolicy") == "SingleStack";
    let mut families: Vec<_> = spec.at("ipFamilies").items().iter().map(text).collect();
    if is_single && stored.is_some_and(|stored| equal(stored.at("ipFamilies"), spec.at("ipFamilies"))) {
        families.truncate(1);
    }
    for address in spec.at("clusterIPs").items().iter().skip(families.len()).filter_map(Value::as_str) {
        families.push(if address.contains(':') { "IPv6" } else { "IPv4" });
    }
    if is_free
        && !is_single
        && let [only] = *families
    {
        families.push(if only == "IPv4" { "IPv6" } else { "IPv4" });
    }
    set(arena, spec, "ipFamilies", list(arena, families.into_iter().map(Value::text)));
}

fn node_ports_of(spec: &Value<'_>) -> HashSet<i64> {
    spec.at("ports").items().iter().filter_map(|port| integer(port.at("nodePort"))).collect()
}

fn node_ports<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    let mut next = stand_in::NODE_PORT;
    if allocates_node_ports(spec) {
        // One port that is served over two protocols has one node port.
        let mut by_port: HashMap<_, _> = (spec.at("ports").items().iter().rev())
            .filter(|port| !is_zero(port.at("nodePort")))
            .filter_map(|port| Some((integer(port.at("port")), integer(port.at("nodePort"))?)))
            .collect();
        each(arena, spec, "ports", |port| {
            let number = *by_port.entry(integer(port.at("port"))).or_insert_with(|| {
                next += 1;
                next - 1
            });
            fill_zero(arena, port, "nodePort", number);
        });
    }
    if has_health_check(spec) {
        fill_zero(arena, spec, "healthCheckNodePort", next);
    }
}

/// A change of type drops the fields that only the former type had, unless the update changes them too.
fn shed<'a>(arena: &'a Bump, spec: &mut Value<'a>, stored: &Value<'a>) {
    type Applies = fn(&Value<'_>) -> bool;
    let dependent: [(Applies, &[&str]); 4] = [
        (has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]),
        (has_health_check, &["healthCheckNodePort"]),
        (is_balanced, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
        (is_external, &["externalTrafficPolicy"]),
    ];
    for (applies, fields) in dependent {
        for field in fields {
            if applies(stored) && !applies(spec) && equal(spec.at(field), stored.at(field)) {
                remove(arena, spec, field);
            }
        }
    }
    if has_node_ports(stored) && !has_node_ports(spec) && node_ports_of(spec).is_subset(&node_ports_of(stored)) {
        each(arena, spec, "ports", |port| remove_all(arena, port, &["nodePort"]));
    }
}
