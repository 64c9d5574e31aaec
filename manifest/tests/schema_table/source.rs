//! Reads kinds and schemas out of k8s-openapi's source.
//!
//! Only one `v1_xx` feature can be compiled at a time, but the source holds every version, and the body of each
//! `json_schema!` in it is JSON but for trailing commas and references. Anything unforeseen fails the test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// One Rust type of k8s-openapi.
pub struct Definition {
    /// Such as `core.v1.PodSpec`.
    pub name: String,
    /// A reference to another definition is `{"$ref": NAME}`.
    pub schema: Value,
    pub resource: Option<Resource>,
}

pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
}

/// The `src` folder of the k8s-openapi in `Cargo.lock`.
pub fn folder() -> PathBuf {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "k8s-openapi");
    Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("src")
}

/// The minor versions that it has, oldest first.
pub fn minors(folder: &Path) -> Vec<u8> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut minors: Vec<_> = names.filter_map(|name| name.to_str()?.strip_prefix("v1_")?.parse().ok()).collect();
    minors.sort_unstable();
    minors
}

/// Every definition under the folder of one version.
pub fn definitions(folder: &Path) -> Vec<Definition> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(definitions(&path));
        } else {
            found.extend(definition(&path));
        }
    }
    found
}

fn definition(path: &Path) -> Option<Definition> {
    let source = fs::read_to_string(path).unwrap();
    let (head, tail) = source.rsplit_once("\nimpl crate::schemars::JsonSchema for ")?;
    let module: Vec<_> = path.parent()?.iter().map(|part| part.to_str().unwrap()).collect();
    let name = short_name(&format!("{}::{}", module.join("::"), tail.split(' ').next()?));
    let body = between(tail, "json_schema!(", ")\n    }\n}").unwrap_or_else(|| panic!("{name} has no json_schema!"));
    let schema = serde_json::from_str(&json(body)).unwrap_or_else(|error| panic!("{name}: {error}"));
    Some(Definition { name, schema, resource: resource(head) })
}

/// `core.v1.Pod` for `crate::api::core::v1::Pod`.
fn short_name(path: &str) -> String {
    let parts: Vec<_> = path.split("::").collect();
    parts[parts.len() - 3..].join(".")
}

fn json(body: &str) -> String {
    let mut json = String::new();
    let mut lines = body.lines().map(str::trim);
    while let Some(line) = lines.next() {
        if line.starts_with(['}', ']']) && json.ends_with(',') {
            json.pop();
        }
        if let Some(key) = line.strip_suffix("({") {
            json += &format!("{key}{},", reference(lines.next().unwrap()));
            lines.find(|line| *line == "}),").unwrap();
        } else if let Some((key, call)) = line.split_once("__gen.") {
            json += &format!("{}{},", key.trim_end_matches('('), reference(call));
        } else if !line.starts_with(r#""description": ""#) {
            json += line;
        }
    }
    json
}

fn reference(call: &str) -> String {
    let path = between(call, "subschema_for::<", ">()").unwrap_or_else(|| panic!("not a reference: {call}"));
    format!(r#"{{"$ref":"{}"}}"#, short_name(path.trim_end_matches('>')))
}

fn resource(source: &str) -> Option<Resource> {
    let block = between(source, "\nimpl crate::Resource for ", "\n}")?;
    let constant = |name| between(block, &format!(" {name}: &'static str = \""), "\"").unwrap().to_owned();
    let namespaced = match between(block, "type Scope = crate::", ";").unwrap() {
        "NamespaceResourceScope" => true,
        "ClusterResourceScope" => false,
        "SubResourceScope" => return None,
        other => panic!("unknown scope {other}"),
    };
    let plural = constant("URL_PATH_SEGMENT");
    // Status and the discovery documents have a kind, but are no resources.
    (!plural.is_empty()).then(|| Resource {
        api_version: constant("API_VERSION"),
        kind: constant("KIND"),
        plural,
        namespaced,
    })
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
