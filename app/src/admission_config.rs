//! Reads `--admission-config`: a PodSecurityConfiguration, or an AdmissionConfiguration that holds or names one.

use std::path::{Path, PathBuf};

use celadmit::pod_security::{Configuration, NAME};
use celadmit_manifest::document::{self, Contents, Document};
use serde_json::Value;

use crate::failure::Failure;

const VERSIONS: [&str; 2] = ["apiserver.config.k8s.io/v1", "apiserver.k8s.io/v1alpha1"];

/// Pod Security's part of a file.
#[derive(Default)]
pub(crate) struct Configured {
    pub(crate) configuration: Configuration,
    /// The PodSecurityConfiguration as it was written. It is null if the file has none.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) written: Value,
}

pub(crate) fn read(path: &Path) -> Result<Configured, Failure> {
    let top: Value = only_object(path)?;
    if top["kind"] != "AdmissionConfiguration" {
        return configured(path, "", top);
    }
    let refuse = |problem: String| -> Failure { refusal(path, problem) };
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
        let field: String = format!("plugins[{position}].");
        only_fields(plugin, &field, &["configuration", "name", "path"]).map_err(refuse)?;
        plugin["name"].as_str().ok_or_else(|| refuse(format!("{field}name: is required")))?;
    }
    let Some((position, plugin)) =
        plugins.iter().enumerate().find(|(_, plugin): &(usize, &Value)| plugin["name"] == NAME)
    else {
        // A misspelt name would otherwise leave every default at `privileged`, unseen.
        crate::tell(format_args!("warning: {}: no plugin is named {NAME}, so it has its defaults", path.display()));
        return Ok(Configured::default());
    };
    match (&plugin["configuration"], &plugin["path"]) {
        (Value::Null, Value::Null) => Ok(Configured::default()),
        (Value::Null, Value::String(other)) => {
            let other: PathBuf = path.parent().unwrap_or(Path::new("")).join(other);
            configured(&other, "", only_object(&other)?)
        }
        (Value::Null, _) => Err(refuse(format!("plugins[{position}].path: must be a string"))),
        (inline, _) => configured(path, &format!("plugins[{position}].configuration: "), inline.clone()),
    }
}

fn configured(path: &Path, within: &str, written: Value) -> Result<Configured, Failure> {
    match Configuration::read(&written) {
        Ok(configuration) => Ok(Configured { configuration, written }),
        Err(error) => Err(refusal(path, format!("{within}{error}"))),
    }
}

fn only_object(path: &Path) -> Result<Value, Failure> {
    let contents: Contents = document::read_file(path);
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
    let mut keys = object.as_object().into_iter().flat_map(|members: &serde_json::Map<String, Value>| members.keys());
    keys.find(|key: &&String| !known.contains(&key.as_str())).map_or(Ok(()), |key: &String| {
        Err(format!("unknown field \"{within}{key}\" (the fields are {})", known.join(", ")))
    })
}

fn refusal(path: &Path, problem: String) -> Failure {
    Failure::Cannot(format!("use the admission configuration {}", path.display()), problem)
}
