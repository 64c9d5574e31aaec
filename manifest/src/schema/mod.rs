//! The kinds that a cluster serves and the types of their objects: built-in ones, and those of CRDs.
//!
//! The built-in table is generated from k8s-openapi. After upgrading that crate, bring the table up to date with
//! `CELADMIT_BLESS=1 cargo test -p celadmit-manifest --test schema_table`.

mod crd;
mod enums;
mod kind;
mod openapi;
mod presence;
mod removed;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod version;

use serde_json::Value;

pub use self::crd::CrdError;
pub use self::kind::{Conversion, Kind, Origin, Subresource};
pub use self::openapi::OpenApi;
use self::table::Table;
pub use self::types::{Field, Implication, Object, Type};
pub use self::version::{UnknownVersion, Version};

/// The kinds of one Kubernetes version, and of the CRDs added to it.
///
/// ```
/// use celadmit_manifest::schema::{Schemas, Version};
///
/// let schemas = Schemas::new(Version::default());
/// assert!(schemas.find("apps/v1", "Deployment").is_some_and(|kind| kind.resource == "deployments"));
/// ```
#[derive(Clone, Debug)]
pub struct Schemas {
    version: Version,
    custom: Vec<Kind>,
}

impl Schemas {
    /// The schemas that a policy set was compiled with, from the version and the CRDs' JSON that it carries.
    pub fn embedded(version: &str, definitions: &[&str]) -> Self {
        let mut schemas = Schemas::new(version.parse().unwrap_or_default());
        for crd in definitions.iter().filter_map(|json| serde_json::from_str::<Value>(json).ok()) {
            // The compiler has accepted each.
            let _ = schemas.add_crd(&crd);
        }
        schemas
    }

    /// The built-in kinds of `version`. Their table is read on first use, once in a process.
    pub fn new(version: Version) -> Self {
        Schemas { version, custom: Vec::new() }
    }

    /// The Kubernetes version.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Adds each served version of a CustomResourceDefinition, in place of an earlier CRD for the same resource.
    ///
    /// # Errors
    ///
    /// If its names, scope, versions or schemas cannot be read. Nothing is added then.
    pub fn add_crd(&mut self, crd: &Value) -> Result<(), CrdError> {
        let kinds = crd::kinds(crd, self.version)?;
        let spec = &crd["spec"];
        self.custom.retain(|old| spec["group"] != old.group || spec["names"]["plural"] != old.resource);
        self.custom.extend(kinds);
        Ok(())
    }

    /// Every version of every resource: the built-in ones, then those of CRDs.
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        Table::of(self.version).kinds.iter().chain(&self.custom)
    }

    /// The kind of an object that has this `apiVersion` and `kind`.
    pub fn find(&self, api_version: &str, kind: &str) -> Option<&Kind> {
        let (group, version) = kind::split_api_version(api_version);
        self.kinds().find(|known| known.kind == kind && known.group == group && known.version == version)
    }

    /// The type of an object whose kind has no schema: `apiVersion`, `kind`, `metadata`, and anything else.
    pub fn unknown_kind(&self) -> Type {
        self.schemaless().clone()
    }

    pub(crate) fn schemaless(&self) -> &'static Type {
        &Table::of(self.version).schemaless
    }
}
