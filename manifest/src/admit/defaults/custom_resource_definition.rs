//! A CustomResourceDefinition's defaults, and its schemas as Go writes them.

use serde_json::{Value, json};

use super::admission_registration::service_port;
use crate::admit::edit::{each, fill, fill_zero, is_zero, items, set};

pub(super) fn apply(object: &mut Value) {
    each(object, "spec", &mut |spec| {
        fill(spec, "conversion", json!({"strategy": "None"}));
        each(spec, "conversion.webhook.clientConfig.service", &mut service_port);
    });
    each(object, "spec.names", &mut |names| {
        if let Some(kind) = names["kind"].as_str().filter(|kind| !kind.is_empty()).map(str::to_owned) {
            fill_zero(names, "singular", kind.to_lowercase());
            fill_zero(names, "listKind", kind + "List");
        }
    });
    each(object, "spec.versions.schema.openAPIV3Schema", &mut schema);
    let mut stored = items(&object["status"]["storedVersions"]).to_vec();
    if let Some(version) = items(&object["spec"]["versions"]).iter().find(|it| it["storage"] == true)
        && !stored.contains(&version["name"])
    {
        stored.push(version["name"].clone());
        each(object, "status", &mut |status| set(status, "storedVersions", stored.clone()));
    }
}

/// The keywords of a schema in which Go tells zero from unset.
const POINTERS: [&str; 17] = [
    "additionalItems",
    "additionalProperties",
    "default",
    "example",
    "items",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "not",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
];

/// Writes a schema as Go does. The decoder stops at `items` and `additionalProperties`, which have no single type.
fn schema(root: &mut Value) {
    let mut pending = vec![root];
    while let Some(next) = pending.pop() {
        let Value::Object(keywords) = next else { continue };
        keywords.retain(|name, value| !value.is_null() && (POINTERS.contains(&name.as_str()) || !is_zero(value)));
        for (name, value) in keywords {
            match (name.as_str(), value) {
                ("properties", Value::Object(members)) => pending.extend(members.values_mut()),
                ("allOf" | "anyOf" | "oneOf", Value::Array(choices)) => pending.extend(choices),
                ("additionalProperties" | "items" | "not", inner) => pending.push(inner),
                (_, Value::Number(number)) if number.is_f64() => {
                    if let Some(whole) = number.as_f64().and_then(|it| it.to_string().parse::<i64>().ok()) {
                        *number = whole.into();
                    }
                }
                _ => {}
            }
        }
    }
}
