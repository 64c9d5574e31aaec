//! A container's `env` and `envFrom`. A variable's value is never quoted.

use super::downward_api;
use crate::validate::forms::{CONFIG_KEY, DNS_SUBDOMAIN, Form};
use crate::validate::{Field, metadata};

const NAME: Form = Form {
    test: |name| name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    advice: "a variable's name holds printable ASCII other than '=': what follows that goes in `value`",
};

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
            "fieldRef" => downward_api::field_ref(&from.get(name), downward_api::IN_VARIABLES),
            "resourceFieldRef" => downward_api::resource_ref(&from.get(name)),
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
