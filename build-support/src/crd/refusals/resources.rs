//! What the API server demands of the schema of a whole object: a version's root, or an embedded resource.

use serde_json::Value;

use super::findings::Findings;
use super::keywords::{self, EMBEDDED, INT_OR_STRING, LIST_TYPE, MAP_KEYS, MAP_TYPE, has};
use super::structure::{branches, children};
use crate::diagnostic::Site;

/// The fields that every object has, and their types.
pub(super) const STANDARD_FIELDS: [(&str, &str); 3] =
    [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")];
/// A write to `/status` is checked by the schema of `status` alone, so the root cannot have these.
const NOT_WITH_STATUS: [&str; 13] = [
    "allOf",
    "anyOf",
    "default",
    "enum",
    "maxProperties",
    "minProperties",
    "not",
    "oneOf",
    EMBEDDED,
    INT_OR_STRING,
    LIST_TYPE,
    MAP_KEYS,
    MAP_TYPE,
];

pub(super) fn check(root: &Value, site: &Site, has_status: bool, findings: &mut Findings<'_>) {
    if has(root, "type") && root["type"] != "object" {
        findings.refuse(
            &site.child("type"),
            "must be `object` at the root",
            "declare the value as a field, such as `spec`",
        );
    }
    for keyword in ["additionalProperties", "nullable"].into_iter().filter(|keyword| has(root, keyword)) {
        findings.refuse(&site.child(keyword), "cannot stand at the root", "remove it, or move it to a field");
    }
    for keyword in NOT_WITH_STATUS.into_iter().filter(|keyword| has_status && has(root, keyword)) {
        let rule = "cannot stand at the root of a version that has the `status` subresource";
        findings.refuse(&site.child(keyword), rule, "move it to `spec`, or use a rule");
    }
    check_root_metadata(&root["properties"]["metadata"], &site.child("properties.metadata"), findings);
    // Though Kubernetes documents it for all junctors, the API server checks only those of the root.
    for (_, branch, site) in branches(root, site) {
        check_declared(branch, root, &site, findings);
    }
    check_resource(root, site, Defaults::Refused("an object's own `apiVersion`, `kind` or `metadata`"), findings);
}

fn check_root_metadata(metadata: &Value, site: &Site, findings: &mut Findings<'_>) {
    let help = "of an object's own `metadata`, a schema can describe only the properties `name` and `generateName`";
    for keyword in keywords::given(metadata).filter(|keyword| !matches!(*keyword, "default" | "properties" | "type")) {
        findings.refuse_key(&site.child(keyword), &format!("`metadata` cannot have `{keyword}`"), help);
    }
    let names = metadata["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    for name in names.filter(|name| !matches!(*name, "generateName" | "name")) {
        findings.refuse_key(
            &site.child("properties").child(name),
            &format!("`metadata.{name}` cannot be declared"),
            help,
        );
    }
}

/// What a branch of a junctor restricts must be declared outside it too.
fn check_declared(branch: &Value, declared: &Value, site: &Site, findings: &mut Findings<'_>) {
    if declared.is_null() {
        let help = "declare it with its `type` in the same place outside them";
        return findings.refuse(site, "is declared only under `allOf`, `anyOf`, `oneOf` or `not`", help);
    }
    for (_, inner, site) in branches(branch, site) {
        check_declared(inner, declared, &site, findings);
    }
    if branch["items"].is_object() {
        check_declared(&branch["items"], &declared["items"], &site.child("items"), findings);
    }
    for (name, property) in branch["properties"].as_object().into_iter().flatten() {
        check_declared(property, &declared["properties"][name], &site.child("properties").child(name), findings);
    }
}

/// Whether a part of a standard field may have a default.
#[derive(Clone, Copy)]
enum Defaults {
    Allowed,
    /// With words for the place.
    Refused(&'static str),
}

fn check_resource(schema: &Value, site: &Site, defaults: Defaults, findings: &mut Findings<'_>) {
    for (child, site) in children(schema, site) {
        match STANDARD_FIELDS.iter().find(|(name, _)| std::ptr::eq(child, &schema["properties"][name])) {
            Some((name, needed)) => {
                if child["type"] != *needed {
                    let rule = format!("must be `{needed}` for a resource's `{name}`");
                    findings.refuse(&site.child("type"), &rule, "set that type, or leave the field out of the schema");
                }
                check_standard_field(child, &site, defaults, findings);
            }
            None => find_embedded(child, &site, findings),
        }
    }
}

fn find_embedded(schema: &Value, site: &Site, findings: &mut Findings<'_>) {
    if schema[EMBEDDED] == true {
        return check_resource(schema, site, Defaults::Allowed, findings);
    }
    children(schema, site).into_iter().for_each(|(child, site)| find_embedded(child, &site, findings));
}

fn check_standard_field(schema: &Value, site: &Site, defaults: Defaults, findings: &mut Findings<'_>) {
    if let Defaults::Refused(place) = defaults
        && has(schema, "default")
    {
        findings.refuse(&site.child("default"), &format!("cannot stand in {place}"), "remove it");
    }
    if schema[EMBEDDED] == true {
        findings.refuse(&site.child(EMBEDDED), "cannot stand in a resource's `metadata`", "remove it");
    }
    for (child, site) in children(schema, site) {
        let is_of_map = std::ptr::eq(child, &schema["additionalProperties"]);
        let defaults = if is_of_map { Defaults::Refused("a map of a resource's `metadata`") } else { defaults };
        check_standard_field(child, &site, defaults, findings);
    }
}
