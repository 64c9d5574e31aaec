//! Checks the `apiVersion`, `kind` and `metadata` of each `x-kubernetes-embedded-resource`.

use bumpalo::Bump;

use super::nodes;
use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::engines::object_meta::{self, NameForm};
use crate::program::crd::Schema;
use crate::values::go_quote::Quoted;
use crate::values::validation::{Cause, CauseReason};
use crate::values::{Map, Scratch, Value, with_entry};

pub(super) fn check<'a>(scratch: &'a Scratch, schema: &Schema<'_>, value: &Value<'a>, causes: &mut Vec<Cause>) {
    let check = |schema: &Schema<'_>, value: &Value<'a>, causes: &mut Vec<Cause>| {
        if let (true, Value::Map(resource)) = (schema.is_embedded, value) {
            check_resource(&scratch.arena, resource, causes);
        }
    };
    causes.extend(nodes::causes(scratch, schema, value, |schema| schema.has_embedded, check));
}

fn check_resource<'a>(arena: &'a Bump, resource: &Map<'a>, causes: &mut Vec<Cause>) {
    for key in ["apiVersion", "kind"].into_iter().filter(|key| resource.get_str(key).is_none()) {
        causes.push(Cause::worded(key, CauseReason::Required, "", ""));
    }
    for key in ["apiVersion", "kind"] {
        if let Some(value) = resource.get_str(key)
            && let Some(detail) = type_fault(key, value)
        {
            causes.push(Cause::worded(key, CauseReason::Invalid, BadValue(value), detail));
        }
    }
    if let Some(&(mut metadata)) = resource.get_str("metadata") {
        // It needs no name.
        if metadata.str_at("name").is_empty() {
            metadata = with_entry(arena, &metadata, "name", "unnamed".into());
        }
        let path = Path::ROOT.field("metadata");
        object_meta::check(&path, &metadata, Some(NameForm::PathSegment), causes);
        for (at, entry) in metadata.at("managedFields").items().iter().enumerate() {
            check_managed_fields(entry, &path.field("managedFields").index(at), causes);
        }
    }
}

fn type_fault(key: &str, value: &Value<'_>) -> Option<String> {
    match value.as_str() {
        None => Some("must be a string".into()),
        Some("") => Some("must not be empty".into()),
        Some(text) if key == "apiVersion" => {
            text.matches('/').nth(1).map(|_| format!("unexpected GroupVersion string: {text}"))
        }
        Some(kind) => Some(NameForm::Dns1035Label.complaints(&kind.to_lowercase()))
            .filter(|complaints| !complaints.is_empty())
            .map(|complaints| format!("may have mixed case, but should otherwise match: {}", complaints.join(","))),
    }
}

/// The API server rewrites these entries in the object's own metadata, but not here.
fn check_managed_fields(entry: &Value<'_>, path: &Path<'_>, causes: &mut Vec<Cause>) {
    let choices = [
        ("operation", ["Apply", "Update"], "must be `Apply` or `Update`"),
        ("fieldsType", ["", "FieldsV1"], "must be `FieldsV1`"),
    ];
    for (key, _, detail) in choices.into_iter().filter(|(key, allowed, _)| !allowed.contains(&entry.str_at(key))) {
        causes.push(Cause::worded(path.field(key), CauseReason::Invalid, Quoted(entry.str_at(key)), detail));
    }
    for (key, most) in [("manager", 128), ("subresource", 256)] {
        if entry.str_at(key).len() > most {
            let detail = format_args!("may not be more than {most} bytes");
            causes.push(Cause::worded(path.field(key), CauseReason::TooLong, "", detail));
        }
    }
}
