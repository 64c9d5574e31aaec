//! A container's `env` and `envFrom`. A variable's value is never quoted.

use crate::validate::forms::{CONFIG_KEY, DNS_SUBDOMAIN, Form, QUALIFIED_NAME};
use crate::validate::{Field, metadata};

const NAME: Form = Form {
    test: |name| name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    advice: "a variable's name holds printable ASCII other than '=': what follows that goes in `value`",
};

const POD_FIELDS: &[&str] = &[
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

/// The API server knows these too, but gives them to no variable.
const OTHER_POD_FIELDS: &[&str] =
    &["metadata.annotations", "metadata.labels", "spec.restartPolicy", "spec.schedulerName", "status.phase"];

const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

pub(super) fn check(container: &Field<'_>) {
    container.each("env", |variable| {
        variable.get("name").require_form(NAME);
        if let Some(from) = variable.given("valueFrom") {
            value_from(&from, !variable.get("value").is_empty());
        }
    });
    let list = container.get("envFrom");
    for item in list.items() {
        item.get("prefix").form(NAME);
        let sources = ["configMapRef", "secretRef"].map(|name| item.given(name));
        for source in sources.iter().flatten() {
            let name = source.get("name");
            if name.require("name the object to read") && !metadata::is_prefix(name.text(), DNS_SUBDOMAIN) {
                name.invalid(DNS_SUBDOMAIN.advice);
            }
        }
        if sources.iter().flatten().count() != 1 {
            list.invalid("each item has one of configMapRef and secretRef: start another item for another source");
        }
    }
}

fn value_from(from: &Field<'_>, has_value: bool) {
    for (name, _) in from.entries() {
        match name {
            "fieldRef" => field_ref(&from.get(name)),
            "resourceFieldRef" => resource_ref(&from.get(name)),
            "configMapKeyRef" | "secretKeyRef" => key_ref(&from.get(name)),
            _ => {}
        }
    }
    match from.entries().count() {
        0 => from.invalid("give one of fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef"),
        _ if has_value => from.invalid("may not stand beside `value`: remove one of them"),
        1 => {}
        _ => from.invalid("may have only one source: remove the others"),
    }
}

fn key_ref(reference: &Field<'_>) {
    let name = reference.get("name");
    name.text_form(name.text(), DNS_SUBDOMAIN);
    reference.get("key").require_form(CONFIG_KEY);
}

fn field_ref(reference: &Field<'_>) {
    let path = reference.get("fieldPath");
    if !path.require("name a field of the pod, such as metadata.name") {
        return;
    }
    match path.text().strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        _ if reference.text_of("apiVersion") != "v1" => path.invalid("a pod has fields only in apiVersion v1"),
        Some(("metadata.labels", key)) => reference.text_form(key, QUALIFIED_NAME),
        Some(("metadata.annotations", key)) if (QUALIFIED_NAME.test)(key) => {}
        Some(("metadata.annotations", key)) => reference.text_form(&key.to_lowercase(), QUALIFIED_NAME),
        // `spec.host` is the old name of `spec.nodeName`.
        _ if POD_FIELDS.contains(&path.text()) || path.text() == "spec.host" => {}
        _ if OTHER_POD_FIELDS.contains(&path.text()) => path.unsupported(POD_FIELDS),
        _ => path.invalid(format_args!(
            "use metadata.labels['KEY'], metadata.annotations['KEY'] or one of {}",
            POD_FIELDS.join(", ")
        )),
    }
}

fn resource_ref(reference: &Field<'_>) {
    let resource = reference.get("resource");
    if !["limits.hugepages-", "requests.hugepages-"].iter().any(|prefix| resource.text().starts_with(prefix)) {
        resource.require_one_of(RESOURCES);
    }
}
