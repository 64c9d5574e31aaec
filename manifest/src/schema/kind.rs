//! A kind of object, and the names under which the API server serves it.

use std::sync::Arc;

use super::{Field, Object, OpenApi, Type};

/// One version of a resource.
///
/// ```
/// # use celadmit_manifest::schema::{Schemas, Version};
/// # let schemas = Schemas::new(Version::default());
/// let kind = schemas.find("apps/v1", "Deployment").unwrap();
/// assert!(kind.namespaced && kind.subresources.iter().any(|subresource| subresource.name == "scale"));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kind {
    /// The API group; empty for the core group.
    pub group: String,
    /// The version within the group, such as `v1`.
    pub version: String,
    /// The value of an object's `kind`, such as `Deployment`.
    pub kind: String,
    /// The plural that rules name, such as `deployments`.
    pub resource: String,
    /// Whether its objects live in a namespace.
    pub namespaced: bool,
    /// What defines it.
    pub origin: Origin,
    /// The subresources whose requests pass through admission.
    pub subresources: Vec<Subresource>,
    /// The type of its objects.
    pub schema: Type,
    /// The schema from which a CRD's type is derived.
    #[doc(hidden)]
    pub openapi: Option<Arc<OpenApi>>,
}

impl Kind {
    /// The type of a list of its objects.
    #[doc(hidden)]
    pub fn list_schema(&self) -> Type {
        let items = Type::List(Arc::new(self.schema.clone()));
        let fields = [("apiVersion", Type::String), ("items", items), ("kind", Type::String), ("metadata", Type::Any)];
        Type::Object(Object::custom(fields.map(|(name, schema)| Field::new(name, schema, true)).into(), false))
    }

    /// Whether both are versions of one CRD with no conversion webhook, and have the same schema.
    pub fn differs_only_in_version(&self, other: &Kind) -> bool {
        self.origin == Origin::Crd(Conversion::None)
            && (&self.group, &self.kind) == (&other.group, &other.kind)
            && self.schema == other.schema
    }

    /// Whether celadmit converts objects between this and another version of the same resource.
    pub fn converts_to(&self, other: &Kind) -> bool {
        self.origin == other.origin
            && match self.origin {
                Origin::BuiltIn => matches!(self.kind.as_str(), "Event" | "HorizontalPodAutoscaler"),
                Origin::Crd(conversion) => conversion == Conversion::None,
            }
    }

    /// The value of an object's `apiVersion`: `apps/v1`, or `v1` in the core group.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }
}

/// What defines a [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Kubernetes itself. Alpha and beta versions are included, though a cluster serves them only when told to.
    BuiltIn,
    /// A CustomResourceDefinition.
    Crd(Conversion),
}

/// How a custom resource is converted between its versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conversion {
    /// Only `apiVersion` changes.
    None,
    /// A webhook rewrites the object.
    Webhook,
}

/// A subresource, and the kind that admission sees as `object` in a request for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subresource {
    /// What follows the slash in a rule, such as `scale`.
    pub name: String,
    /// The API group of the object; empty for the core group.
    pub group: String,
    /// The version of the object.
    pub version: String,
    /// The kind of the object, such as `Scale`.
    pub kind: String,
    /// The type of the object.
    pub schema: Type,
}

impl Subresource {
    pub(super) fn new(name: &str, (group, version): (&str, &str), kind: &str, schema: Type) -> Self {
        Subresource { name: name.into(), group: group.into(), version: version.into(), kind: kind.into(), schema }
    }

    /// A subresource whose object is the whole of its parent, as that of `status` is.
    pub(super) fn of_whole(name: &str, parent: &Kind) -> Self {
        Subresource::new(name, (&parent.group, &parent.version), &parent.kind, parent.schema.clone())
    }
}

/// The group and the version in an `apiVersion`.
pub(super) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}
