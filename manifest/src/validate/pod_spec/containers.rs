//! Containers and init containers: their names, images and ports.

use super::{env, probes, resources, security_context, volumes};
use crate::validate::Field;
use crate::validate::forms::{DNS_LABEL, PORT_NAME, PROTOCOLS};
use crate::validate::seen::Seen;

pub(super) fn check(spec: &Field<'_>, volume_names: &Seen<&str>) {
    let (containers, init_containers) = (spec.get("containers"), spec.get("initContainers"));
    containers.require("list at least one container");
    let (mut names, mut host_ports) = (Seen::new(), Seen::new());
    for container in containers.items() {
        check_one(&container, volume_names);
        probes::check(&container);
        unique_name(&container, &mut names);
        unique_host_ports(&container, &mut host_ports);
        if spec.value["hostNetwork"] == true {
            container.each("ports", on_host_network);
        }
    }
    for container in init_containers.items() {
        check_one(&container, volume_names);
        match container.get("restartPolicy").text() {
            "Always" => probes::check(&container),
            _ => probes::forbid(&container),
        }
        unique_name(&container, &mut names);
        // They run one at a time, so each is checked as a list of one.
        unique_host_ports(&init_containers.item(0).with(container.value), &mut Seen::new());
    }
}

fn check_one(container: &Field<'_>, volume_names: &Seen<&str>) {
    container.get("name").require_form(DNS_LABEL);
    container.get("image").require("name the container's image");
    container.get("imagePullPolicy").one_of(&["Always", "IfNotPresent", "Never"]);
    container.get("terminationMessagePolicy").one_of(&["File", "FallbackToLogsOnError"]);
    ports(&container.get("ports"));
    env::check(container);
    volumes::mounts(container, volume_names);
    resources::check(&container.get("resources"));
    security_context::of_container(&container.get("securityContext"));
}

fn unique_name<'a>(container: &Field<'a>, names: &mut Seen<&'a str>) {
    if !names.insert(container.text_of("name")) {
        container.get("name").duplicate("give each container and init container its own name");
    }
}

fn ports(ports: &Field<'_>) {
    let mut names = Seen::new();
    for port in ports.items() {
        if let Some(name) = port.given("name")
            && name.passes(|name| name.form(PORT_NAME))
            && !names.insert(port.text_of("name"))
        {
            name.duplicate("give each of a container's ports its own name");
        }
        match port.get("containerPort") {
            number if number.number() == 0 => number.required("give the number on which the container listens"),
            number => number.port(),
        }
        port.get("hostPort").port();
        port.get("protocol").one_of(PROTOCOLS);
    }
}

fn unique_host_ports<'a>(container: &Field<'a>, taken: &mut Seen<(i64, &'a str, &'a str)>) {
    for (index, port) in container.value["ports"].as_array().into_iter().flatten().enumerate() {
        let text = |name: &str| port[name].as_str().unwrap_or_default();
        if let Some(number) = port["hostPort"].as_i64()
            && !taken.insert((number, text("protocol"), text("hostIP")))
        {
            let advice = "a pod can use a host port only once for each protocol and address";
            container.get("ports").item(index).get("hostPort").duplicate(advice);
        }
    }
}

fn on_host_network(port: &Field<'_>) {
    if let Some(host_port) = port.given("hostPort")
        && host_port.number() != port.get("containerPort").number()
    {
        host_port.invalid("must equal containerPort when hostNetwork is true: leave it out");
    }
}
