//! References to the pod's own fields and resources, from a variable or from a file.

use crate::validate::Field;
use crate::validate::forms::QUALIFIED_NAME;

pub(super) const IN_VARIABLES: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub(super) const IN_FILES: &[&str] =
    &["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];

/// The API server knows these too, but gives them to nothing.
const UNREADABLE: &[&str] = &["spec.restartPolicy", "spec.schedulerName", "status.phase"];

const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

pub(super) fn field_ref(reference: &Field<'_>, readable: &[&str]) {
    let path = reference.get("fieldPath");
    if !path.require("name a field of the pod, such as metadata.name") {
        return;
    }
    // `spec.host` is the old name of `spec.nodeName`.
    let name = if path.text() == "spec.host" { "spec.nodeName" } else { path.text() };
    match name.strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        _ if reference.text_of("apiVersion") != "v1" => path.invalid("a pod has fields only in apiVersion v1"),
        Some(("metadata.labels", key)) => reference.text_form(key, QUALIFIED_NAME),
        Some(("metadata.annotations", key)) if (QUALIFIED_NAME.test)(key) => {}
        Some(("metadata.annotations", key)) => reference.text_form(&key.to_lowercase(), QUALIFIED_NAME),
        _ if readable.contains(&name) => {}
        _ if [IN_VARIABLES, IN_FILES, UNREADABLE].iter().any(|known| known.contains(&name)) => {
            path.unsupported(readable)
        }
        _ => path.invalid(format_args!(
            "use metadata.labels['KEY'], metadata.annotations['KEY'] or one of {}",
            readable.join(", ")
        )),
    }
}

pub(super) fn resource_ref(reference: &Field<'_>) {
    let resource = reference.get("resource");
    if !["limits.hugepages-", "requests.hugepages-"].iter().any(|prefix| resource.text().starts_with(prefix)) {
        resource.require_one_of(RESOURCES);
    }
}
