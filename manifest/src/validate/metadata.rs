//! The metadata of every built-in kind: its name, labels and annotations.

use std::net::IpAddr;

use super::causes::quoted;
use super::forms::{self, DNS_LABEL, DNS_SUBDOMAIN, Form, PATH_SEGMENT};
use super::{Field, labels};

const IP_ADDRESS: Form = Form { test: |name| name.parse::<IpAddr>().is_ok(), advice: "the name is the IP address" };

/// The form of a kind's names. A review is never stored, and has none.
fn name_form(group: &str, kind: &str, metadata: &Field<'_>) -> Option<Form> {
    Some(match (group, kind) {
        ("authentication.k8s.io" | "authorization.k8s.io", _) | ("", "Binding" | "ComponentStatus") => return None,
        ("policy", "Eviction") | ("autoscaling", "Scale") => return None,
        ("", "Service") => forms::service_name(metadata),
        ("", "Namespace") | ("apps", "StatefulSet") => DNS_LABEL,
        ("networking.k8s.io", "IPAddress") => IP_ADDRESS,
        ("", "Event") | ("coordination.k8s.io", "LeaseCandidate") => PATH_SEGMENT,
        // An Event that was created in the core group can be read in this one too.
        ("events.k8s.io", _) if !metadata.get("resourceVersion").is_empty() => PATH_SEGMENT,
        ("" | "apps" | "autoscaling" | "batch" | "events.k8s.io", _)
        | ("admissionregistration.k8s.io" | "apiextensions.k8s.io" | "coordination.k8s.io", _)
        | ("discovery.k8s.io" | "flowcontrol.apiserver.k8s.io" | "networking.k8s.io" | "node.k8s.io", _)
        | ("resource.k8s.io" | "scheduling.k8s.io" | "storage.k8s.io", _) => DNS_SUBDOMAIN,
        _ => PATH_SEGMENT,
    })
}

pub(super) fn check(group: &str, kind: &str, object: &Field<'_>, is_update: bool) {
    let metadata = object.get("metadata");
    let Some(form) = name_form(group, kind, &metadata) else { return };
    // Many kinds ask no more of a prefix once the object has its name.
    let prefix_form = if is_update { PATH_SEGMENT } else { form };
    if let Some(prefix) = metadata.given("generateName")
        && !is_prefix(prefix.text(), prefix_form)
    {
        prefix.invalid(prefix_form.advice);
    }
    let name = metadata.get("name");
    match kind {
        // The API server makes one up.
        "LimitRange" if name.is_empty() => {}
        _ if name.is_empty() => name.required("give the object a name or a generateName"),
        "APIService" => joined_name(object, "spec.version", "spec.group"),
        "CustomResourceDefinition" => joined_name(object, "spec.names.plural", "spec.group"),
        _ => name.form(form),
    }
    metadata.get("namespace").form(DNS_LABEL);
    labels::check(&metadata.get("labels"));
    labels::annotations(&metadata.get("annotations"));
}

/// A name that is two other fields with a dot between them.
fn joined_name(object: &Field<'_>, first: &str, second: &str) {
    let (name, wanted) = (object.get("metadata.name"), [object.text_of(first), object.text_of(second)]);
    if name.text().strip_prefix(wanted[0]).and_then(|rest| rest.strip_prefix('.')) != Some(wanted[1]) {
        name.invalid(format_args!("must be {}, which is {first}, a dot and {second}", quoted(&wanted.join("."))));
    }
}

/// The API server puts one letter in place of a final dash and the byte before it.
pub(super) fn is_prefix(prefix: &str, form: Form) -> bool {
    match prefix.strip_suffix('-') {
        _ if (form.test)(prefix) => true,
        Some(stem) if !stem.is_empty() => stem.get(..stem.len() - 1).is_some_and(|it| (form.test)(&format!("{it}a"))),
        // These are no path segments, but can start one.
        _ => matches!(prefix, "." | "..") && (form.test)("..a"),
    }
}
