//! What a program carries of its CRDs.

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Conversion, Origin, Schemas};
use serde_json::{Value, json};

use super::Kind;

pub(super) fn kinds(schemas: &Schemas) -> Vec<Kind<'_>> {
    let kinds = schemas.kinds().filter(|of| of.origin != Origin::BuiltIn).map(|of| Kind {
        names: [&of.group, &of.version, &of.kind, &of.resource],
        namespaced: of.namespaced,
        relabels: of.origin == Origin::Crd(Conversion::None),
    });
    kinds.collect()
}

/// A CRD as JSON, less the descriptions that make up most of it.
pub(super) fn definition(crd: &Document) -> String {
    let mut spec = crd.value["spec"].clone();
    strip_descriptions(&mut spec);
    json!({"metadata": {"name": crd.name()}, "spec": spec}).to_string()
}

fn strip_descriptions(node: &mut Value) {
    match node {
        Value::Array(items) => items.iter_mut().for_each(strip_descriptions),
        Value::Object(members) => {
            members.retain(|key, value| key != "description" || !value.is_string());
            // Defaults and enums are data, in which a description is one too.
            let is_data = |key: &str, value: &Value| key == "default" || (key == "enum" && value.is_array());
            let schemas = members.iter_mut().filter(|(key, value)| !is_data(key, value));
            schemas.for_each(|(_, value)| strip_descriptions(value));
        }
        _ => {}
    }
}
