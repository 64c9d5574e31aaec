//! What the API server makes of a custom resource on storing it: unknown fields pruned, nulls dropped, defaults filled.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use crate::document::Document;
use crate::schema::{Field, Kind, Object, Schemas, Type};

/// A param or other cluster state as the API server would hold it. One of an unknown kind stays as it is.
pub fn stored(document: &Document, schemas: &Schemas) -> Value {
    let mut value: Value = document.value.clone();
    if let Some(Kind { schema, .. }) = schemas.find(document.api_version(), document.kind()) {
        conform(&mut value, schema, &mut String::new(), document);
    }
    if let (Value::Object(object), "v1", "ConfigMap" | "Secret") = (&mut value, document.api_version(), document.kind())
    {
        data(object, document);
    }
    value
}

/// The two built-in kinds that serve as params. A null is empty text, and a Secret's `stringData` joins its `data`.
fn data(object: &mut Map<String, Value>, document: &Document) {
    for field in ["data", "binaryData", "stringData"] {
        let mut members: Map<String, Value> =
            object.remove(field).and_then(|it: Value| it.as_object().cloned()).unwrap_or_default();
        for key in document.value[field].as_object().into_iter().flat_map(Map::keys) {
            members.entry(key).or_insert("".into());
        }
        for (key, mut value) in members {
            if let (Value::String(text), "stringData") = (&mut value, field) {
                *text = STANDARD.encode(&text);
            }
            object.entry(if field == "stringData" { "data" } else { field }).or_insert(Value::Null)[key] = value;
        }
    }
    if document.kind() == "Secret" {
        object.entry("type").or_insert("Opaque".into());
    }
}

fn conform(value: &mut Value, schema: &Type, path: &mut String, document: &Document) {
    let mut member = |value: &mut Value, schema: &Type, step: String| {
        let length: usize = path.len();
        path.push_str(if length == 0 { step.trim_start_matches('.') } else { &step });
        conform(value, schema, path, document);
        path.truncate(length);
    };
    match (&mut *value, schema) {
        (_, Type::Nullable(inner)) => member(value, inner, String::new()),
        (Value::Array(items), Type::List(element)) => {
            items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item): (usize, &mut Value)| member(item, element, format!("[{at}]")));
        }
        (Value::Object(members), Type::Map(element)) => {
            members.retain(|_: &String, value: &mut Value| !value.is_null() || takes_null(element));
            members
                .iter_mut()
                .for_each(|(key, value): (&String, &mut Value)| member(value, element, format!(".{key}")));
        }
        (Value::Object(members), Type::Object(object)) => {
            prune_and_default(members, object);
            for (key, value) in members {
                object.field(key).into_iter().for_each(|field: &Field| member(value, &field.schema, format!(".{key}")));
            }
        }
        // kubectl reads a bare `y` or `n` as a boolean, which the API server would refuse here. Other YAML writers
        // leave the letter unquoted, so it can only have been meant as text.
        (Value::Bool(_), Type::String) => {
            if let Some(letter @ ("y" | "Y" | "n" | "N")) = document.file.text.get(document.origin.value_range(path)) {
                *value = letter.into();
            }
        }
        _ => {}
    }
}

fn takes_null(schema: &Type) -> bool {
    matches!(schema, Type::Nullable(_) | Type::Any)
}

fn prune_and_default(members: &mut Map<String, Value>, object: &Object) {
    members.retain(|key: &String, value: &mut Value| match object.field(key) {
        Some(field) => !value.is_null() || takes_null(&field.schema),
        // A built-in kind of a newer cluster may have more fields than the table knows.
        None => object.preserves_unknown_fields() || object.name().is_some(),
    });
    for Field { name, default, .. } in object.fields() {
        if let Some(default) = default {
            members.entry(name).or_insert_with(|| default.clone());
        }
    }
}
