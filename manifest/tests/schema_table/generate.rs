//! Writes the table of built-in kinds and types, in the format that the runtime's `scheme/types/table.rs` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::source::{self, Definition};

const HEADER: &str = "\
# Generated from k8s-openapi (Apache-2.0); table.rs gives the format. Do not edit, but run
#   CELADMIT_BLESS=1 cargo test -p celadmit-manifest --test schema_table
";

/// Kinds that only a subresource or a part of another kind uses, so that no resource leads to them.
const SUBRESOURCE_TYPES: [&str; 3] = ["authentication.v1.TokenRequest", "autoscaling.v1.Scale", "policy.v1.Eviction"];

/// Each line, and the minor versions for which it holds.
type Lines = BTreeMap<String, BTreeSet<u8>>;

#[derive(Default)]
struct Table {
    kinds: Lines,
    types: BTreeMap<String, Lines>,
}

pub fn table(folder: &Path) -> String {
    let minors = source::minors(folder);
    let mut table = Table::default();
    for &minor in &minors {
        table.add_version(minor, &source::definitions(&folder.join(format!("v1_{minor}"))));
    }
    let write = |lines: &Lines| -> String {
        let write_line = |(line, holds): (&String, &BTreeSet<u8>)| {
            let listed: Vec<_> = holds.iter().map(u8::to_string).collect();
            if holds.len() == minors.len() { format!("{line}\n") } else { format!("{line} @{}\n", listed.join(",")) }
        };
        lines.iter().map(write_line).collect()
    };
    let types: String = table.types.iter().map(|(name, fields)| format!("type {name}\n{}", write(fields))).collect();
    format!("{HEADER}{}{types}", write(&table.kinds))
}

impl Table {
    fn add_version(&mut self, minor: u8, definitions: &[Definition]) {
        let schemas: BTreeMap<_, _> = definitions.iter().map(|found| (found.name.as_str(), &found.schema)).collect();
        let mut pending: Vec<_> = SUBRESOURCE_TYPES.map(str::to_owned).into();
        for definition in definitions {
            for line in kind_lines(definition) {
                self.kinds.entry(line).or_default().insert(minor);
                pending.push(definition.name.clone());
            }
        }
        let mut seen = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if !seen.insert(name.clone()) {
                continue;
            }
            let schema = schemas[name.as_str()];
            let lines = self.types.entry(name).or_default();
            for (field, property) in schema["properties"].as_object().unwrap() {
                let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == field));
                let suffix = if required { " required" } else { "" };
                let line = format!("  {field} {}{suffix}", spell(property, &schemas, &mut pending));
                lines.entry(line).or_default().insert(minor);
            }
        }
    }
}

fn kind_lines(definition: &Definition) -> Vec<String> {
    let Some(resource) = &definition.resource else { return Vec::new() };
    let source::Resource { api_version, kind, plural, namespaced } = resource;
    let scope = if *namespaced { "namespaced" } else { "cluster" };
    let mut lines = vec![format!("kind {api_version} {kind} {plural} {scope} {}", definition.name)];
    // A review is never stored: its status is the answer to the request that creates it.
    if definition.schema["properties"].get("status").is_some() && !kind.ends_with("Review") {
        let group = api_version.split_once('/').map(|(group, _)| format!("{group}/")).unwrap_or_default();
        lines.push(format!("subresource {group}{plural} status"));
    }
    lines
}

/// The table's spelling of a type. Adds the objects that it refers to to `pending`.
fn spell(schema: &Value, schemas: &BTreeMap<&str, &Value>, pending: &mut Vec<String>) -> String {
    if let Some(name) = schema["$ref"].as_str() {
        return match name {
            "api.resource.Quantity" => "quantity",
            "util.intstr.IntOrString" => "int-or-string",
            "meta.v1.Time" => "time",
            "meta.v1.MicroTime" => "microtime",
            _ if schemas[name].get("properties").is_none() => "any",
            _ => {
                pending.push(name.to_owned());
                name
            }
        }
        .to_owned();
    }
    match schema["type"].as_str() {
        Some("array") => format!("[]{}", spell(&schema["items"], schemas, pending)),
        Some("object") => format!("{{}}{}", spell(&schema["additionalProperties"], schemas, pending)),
        Some("boolean") => "bool".to_owned(),
        Some("integer") => "int".to_owned(),
        Some("number") => "double".to_owned(),
        Some("string") if schema["format"] == "byte" => "bytes".to_owned(),
        Some("string") => "string".to_owned(),
        _ => panic!("unknown schema {schema}"),
    }
}
