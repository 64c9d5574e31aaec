//! What an evaluation asks of a cluster, and the answers that it can get.

use std::collections::BTreeMap;
use std::fmt;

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

/// The answer to a lookup.
#[derive(Clone, Debug)]
pub enum Lookup<T> {
    /// It exists.
    Found(T),
    /// It is known not to exist.
    Absent,
    /// It could not be read, for this reason.
    Failed(String),
    /// It must be fetched first. This ends the evaluation with an error whose [`need`](crate::Error::need) names it;
    /// neither `||` nor `failurePolicy` absorbs that.
    Pending,
}

/// What a pending evaluation waits for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Need {
    /// The bindings of the policy of this name.
    Bindings(&'static str),
    /// The objects of this kind.
    Params {
        /// The kind's `apiVersion`.
        api_version: &'static str,
        /// The kind.
        kind: &'static str,
    },
    /// The Namespace of this name.
    Namespace(String),
    /// The answer to this check.
    Authorization(Box<AccessCheck>),
    /// The Pods of the namespace of this name.
    Pods(String),
    /// The objects of a resource that a Kyverno policy looks up.
    Objects {
        /// The resource's `apiVersion`.
        api_version: String,
        /// Such as `configmaps`.
        resource: String,
    },
}

impl fmt::Display for Need {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Need::Bindings(policy) => write!(out, "the bindings of the policy '{policy}'"),
            Need::Params { api_version, kind } => write!(out, "the params of kind {kind} ({api_version})"),
            Need::Namespace(name) => write!(out, "the namespace {name:?}"),
            Need::Authorization(check) => write!(out, "an authorization check for {:?}", check.user),
            Need::Objects { api_version, resource } => write!(out, "the {resource} ({api_version}) that are looked up"),
            Need::Pods(namespace) => write!(out, "the pods of the namespace {namespace:?}"),
        }
    }
}
