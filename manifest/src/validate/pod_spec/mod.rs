//! A pod spec, in a Pod or in a template.

mod affinity;
mod containers;
mod downward_api;
mod env;
mod probes;
mod resources;
mod security_context;
mod tolerations;
mod volume_sources;
mod volumes;

use serde_json::Value;

use super::forms::{DNS_LABEL, DNS_SUBDOMAIN};
use super::{Field, labels};

/// A `PodTemplateSpec`.
pub(super) fn template(template: &Field<'_>) {
    template_metadata(template);
    check(&template.get("spec"));
}

/// The API server leaves `metadata` out of these paths.
pub(super) fn template_metadata(template: &Field<'_>) {
    labels::check(&template.get("labels").with(template.get("metadata.labels").value));
    labels::annotations(&template.get("annotations").with(template.get("metadata.annotations").value));
}

pub(super) fn check(spec: &Field<'_>) {
    of_stateful_set(spec, &[]);
    for name in ["hostname", "subdomain"] {
        spec.get(name).form(DNS_LABEL);
    }
}

/// A StatefulSet overwrites `hostname` and `subdomain`, and adds a volume for each of its claim templates.
pub(super) fn of_stateful_set(spec: &Field<'_>, claims: &[Value]) {
    let list = spec.get("volumes");
    containers::check(spec, &volumes::check(&list, claims));
    // An earlier version drops the field.
    if spec.since(34) {
        resources::of_pod(&spec.get("resources"));
    }
    spec.get("restartPolicy").one_of(&["Always", "OnFailure", "Never"]);
    dns(spec);
    labels::check(&spec.get("nodeSelector"));
    security_context::of_pod(&spec.get("securityContext"));
    affinity::check(spec);
    for name in ["serviceAccountName", "nodeName", "priorityClassName"] {
        spec.get(name).form(DNS_SUBDOMAIN);
    }
    spec.get("activeDeadlineSeconds").within(1..=i32::MAX.into());
    spec.each("tolerations", tolerations::check);
}

fn dns(spec: &Field<'_>) {
    let policy = spec.get("dnsPolicy");
    policy.one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
    if policy.text() == "None" {
        match spec.given("dnsConfig") {
            Some(config) => drop(config.get("nameservers").require("list at least one when dnsPolicy is None")),
            None => spec.get("dnsConfig").required("give its nameservers when dnsPolicy is None"),
        }
    }
}
