//! Services on an IPv4 cluster: defaults, what an update inherits, and stand-ins for what the cluster allocates.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::admit::edit::{each, fill, fill_zero, is_zero, items, remove, remove_all, set};

/// What a dry run reports where the service range is kubeadm's: the range's own address.
pub(crate) const STAND_IN_CLUSTER_IP: &str = "10.96.0.0";
/// A dry run counts node ports up from just beyond the usual range.
pub(crate) const STAND_IN_NODE_PORT: i64 = 32769;

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    let stored = old.map(|old| &old["spec"]);
    each(object, "spec", &mut |spec| {
        defaults(spec);
        if let Some(stored) = stored {
            inherit(spec, stored);
        }
        if has_cluster_ip(spec) {
            addresses(spec, stored);
        }
        node_ports(spec);
        if let Some(stored) = stored {
            shed(spec, stored);
        }
    });
    if !is_balanced(&object["spec"]) {
        each(object, "status", &mut |status| set(status, "loadBalancer", json!({})));
    }
}

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"] != "ExternalName"
}

fn is_balanced(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || is_balanced(spec)
}

fn allocates_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || (is_balanced(spec) && spec["allocateLoadBalancerNodePorts"] != false)
}

fn has_health_check(spec: &Value) -> bool {
    is_balanced(spec) && spec["externalTrafficPolicy"] == "Local"
}

fn is_external(spec: &Value) -> bool {
    has_node_ports(spec) || (spec["type"] == "ClusterIP" && !is_zero(&spec["externalIPs"]))
}

fn defaults(spec: &mut Value) {
    fill_zero(spec, "type", "ClusterIP");
    fill_zero(spec, "sessionAffinity", "None");
    if spec["sessionAffinity"] == "None" {
        remove(spec, "sessionAffinityConfig");
    } else if spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"].is_null() {
        set(spec, "sessionAffinityConfig", json!({"clientIP": {"timeoutSeconds": 10800}}));
    }
    each(spec, "ports", &mut |port| {
        fill_zero(port, "protocol", "TCP");
        fill_zero(port, "targetPort", port["port"].as_i64().unwrap_or(0));
    });
    if is_external(spec) {
        fill_zero(spec, "externalTrafficPolicy", "Cluster");
    }
    if has_cluster_ip(spec) {
        fill(spec, "internalTrafficPolicy", "Cluster");
    }
    if is_balanced(spec) {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
}

/// A manifest that is applied again does not name what was allocated the first time, and keeps it.
fn inherit(spec: &mut Value, stored: &Value) {
    let keep = |spec: &mut Value, field: &str| {
        if let Some(value) = stored.get(field) {
            fill_zero(spec, field, value.clone());
        }
    };
    if has_cluster_ip(spec) && has_cluster_ip(stored) {
        keep(spec, "clusterIP");
        keep(spec, "ipFamilyPolicy");
        if spec["clusterIP"] == stored["clusterIP"] {
            keep(spec, "clusterIPs");
        }
    }
    if has_health_check(spec) && has_health_check(stored) {
        keep(spec, "healthCheckNodePort");
    }
    if allocates_node_ports(spec) && allocates_node_ports(stored) {
        let taken = node_ports_of(spec);
        let by_name: HashMap<_, _> = items(&stored["ports"])
            .iter()
            .filter_map(|port| Some((port["name"].as_str(), port["nodePort"].as_i64()?)))
            .collect();
        each(spec, "ports", &mut |port| {
            let before = by_name.get(&port["name"].as_str()).copied();
            if let Some(number) = before.filter(|number| !taken.contains(number)) {
                fill_zero(port, "nodePort", number);
            }
        });
    }
}

fn addresses(spec: &mut Value, stored: Option<&Value>) {
    fill_zero(spec, "clusterIP", STAND_IN_CLUSTER_IP);
    fill_zero(spec, "clusterIPs", json!([spec["clusterIP"]]));
    // With no address and no selector nothing depends on the cluster's families, so such a Service gets both.
    let is_free = spec["clusterIP"] == "None" && is_zero(&spec["selector"]);
    fill(spec, "ipFamilyPolicy", if is_free { "RequireDualStack" } else { "SingleStack" });
    let is_single = spec["ipFamilyPolicy"] == "SingleStack";
    let mut families = items(&spec["ipFamilies"]).to_vec();
    if is_single && stored.is_some_and(|stored| stored["ipFamilies"] == spec["ipFamilies"]) {
        families.truncate(1);
    }
    for address in items(&spec["clusterIPs"]).iter().skip(families.len()).filter_map(Value::as_str) {
        families.push(if address.contains(':') { "IPv6" } else { "IPv4" }.into());
    }
    if is_free
        && !is_single
        && let [only] = families.as_slice()
    {
        families.push(if only == "IPv4" { "IPv6" } else { "IPv4" }.into());
    }
    set(spec, "ipFamilies", families);
}

fn node_ports_of(spec: &Value) -> HashSet<i64> {
    items(&spec["ports"]).iter().filter_map(|port| port["nodePort"].as_i64()).collect()
}

fn node_ports(spec: &mut Value) {
    let mut next = STAND_IN_NODE_PORT;
    if allocates_node_ports(spec) {
        // One port that is served over two protocols has one node port.
        let mut by_port: HashMap<_, _> = items(&spec["ports"])
            .iter()
            .rev()
            .filter(|port| !is_zero(&port["nodePort"]))
            .filter_map(|port| Some((port["port"].as_i64(), port["nodePort"].as_i64()?)))
            .collect();
        each(spec, "ports", &mut |port| {
            let number = *by_port.entry(port["port"].as_i64()).or_insert_with(|| {
                next += 1;
                next - 1
            });
            fill_zero(port, "nodePort", number);
        });
    }
    if has_health_check(spec) {
        fill_zero(spec, "healthCheckNodePort", next);
    }
}

/// A change of type drops the fields that only the former type had, unless the update changes them too.
fn shed(spec: &mut Value, stored: &Value) {
    type Applies = fn(&Value) -> bool;
    let dependent: [(Applies, &[&str]); 4] = [
        (has_cluster_ip, &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]),
        (has_health_check, &["healthCheckNodePort"]),
        (is_balanced, &["allocateLoadBalancerNodePorts", "loadBalancerClass"]),
        (is_external, &["externalTrafficPolicy"]),
    ];
    for (applies, fields) in dependent {
        for field in fields {
            if applies(stored) && !applies(spec) && spec[field] == stored[field] {
                remove(spec, field);
            }
        }
    }
    if has_node_ports(stored) && !has_node_ports(spec) && node_ports_of(spec).is_subset(&node_ports_of(stored)) {
        each(spec, "ports", &mut |port| remove_all(port, &["nodePort"]));
    }
}
