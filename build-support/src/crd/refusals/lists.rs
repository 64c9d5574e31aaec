//! What `x-kubernetes-list-type`, its keys and `x-kubernetes-map-type` demand of a schema.

use std::collections::BTreeSet;

use serde_json::Value;

use super::findings::{Findings, Owner, items};
use super::keywords::{LIST_TYPE, MAP_KEYS, MAP_TYPE, has};
use crate::diagnostic::{Site, did_you_mean};

pub(super) fn check(schema: &Value, site: &Site, findings: &mut Findings<'_>) {
    for (keyword, needed) in [(LIST_TYPE, "array"), (MAP_TYPE, "object")] {
        if has(schema, keyword) && schema["type"] != needed {
            return findings.refuse(
                &site.child(keyword),
                &format!("needs `type: {needed}`"),
                "set that type, or remove it",
            );
        }
    }
    let (item, list_type) = (&schema["items"], schema[LIST_TYPE].as_str().unwrap_or_default());
    match list_type {
        "map" => check_map_list(schema, site, findings),
        _ if has(schema, MAP_KEYS) => {
            findings.refuse(
                &site.child(MAP_KEYS),
                &format!("needs `{LIST_TYPE}: map`"),
                "set that, or remove the keys",
            );
        }
        "set" if item["type"] == "object" && item[MAP_TYPE] != "atomic" => {
            let help = format!("add it, or tell items apart by their keys with `{LIST_TYPE}: map`");
            findings.refuse(&site.child("items"), &format!("needs `{MAP_TYPE}: atomic` in a set"), &help);
        }
        "set" if item["type"] == "array" && has(item, LIST_TYPE) && item[LIST_TYPE] != "atomic" => {
            findings.refuse(
                &site.child("items").child(LIST_TYPE),
                "must be `atomic` in the items of a set",
                "remove it",
            );
        }
        _ => {}
    }
    if matches!(list_type, "map" | "set") && item["nullable"] == true {
        findings.refuse(&site.child("items.nullable"), "cannot be true in the items of a set or map list", "remove it");
    }
}

fn check_map_list(schema: &Value, site: &Site, findings: &mut Findings<'_>) {
    let item = &schema["items"];
    if !has(schema, MAP_KEYS) {
        let help = format!("name the fields that tell items apart, as in `{MAP_KEYS}: [name]`");
        findings.refuse(&site.child(LIST_TYPE), "is `map`, so the list needs keys", &help);
    }
    if item["type"] != "object" && (has(item, "type") || findings.owner != Owner::LegacyTemplate) {
        let help = format!("for other items, use `{LIST_TYPE}: set`");
        return findings.refuse(&site.child("items.type"), "must be `object` in the items of a map list", &help);
    }
    let required: BTreeSet<_> = item["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let mut seen = BTreeSet::new();
    for (key, site) in items(&schema[MAP_KEYS], &site.child(MAP_KEYS)) {
        let Some(key) = key.as_str() else { continue };
        let property = &item["properties"][key];
        let (problem, help) = if !seen.insert(key) {
            ("a second time", "remove one".into())
        } else if property.is_null() {
            let names = item["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
            ("which the items lack", did_you_mean(key, names).unwrap_or_else(|| "add it to their `properties`".into()))
        } else if property["type"] == "array" || property["type"] == "object" {
            ("which is no scalar", "a key is a string, a number or a boolean".into())
        } else if !required.contains(key) && !has(property, "default") {
            ("which is optional", "add it to the items' `required`, or give it a `default`".into())
        } else if property["nullable"] == true {
            ("which can be null", "remove its `nullable`".into())
        } else {
            continue;
        };
        findings.refuse(&site, &format!("names `{key}`, {problem}"), &help);
    }
}
