//! Turns a manifest into the object that validating admission sees: decoded, defaulted, and changed by the stock plugins.
//!
//! Start at [`Admitter`].

mod decode;
mod edit;
mod intermediate;
mod json;
mod mismatch;
mod problem;
mod serialize;
mod stages;
mod stored;
mod subresource;
#[cfg(test)]
mod tests;
mod workload;

pub(crate) use celadmit::__private::scheme::stand_in::{
    CLUSTER_IP as STAND_IN_CLUSTER_IP, NODE_PORT as STAND_IN_NODE_PORT,
};
use celadmit::host::StockPlugins;
use serde::Serialize;
use serde_json::{Value, json};

use self::edit::text;
pub use self::intermediate::intermediate_of;
pub use self::problem::{Problem, Problems};
#[doc(hidden)]
pub use self::stages::{Received, Refusal};
pub use self::stored::stored;
pub use self::workload::pod_of;
use crate::document::Document;
use crate::schema::{Schemas, Version};

/// Does to objects what the API server does before validating admission. It can be shared between threads.
///
/// ```
/// use celadmit_manifest::admit::{Admitter, Context};
/// use celadmit_manifest::schema::{Schemas, Version};
///
/// let admitter = Admitter::new(&Schemas::new(Version::default()));
/// let mut pod = serde_json::json!({
///     "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
///     "spec": {"containers": [{"name": "web", "image": "nginx", "resources": {"limits": {"cpu": 0.5}}}]},
/// });
/// let admitted = admitter.admit_object(&pod, &Context::default())?;
/// assert_eq!(admitted.object["spec"]["containers"][0]["resources"]["requests"]["cpu"], "500m");
/// assert_eq!(admitted.object["spec"]["serviceAccountName"], "default");
///
/// pod["spec"]["hostPID"] = 1.into();
/// let problems = admitter.admit_object(&pod, &Context::default()).unwrap_err();
/// assert_eq!(problems.to_string(), "spec.hostPID: must be a boolean, not a number");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Admitter {
    schemas: Schemas,
    plugins: StockPlugins,
    /// The `userInfo` of its requests.
    user: Value,
    keeps_mistyped: bool,
}

/// What a request says besides its object.
///
/// ```
/// # use celadmit_manifest::{admit::{Admitter, Context}, schema::{Schemas, Version}};
/// # let admitter = Admitter::new(&Schemas::new(Version::default()));
/// let mut web = serde_json::json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
/// let create = Context { namespace: Some("shop"), old: None };
/// let old = admitter.admit_value(&web, &create).unwrap().object;
///
/// web["spec"]["replicas"] = 3.into();
/// let new = admitter.admit_value(&web, &Context { old: Some(&old), ..create }).unwrap().object;
/// assert_eq!(new["metadata"]["namespace"], "shop");
/// assert_eq!(new["metadata"]["generation"], 2);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Context<'a> {
    /// The namespace of an object that names none. Without it, that is `default`.
    pub namespace: Option<&'a str>,
    /// For an update, the object that is replaced, as the cluster holds it or as [`Admitter::admit`] gave it.
    pub old: Option<&'a Value>,
}

/// An object as validating admission sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Admitted {
    /// What a policy reads as `object`.
    pub object: Value,
    /// The paths of the fields that were pruned, such as `spec.containers[0].imagee`.
    pub unknown_fields: Vec<String>,
    /// The API group; empty for the core group.
    pub group: String,
    /// The version within the group.
    pub version: String,
    /// The kind.
    pub kind: String,
    /// The plural that rules name.
    pub resource: String,
    /// Whether the object lives in a namespace.
    pub namespaced: bool,
    /// Whether the kind is built in or has a CRD. If not, `resource` and `namespaced` are guesses.
    pub known_kind: bool,
    /// For a built-in kind, the cluster's version.
    pub(crate) built_into: Option<Version>,
}

impl Admitter {
    /// One for a cluster that serves these kinds and holds no objects.
    pub fn new(schemas: &Schemas) -> Self {
        Admitter {
            schemas: schemas.clone(),
            plugins: StockPlugins::default(),
            user: administrator(),
            keeps_mistyped: false,
        }
    }

    /// Sets who asks, as a request's `userInfo`. A new CertificateSigningRequest records that. The default is `admin`, of
    /// `system:masters`.
    pub fn set_user(&mut self, user_info: Value) {
        self.user = user_info;
    }

    /// Leaves a custom resource's values of a wrong type as they are written, as the API server does until it validates
    /// them. Without this, each is a [`Problem`].
    pub fn keep_mistyped_fields(&mut self) {
        self.keeps_mistyped = true;
    }

    /// Takes note of an object that the stock plugins read: a ServiceAccount, LimitRange, PriorityClass, RuntimeClass,
    /// StorageClass or IngressClass. It replaces one of the same name. Other kinds, and broken objects, are ignored.
    pub fn learn(&mut self, object: &Value) {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        if StockPlugins::reads(api_version, kind)
            && let Some(kind) = self.schemas.find(api_version, kind)
        {
            let arena = &stages::arena();
            let decoded = decode::decode(arena, &self.schemas, Some(kind), object, false, None);
            if decoded.problems.is_empty() {
                self.plugins.learn(&decoded.object);
            }
        }
    }

    /// As [`learn`](Self::learn), for a k8s-openapi struct.
    pub fn learn_object(&mut self, object: &impl Serialize) {
        if let Ok(object) = serialize::to_manifest(object) {
            self.learn(&object);
        }
    }

    /// The object that validating admission sees when this document is created, or replaces `context.old`.
    ///
    /// # Errors
    ///
    /// Each field of a wrong type, or a missing `apiVersion` or `kind`.
    pub fn admit(&self, document: &Document, context: &Context<'_>) -> Result<Admitted, Vec<Problem>> {
        self.admit_json(&document.value, context)
    }

    /// As [`admit`](Self::admit), for a k8s-openapi or kube-derived struct, or any JSON.
    ///
    /// # Errors
    ///
    /// As `admit`, and if the object cannot be written as JSON.
    pub fn admit_value(&self, object: &impl Serialize, context: &Context<'_>) -> Result<Admitted, Vec<Problem>> {
        self.admit_json(&serialize::to_manifest(object)?, context)
    }

    /// As [`admit_value`](Self::admit_value), with an error that works with `?`. For the other calls,
    /// `.map_err(Problems::from)` gives the same.
    ///
    /// # Errors
    ///
    /// As `admit_value`.
    pub fn admit_object(&self, object: &impl Serialize, context: &Context<'_>) -> Result<Admitted, Problems> {
        Ok(self.admit_value(object, context)?)
    }

    fn admit_json(&self, manifest: &Value, context: &Context<'_>) -> Result<Admitted, Vec<Problem>> {
        self.admit_in(&stages::arena(), manifest, context).map(stages::InFlight::finish)
    }
}

/// The `userInfo` of a request that names nobody.
fn administrator() -> Value {
    json!({"username": "admin", "groups": ["system:masters", "system:authenticated"]})
}

/// The plural that most CRDs choose.
pub fn guess_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => singular + "es",
        _ if singular.ends_with('s') => singular,
        _ => singular + "s",
    }
}
