//! The recorded cases, and the ConstraintTemplate that each becomes. The build script shares this file.

use std::error::Error;
use std::fs;
use std::path::Path;

use serde_json::Value;

/// Some modules, and what is expected of them.
#[derive(Debug, Default)]
pub struct Case {
    /// The name of its template and the kind of its constraint.
    pub kind: String,
    /// The file and line at which it is written.
    pub place: String,
    /// Whether it is in v1 syntax.
    pub is_v1: bool,
    /// The template's own, and then its libs.
    pub modules: Vec<String>,
    /// Its constraint's.
    pub parameters: Value,
    /// For each request in turn, OPA's messages or `"conflict"`.
    pub answers: Vec<Value>,
    /// Part of its compile error, if it has one.
    pub refusal: Option<String>,
}

/// Every case in `recorded/`.
///
/// # Errors
///
/// If a file cannot be read.
pub fn recorded() -> Result<Vec<Case>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("recorded"))? {
        files.push(entry?.path());
    }
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        for line in fs::read_to_string(file)?.lines() {
            let mut written: Value = serde_json::from_str(line)?;
            cases.push(Case {
                kind: format!("Case{}", cases.len()),
                place: serde_json::from_value(written["place"].take())?,
                is_v1: written["syntax"] == "v1",
                modules: serde_json::from_value(written["modules"].take())?,
                parameters: written["parameters"].take(),
                answers: written["answers"].as_array().cloned().unwrap_or_default(),
                refusal: serde_json::from_value(written["refusal"].take())?,
            });
        }
    }
    Ok(cases)
}

impl Case {
    /// Its ConstraintTemplate, in YAML.
    pub fn template(&self) -> String {
        let (kind, name) = (&self.kind, self.kind.to_lowercase());
        let mut yaml = format!(
            "apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: {name}
spec:
  crd:
    spec:
      names:
        kind: {kind}
      validation:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
  targets:
  - target: admission.k8s.gatekeeper.sh
"
        );
        let indent = if self.is_v1 { "        " } else { "    " };
        if self.is_v1 {
            yaml += "    code:\n    - engine: Rego\n      source:\n        version: v1\n";
        }
        for (position, module) in self.modules.iter().enumerate() {
            yaml += &match position {
                0 => format!("{indent}rego: |\n"),
                1 => format!("{indent}libs:\n{indent}- |\n"),
                _ => format!("{indent}- |\n"),
            };
            yaml.extend(module.lines().map(|line| format!("{indent}  {line}\n")));
        }
        yaml
    }
}
