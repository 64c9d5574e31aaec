//! Reads `--admission-config`: a PodSecurityConfiguration, or an AdmissionConfiguration that holds or names one.

use std::path::{Path, PathBuf};

use celadmit::PolicySet;

use celadmit::pod_security::{Configuration, NAME};
use celadmit_manifest::document::{self, Contents, Document};
use serde_json::Value;

use crate::failure::Failure;
use crate::offline::mutation;

const VERSIONS: [&str; 2] = ["apiserver.config.k8s.io/v1", "apiserver.k8s.io/v1alpha1"];

/// Pod Security's part of a file, and its PodSecurityConfiguration as written, which is null if the file has none.
pub(crate) type Configured = (Configuration, Value);

/// Warns of whatever else in the file would judge requests, and is not among `policies`.
pub(crate) fn read(path: &Path, policies: &PolicySet) -> Result<Configured, Failure> {
    let top = only_object(path)?;
    if top["kind"] != "AdmissionConfiguration" {
        return configured(path, "", top);
    }
    let refuse = |problem| refusal(path, problem);
    only_fields(&top, "", &["apiVersion", "kind", "plugins"]).map_err(refuse)?;
    if !VERSIONS.contains(&top["apiVersion"].as_str().unwrap_or_default()) {
        return Err(refuse(format!("apiVersion: must be {}", VERSIONS[0])));
    }
    let plugins: &[Value] = match &top["plugins"] {
        Value::Null => &[],
        Value::Array(plugins) => plugins,
        _ => return Err(refuse("plugins: must be a list".into())),
    };
    for (position, plugin) in plugins.iter().enumerate() {
        let field = format!("plugins[{position}].");
        only_fields(plugin, &field, &["configuration", "name", "path"]).map_err(refuse)?;
        let name = plugin["name"].as_str().ok_or_else(|| refuse(format!("{field}name: is required")))?;
        if let Some(gap) = static_manifests_gap(path, name, plugin, policies) {
            crate::tell(format_args!("warning: {}: {gap}", path.display()));
        }
    }
    let Some((position, plugin)) = plugins.iter().enumerate().find(|(_, plugin)| plugin["name"] == NAME) else {
        // A misspelt name would otherwise leave every default at `privileged`, unseen.
        crate::tell(format_args!("warning: {}: no plugin is named {NAME}, so it has its defaults", path.display()));
        return Ok(Configured::default());
    };
    match (&plugin["configuration"], &plugin["path"]) {
        (Value::Null, Value::Null) => Ok(Configured::default()),
        (Value::Null, Value::String(other)) => {
            let other = beside(path, other);
            configured(&other, "", only_object(&other)?)
        }
        (Value::Null, _) => Err(refuse(format!("plugins[{position}].path: must be a string"))),
        (inline, _) => configured(path, &format!("plugins[{position}].configuration: "), inline.clone()),
    }
}

fn beside(path: &Path, other: &str) -> PathBuf {
    path.parent().unwrap_or(Path::new("")).join(other)
}

/// What a plugin loads from its `staticManifestsDir`, and is not evaluated here.
fn static_manifests_gap(path: &Path, name: &str, plugin: &Value, policies: &PolicySet) -> Option<String> {
    if !name.ends_with("AdmissionPolicy") && !name.ends_with("AdmissionWebhook") {
        return None;
    }
    let configuration = match (&plugin["configuration"], plugin["path"].as_str()) {
        (Value::Null, Some(other)) => match only_object(&beside(path, other)) {
            Ok(configuration) => configuration,
            Err(Failure(failure)) => {
                return Some(format!("{name} may have a staticManifestsDir, which is not evaluated: {failure}"));
            }
        },
        (inline, _) => inline.clone(),
    };
    let folder = configuration["staticManifestsDir"].as_str().filter(|folder| !folder.is_empty())?;
    let source = format!("the staticManifestsDir of {name}, {folder:?},");
    // Each of these plugins has the name of the kind that it loads.
    let compiled: Vec<_> = match name {
        "ValidatingAdmissionPolicy" => policies.program().policies.to_vec(),
        mutation::POLICY_KIND => mutation::policies(policies).collect(),
        _ => return Some(format!("{source} is not evaluated")),
    };
    let advice = "compile that folder with the policies, for --kubernetes 1.36 or later";
    let Contents { documents, errors, .. } = document::read_path(Path::new(folder));
    if !errors.is_empty() {
        return Some(format!("{source} cannot be read here, so its policies may not be evaluated: {advice}"));
    }
    let is_compiled = |name| compiled.iter().any(|policy| policy.is_static && policy.name == name);
    let wanted = documents.iter().filter(|document| document.kind() == name);
    let missing: Vec<_> = wanted.map(Document::name).filter(|name| !is_compiled(*name)).collect();
    (!missing.is_empty()).then(|| format!("{source} has policies that are not evaluated, {missing:?}: {advice}"))
}

fn configured(path: &Path, within: &str, written: Value) -> Result<Configured, Failure> {
    match Configuration::read(&written) {
        Ok(configuration) => Ok((configuration, written)),
        Err(error) => Err(refusal(path, format!("{within}{error}"))),
    }
}

fn only_object(path: &Path) -> Result<Value, Failure> {
    let contents = document::read_file(path);
    if let Some(error) = contents.errors.first() {
        return Err(refusal(path, error.to_string()));
    }
    match <[Document; 1]>::try_from(contents.documents) {
        Ok([document]) => match document.duplicate_keys.first() {
            Some(field) => Err(refusal(path, format!("duplicate field {field:?}"))),
            None => Ok(document.value),
        },
        Err(all) => Err(refusal(path, format!("it holds {} objects, not one", all.len()))),
    }
}

fn only_fields(object: &Value, within: &str, known: &[&str]) -> Result<(), String> {
    let mut keys = object.as_object().into_iter().flat_map(|members| members.keys());
    keys.find(|key| !known.contains(&key.as_str()))
        .map_or(Ok(()), |key| Err(format!("unknown field \"{within}{key}\" (the fields are {})", known.join(", "))))
}

fn refusal(path: &Path, problem: String) -> Failure {
    Failure::cannot(format!("use the admission configuration {}", path.display()), problem)
}
