//! The keywords that a CRD's schema can have, and the values that each can take.

use serde_json::Value;

use super::fields::{is_integer, refuse_type};
use super::findings::{Findings, Owner};
use crate::diagnostic::{Site, did_you_mean};

pub(super) const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub(super) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub(super) const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub(super) const LIST_TYPE: &str = "x-kubernetes-list-type";
pub(super) const MAP_TYPE: &str = "x-kubernetes-map-type";
pub(super) const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
pub(super) const VALIDATIONS: &str = "x-kubernetes-validations";

const TYPES: &[&str] = &["array", "boolean", "integer", "number", "object", "string"];

/// What Go decodes, and the words for it.
type GoType = (fn(&Value) -> bool, &'static str);

const KEYWORDS: [(&[&str], GoType); 9] = [
    (&["description", "format", "pattern", "title", "type", LIST_TYPE, MAP_TYPE], (Value::is_string, "a string")),
    (&["maximum", "minimum", "multipleOf"], (Value::is_number, "a number")),
    (&["maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties"], (is_integer, "an integer")),
    (
        &["exclusiveMaximum", "exclusiveMinimum", "nullable", "uniqueItems", EMBEDDED, INT_OR_STRING, PRESERVE],
        (Value::is_boolean, "a boolean"),
    ),
    (&["allOf", "anyOf", "enum", "oneOf", VALIDATIONS], (Value::is_array, "a list")),
    (
        &["required", MAP_KEYS],
        (|list| list.as_array().is_some_and(|all| all.iter().all(Value::is_string)), "a list of strings"),
    ),
    (&["externalDocs", "not", "properties"], (Value::is_object, "an object")),
    (&["additionalProperties"], (|value| value.is_object() || value.is_boolean(), "a schema or a boolean")),
    (&["default", "example", "items"], (|_| true, "")),
];
/// Those of JSON Schema that a CRD cannot have, each with what to do instead.
const UNSUPPORTED: [(&str, &str); 7] = [
    ("$ref", "write the schema out in its place"),
    ("$schema", "remove it"),
    ("additionalItems", "give all items one schema, in `items`"),
    ("definitions", "write each schema out where it is used"),
    ("dependencies", "use a rule, such as `!has(self.a) || has(self.b)`"),
    ("id", "remove it, or if it is a field, move it under `properties`"),
    ("patternProperties", "use `additionalProperties`, and check the keys with a rule"),
];
/// Those of which Go tells an empty value from none.
const POINTERS: [&str; 9] =
    ["$ref", "additionalItems", "additionalProperties", "default", "dependencies", "items", "not", LIST_TYPE, MAP_TYPE];

/// Whether Go would tell the keyword from an absent one.
pub(super) fn has(schema: &Value, keyword: &str) -> bool {
    match &schema[keyword] {
        Value::Null => false,
        _ if POINTERS.contains(&keyword) => true,
        Value::Bool(is_set) => *is_set,
        Value::Number(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
    }
}

/// The keywords of a schema that say something of its values.
pub(super) fn given(schema: &Value) -> impl Iterator<Item = &'static str> {
    known().filter(|keyword| has(schema, keyword) && !matches!(*keyword, "example" | "externalDocs"))
}

fn known() -> impl Iterator<Item = &'static str> {
    KEYWORDS.into_iter().flat_map(|(names, _)| names.iter().copied())
}

/// Checks one keyword by itself. `site` is that of its schema.
pub(super) fn check(schema: &Value, keyword: &str, site: &Site, findings: &mut Findings<'_>) {
    let (value, site) = (&schema[keyword], site.child(keyword));
    let Some((_, (fits, wanted))) = KEYWORDS.iter().find(|(names, _)| names.contains(&keyword)) else {
        return check_unknown(schema, keyword, &site, findings);
    };
    match (keyword, value) {
        _ if !fits(value) => refuse_type(value, wanted, &site, findings),
        ("type", _) if value == "null" => findings.refuse(&site, "cannot be `null`", "use `nullable: true`"),
        ("type", _) if value != "" => findings.choice(value, &site, TYPES),
        (LIST_TYPE, _) => findings.choice(value, &site, &["atomic", "map", "set"]),
        (MAP_TYPE, _) => findings.choice(value, &site, &["atomic", "granular"]),
        ("items", Value::Array(_)) => {
            findings.refuse(&site, "must be one schema, not a list", "give all items the same schema");
        }
        ("uniqueItems", Value::Bool(true)) => {
            findings.refuse(&site, "cannot be true", &format!("use `{LIST_TYPE}: set`"));
        }
        (PRESERVE, Value::Bool(false)) if findings.owner != Owner::LegacyTemplate => {
            findings.refuse(&site, "must be true, or be left out", "remove it; unknown fields are pruned by default");
        }
        _ => {}
    }
}

fn check_unknown(schema: &Value, keyword: &str, site: &Site, findings: &mut Findings<'_>) {
    let (owner, member) = if findings.owner == Owner::Crd { ("CRD", "field") } else { ("template", "parameter") };
    match UNSUPPORTED.iter().find(|(name, _)| *name == keyword) {
        Some((_, help)) if has(schema, keyword) => {
            findings.refuse_key(site, &format!("a {owner}'s schema cannot have `{keyword}`"), help);
        }
        Some(_) => {}
        None => {
            let help = did_you_mean(keyword, known());
            let help = help.unwrap_or_else(|| format!("if it is a {member}, move it under `properties`"));
            findings.unknown(site, keyword, &help);
        }
    }
}
