//! Defaults and exemptions, and the strict reading of a PodSecurityConfiguration.

use bumpalo::Bump;
use serde::Serialize;

use super::modes::MODES;
use super::standard::{LEVELS, VERSIONS, version_named};
use super::{Level, Standard};
use crate::decoding::decode_struct;
use crate::values::{Error, Value, is_dns_label, is_dns_subdomain};

const GROUP: &str = "pod-security.admission.config.k8s.io";
const DEFAULTS: [&str; 6] = ["enforce", "enforce-version", "audit", "audit-version", "warn", "warn-version"];

/// What applies where a namespace has no label, and who is exempt. The default is a stock cluster's: `privileged` in
/// each mode, and nobody.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Configuration {
    /// By mode.
    pub(super) defaults: [Standard; 3],
    pub(super) namespaces: Vec<String>,
    pub(super) usernames: Vec<String>,
    pub(super) runtime_classes: Vec<String>,
    pub(super) floor: Option<Standard>,
}

impl Configuration {
    /// Reads a PodSecurityConfiguration of `v1`, `v1beta1` or `v1alpha1`, such as a `serde_json::Value`.
    ///
    /// # Errors
    ///
    /// If the API server would refuse it. The message names each field that is unknown or wrong.
    pub fn read(configuration: &impl Serialize) -> Result<Self, Error> {
        let arena = Bump::new();
        let mut reader = Reader::default();
        let read = reader.configuration(&decode_struct(configuration, &arena)?);
        if reader.problems.is_empty() { Ok(read) } else { Err(Error::invalid(reader.problems.join("; "))) }
    }

    /// Also enforces a standard in every namespace, whatever its labels, and on workloads' templates as on pods.
    /// Exemptions still apply. Kubernetes has no such setting.
    #[must_use]
    pub fn at_least(self, standard: impl Into<Standard>) -> Self {
        Configuration { floor: Some(standard.into()), ..self }
    }

    pub(crate) fn reads_user(&self) -> bool {
        !self.usernames.is_empty()
    }
}

#[derive(Default)]
struct Reader {
    problems: Vec<String>,
}

impl Reader {
    fn configuration(&mut self, top: &Value<'_>) -> Configuration {
        self.object(top, "", &["apiVersion", "kind", "defaults", "exemptions"]);
        let version = top.str_at("apiVersion").strip_prefix(GROUP);
        if !matches!(version, Some("/v1" | "/v1beta1" | "/v1alpha1")) {
            self.problems.push(format!("apiVersion: must be {GROUP}/v1"));
        }
        if top.str_at("kind") != "PodSecurityConfiguration" {
            self.problems.push("kind: must be PodSecurityConfiguration".into());
        }
        let (defaults, exemptions) = (top.at("defaults"), top.at("exemptions"));
        self.object(defaults, "defaults", &DEFAULTS);
        self.object(exemptions, "exemptions", &["namespaces", "runtimeClasses", "usernames"]);
        Configuration {
            defaults: MODES.map(|mode| Standard {
                level: self.setting(defaults, mode.as_str(), Level::named, LEVELS),
                minor: self.setting(defaults, &format!("{}-version", mode.as_str()), version_named, VERSIONS),
            }),
            namespaces: self.names(exemptions, "namespaces", is_dns_label, "must be a lowercase RFC 1123 label"),
            runtime_classes: self.names(
                exemptions,
                "runtimeClasses",
                is_dns_subdomain,
                "must be a lowercase RFC 1123 subdomain",
            ),
            usernames: self.names(exemptions, "usernames", |name| !name.is_empty(), "username must not be empty"),
            floor: None,
        }
    }

    fn object(&mut self, value: &Value<'_>, path: &str, known: &[&str]) {
        if !matches!(value, Value::Map(_) | Value::Null) {
            self.problems
                .push(format!("{}: must be an object", if path.is_empty() { "the configuration" } else { path }));
        }
        for key in value.entries().iter().filter_map(|(key, _)| key.as_str()) {
            if !known.contains(&key) {
                let dot = if path.is_empty() { "" } else { "." };
                self.problems.push(format!("unknown field \"{path}{dot}{key}\" (the fields are {})", known.join(", ")));
            }
        }
    }

    fn setting<T: Default>(&mut self, defaults: &Value<'_>, key: &str, named: fn(&str) -> Option<T>, rule: &str) -> T {
        let problem = match defaults.at(key) {
            Value::Null | Value::Str("", _) => return T::default(),
            Value::Str(name, _) => match named(name) {
                Some(setting) => return setting,
                None => format!("Invalid value: {name:?}: {rule}"),
            },
            _ => format!("{rule}, as a string"),
        };
        self.problems.push(format!("defaults.{key}: {problem}"));
        T::default()
    }

    fn names(&mut self, exemptions: &Value<'_>, key: &str, is_valid: fn(&str) -> bool, rule: &str) -> Vec<String> {
        if !matches!(exemptions.at(key), Value::List(_) | Value::Null) {
            self.problems.push(format!("exemptions.{key}: must be a list"));
        }
        let mut names = Vec::new();
        for (position, item) in exemptions.at(key).items().iter().enumerate() {
            let problem = match item.as_str() {
                None => "must be a string".into(),
                Some(name) if !is_valid(name) => format!("Invalid value: {name:?}: {rule}"),
                Some(name) if names.iter().any(|earlier| earlier == name) => {
                    format!("Duplicate value: {name:?}")
                }
                Some(name) => {
                    names.push(name.into());
                    continue;
                }
            };
            self.problems.push(format!("exemptions.{key}[{position}]: {problem}"));
        }
        names
    }
}
