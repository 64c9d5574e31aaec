//! The questions that `authorizer` asks of a cluster, and their answers.

use std::collections::BTreeMap;

/// Whether a user may do something: the `spec` of a SubjectAccessReview.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AccessCheck {
    /// The user's name.
    pub user: String,
    /// The user's id.
    pub uid: String,
    /// The user's groups.
    pub groups: Vec<String>,
    /// What else the authenticator knows of the user.
    pub extra: BTreeMap<String, Vec<String>>,
    /// Such as `get`.
    pub verb: String,
    /// A URL's path, for a check that is about no resource. The fields below are then empty.
    pub path: Option<String>,
    /// The resource's group.
    pub group: String,
    /// Such as `pods`.
    pub resource: String,
    /// Empty for the resource itself.
    pub subresource: String,
    /// Empty for all namespaces, or for a cluster-scoped resource.
    pub namespace: String,
    /// Empty for all objects.
    pub name: String,
    /// As the policy wrote it; it may not parse.
    pub field_selector: String,
    /// As the policy wrote it; it may not parse.
    pub label_selector: String,
}

/// The answer to an [`AccessCheck`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Authorization {
    /// What `allowed()` gives.
    pub allowed: bool,
    /// What `reason()` gives.
    pub reason: String,
    /// What `error()` gives. An authorizer may allow in spite of one.
    pub error: Option<String>,
}

impl Authorization {
    /// An answer with no error.
    pub fn new(allowed: bool, reason: impl Into<String>) -> Self {
        Authorization { allowed, reason: reason.into(), error: None }
    }
}
