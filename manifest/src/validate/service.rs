//! A Service: its ports, and the fields that depend on its type.

use serde_json::Value;

use super::addresses::{CIDR, parse_ip};
use super::forms::{DNS_LABEL, DNS_SUBDOMAIN, PROTOCOLS};
use super::seen::Seen;
use super::{Field, labels};
use crate::admit::{STAND_IN_CLUSTER_IP, STAND_IN_NODE_PORT};

const TYPES: &[&str] = &["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"];
const HEADLESS: &str = "None";
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

pub(super) fn check(service: &Field<'_>, old: Option<&Value>) {
    let (spec, old) = (service.get("spec"), old.map(|old| &old["spec"]));
    let service_type = spec.get("type").text();
    if service_type == "ExternalName" {
        external_name(&spec, old);
    } else if spec.passes(|spec| address_forms(spec, old)) {
        cluster_ip(&spec, old);
    } else {
        // The API server stops here, as it has no address to allocate.
        return;
    }
    spec.get("type").one_of(TYPES);
    spec.get("sessionAffinity").one_of(&["ClientIP", "None"]);
    labels::check(&spec.get("selector"));
    ports(&spec, old);
    source_ranges(service, service_type);
    if service_type != "LoadBalancer" {
        for name in ["allocateLoadBalancerNodePorts", "loadBalancerClass"] {
            spec.get(name).forbid("remove it, or set `type` to LoadBalancer");
        }
    }

    let policy = spec.get("externalTrafficPolicy");
    match service_type {
        "LoadBalancer" | "NodePort" => policy.one_of(&["Cluster", "Local"]),
        "ClusterIP" if !spec.get("externalIPs").is_empty() => policy.one_of(&["Cluster", "Local"]),
        _ if policy.is_empty() => {}
        _ => policy.invalid("remove it, or set `type` to NodePort or LoadBalancer"),
    }
}

fn external_name(spec: &Field<'_>, old: Option<&Value>) {
    let name = spec.get("externalName");
    match name.text().strip_suffix('.').unwrap_or(name.text()) {
        "" => name.required("give the DNS name that the Service stands for"),
        host => name.text_form(host, DNS_SUBDOMAIN),
    }
    // A change of type drops what was allocated, which an old manifest does not show.
    if old.is_none_or(|old| old["type"] == "ExternalName") {
        let advice = "an ExternalName Service has no address: remove this field";
        if spec.get("clusterIP").is_set() || spec.get("clusterIPs").is_set() {
            spec.get("clusterIPs")
                .forbidden("an ExternalName Service has no address: remove `clusterIP` and `clusterIPs`");
        }
        spec.get("ipFamilies").forbid(advice);
        spec.get("ipFamilyPolicy").forbid(advice);
    }
}

/// The address that the Service asks for. An update may change `clusterIP` and leave `clusterIPs` as it was.
fn primary_address<'a>(spec: &'a Field<'_>, old: Option<&Value>) -> &'a Value {
    let is_list_stale = old.is_some_and(|old| old["clusterIPs"] == spec.value["clusterIPs"]);
    if is_list_stale { &spec.value["clusterIP"] } else { &spec.value["clusterIPs"][0] }
}

fn address_forms(spec: &Field<'_>, old: Option<&Value>) {
    let addresses = spec.get("clusterIPs");
    let primary = addresses.item(0).with(primary_address(spec, old));
    // An update inherits the old manifest's stand-in, while its list may name the address that was allocated.
    let is_known = old.is_none() || spec.value["clusterIP"] != STAND_IN_CLUSTER_IP;
    if is_known && *primary.value != spec.value["clusterIP"] {
        addresses.invalid("its first item must equal `clusterIP`: set both, or only `clusterIP`");
    }
    if primary.text() != HEADLESS && parse_ip(primary.text()).is_none() {
        primary
            .invalid("`clusterIP` must be an IP address, or None with a capital; leave it out to have one allocated");
    }
    spec.each("ipFamilies", |family| family.one_of(&["IPv4", "IPv6"]));
    spec.get("ipFamilyPolicy").one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
}

fn cluster_ip(spec: &Field<'_>, old: Option<&Value>) {
    let addresses = spec.get("clusterIPs");
    let primary = addresses.item(0).with(primary_address(spec, old));
    let is_headless = primary.text() == HEADLESS;
    if !is_headless {
        spec.get("ports").require("give at least one port, or make the Service headless with `clusterIP: None`");
    } else if matches!(spec.get("type").text(), "LoadBalancer" | "NodePort") {
        primary.invalid("only a Service of type ClusterIP can be headless: remove `clusterIP` or `type`");
    }
    // Where the old manifest names no address, this one may be the one that was allocated.
    if let Some(before) = old.filter(|old| old["type"] != "ExternalName").and_then(|old| old["clusterIP"].as_str())
        && before != primary.text()
        && (before != STAND_IN_CLUSTER_IP || is_headless)
    {
        primary.invalid("`clusterIP` may not change once set: leave it out, or delete the Service and create it again");
    }
}

fn ports(spec: &Field<'_>, old: Option<&Value>) {
    let ports = spec.get("ports");
    let (mut names, mut numbers, mut node_ports) = (Seen::new(), Seen::new(), Seen::new());
    for (port, value) in ports.items().zip(ports.list()) {
        let name = port.get("name");
        if ports.list().len() > 1 {
            name.require("name each port of a Service that has several");
        }
        name.form(DNS_LABEL);
        if name.is_set() && !names.insert(value["name"].as_str()) {
            name.duplicate("give each port its own name");
        }
        port.get("port").port();
        port.get("targetPort").port();
        port.get("protocol").one_of(PROTOCOLS);

        let protocol = value["protocol"].as_str();
        let is_repeat = !numbers.insert((protocol, port.get("port").number()));
        if is_repeat {
            port.duplicate("an earlier port has the same `port` and `protocol`");
        }
        let Some(node_port) = port.given("nodePort") else { continue };
        if spec.value["type"] == "ClusterIP" {
            node_port.forbidden("remove it, or set `type` to NodePort or LoadBalancer");
        }
        if !node_ports.insert((protocol, node_port.number())) {
            let advice = "give each port its own `nodePort`, or leave it out to have one allocated";
            let is_allocated = old.is_none() && matches!(spec.get("type").text(), "LoadBalancer" | "NodePort");
            match node_port.number() {
                _ if is_repeat => node_port.duplicate(advice),
                STAND_IN_NODE_PORT.. => {}
                _ if is_allocated => node_port.invalid(advice),
                _ => node_port.duplicate(advice),
            }
        }
    }
}

/// They come from the field or, if that is empty, from an annotation.
fn source_ranges(service: &Field<'_>, service_type: &str) {
    let ranges = service.get("spec.LoadBalancerSourceRanges").with(&service.value["spec"]["loadBalancerSourceRanges"]);
    let annotations = service.get("metadata.annotations");
    let source = if ranges.is_empty() { annotations.key(SOURCE_RANGES) } else { ranges };
    if service_type != "LoadBalancer" {
        source.forbid("remove the source ranges, or set `type` to LoadBalancer");
    }
    source.items().for_each(|range| range.text_form(range.text().trim(), CIDR));
    if !source.text().trim().is_empty() {
        source.text().split(',').for_each(|range| source.text_form(range.trim(), CIDR));
    }
}
