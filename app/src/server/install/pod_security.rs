//! What an install needs for Pod Security: the flags of `serve`, and the configuration that they name.

use std::hash::Hasher;

use celadmit::PolicySet;
use celadmit::pod_security::Standard;
use serde_json::{Value, json};

use super::Arguments;
use crate::cluster::admission_config;
use crate::failure::Failure;

/// Where the ConfigMap is mounted.
pub(super) const FOLDER: &str = "/pod-security";
const FILE: &str = "configuration.json";

#[derive(Default)]
pub(super) struct PodSecuritySetup {
    /// For `serve`.
    pub(super) flags: Vec<String>,
    /// A PodSecurityConfiguration, in JSON.
    configuration: Option<String>,
}

impl PodSecuritySetup {
    pub(super) fn of(arguments: &Arguments, policies: &PolicySet) -> Result<Self, Failure> {
        let mut setup = PodSecuritySetup::default();
        if let Some(floor) = arguments.pod_security {
            setup.flags.push("--pod-security".into());
            setup.flags.extend(floor.as_ref().map(Standard::to_string));
        }
        if let Some(path) = &arguments.admission_config {
            // Only Pod Security's part: the rest can name files and credentials of the API server.
            let written = match admission_config::read(path, policies)?.1 {
                Value::Null => json!({
                    "apiVersion": "pod-security.admission.config.k8s.io/v1",
                    "kind": "PodSecurityConfiguration",
                }),
                written => written,
            };
            setup.configuration = Some(written.to_string());
            setup.flags.extend(["--admission-config".into(), format!("{FOLDER}/{FILE}")]);
        }
        Ok(setup)
    }

    pub(super) fn applies(&self, policies: &PolicySet) -> bool {
        !self.flags.is_empty() || policies.pod_security().is_some()
    }

    pub(super) fn config_map(&self, arguments: &Arguments) -> Option<Value> {
        let (text, metadata) = (self.configuration.as_ref()?, arguments.metadata(&arguments.config_map()));
        Some(json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { FILE: text } }))
    }

    /// The configuration's 64-bit FNV-1a hash. `serve` reads the file once, so a change has to replace the Pods.
    pub(super) fn hash(&self) -> Option<String> {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(self.configuration.as_ref()?.as_bytes());
        Some(format!("{:016x}", hasher.finish()))
    }

    pub(super) fn note(&self, arguments: &Arguments) -> Option<String> {
        (arguments.url.is_some() && !self.flags.is_empty()).then(|| {
            "give `serve` the same --pod-security and --admission-config, or it does not apply Pod Security".into()
        })
    }
}
