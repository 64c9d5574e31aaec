//! Why a cluster's state cannot be followed.

use std::fmt;

use k8s_openapi::api::rbac::v1::PolicyRule;

/// Why [`Live`](crate::Live) could not start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The client lacks these permissions. Each is a rule to add to its ClusterRole.
    Forbidden(Vec<PolicyRule>),
    /// The API server could not be reached, or gave an error. Trying again may help.
    Cluster(String),
    /// The policies, the options or this process cannot be used as they are.
    Setup(String),
}

impl Error {
    pub(super) fn cannot(action: &str, cause: impl fmt::Display) -> Self {
        Error::Setup(format!("cannot {action}: {cause}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Cluster(message) | Error::Setup(message) => out.write_str(message),
            Error::Forbidden(rules) => {
                let rules = Vec::from_iter(rules.iter().map(describe));
                write!(out, "the policies need a ClusterRole that also grants: {}", rules.join("; "))
            }
        }
    }
}

/// Such as `list, watch on widgets.example.com`.
fn describe(rule: &PolicyRule) -> String {
    let parts = rule.resources.iter().chain(&rule.api_groups).flatten().filter(|part| !part.is_empty());
    format!("{} on {}", rule.verbs.join(", "), Vec::from_iter(parts.map(String::as_str)).join("."))
}

impl std::error::Error for Error {}
