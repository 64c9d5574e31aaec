//! Server-side apply of a manifest, up to the object that admission is asked about.

use bumpalo::Bump;
use serde::Serialize;

use super::Definition;
use crate::decoding::decode_struct;
use crate::program::split_api_version;
use crate::scheme::apply::{self, Guess, Refused, Schema};
use crate::scheme::{CustomSchemas, Node};
use crate::values::Json;
use crate::values::validation::Cause;

/// Stands in for a CRD that is not given. Only its `metadata` has a type.
const ANY_KIND: &str = r#"{"spec": {"group": "any", "names": {"kind": "Any"}, "versions": [
    {"name": "any", "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}
]}}"#;

/// Applies manifests as `kubectl apply --server-side --force-conflicts` has the API server do.
///
/// ```
/// use celadmit::host::apply::{Applier, Guess};
/// use serde_json::{Value, json};
///
/// let with = |data| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data});
/// let applied = Applier::new(34).apply(&with(json!({"b": "2"})), Some(&with(json!({"a": "1"}))))?;
/// let merged: Value = serde_json::from_str(&applied.merged.unwrap())?;
/// assert_eq!(merged["data"], json!({"a": "1", "b": "2"}));
/// assert_eq!(applied.guesses, [Guess::NoManagedFields]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applier<'a> {
    /// The CRD of the manifest's kind, if it has one.
    pub definition: Option<&'a Definition>,
    /// Who applies. Without a name, it is the one that has applied the live object.
    pub field_manager: Option<&'a str>,
    minor: u8,
}

/// The result of an apply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applied {
    /// The JSON of the object that replaces the live one, before defaults. A create sends the manifest as it is.
    pub merged: Option<String>,
    /// What that rests on.
    pub guesses: Vec<Guess>,
    /// What validation will refuse in it only because it was applied: a custom resource's nulls.
    pub causes: Vec<Cause>,
}

impl Applier<'_> {
    /// One for Kubernetes 1.`minor`.
    pub fn new(minor: u8) -> Self {
        Applier { definition: None, field_manager: None, minor }
    }

    /// Merges a manifest over the live object, which must be in the same version. `managedFields` stays as it was.
    ///
    /// # Errors
    ///
    /// If a list of the manifest has an item with no key of its own, or the field manager cannot be told.
    pub fn apply<T: Serialize>(&self, manifest: &T, live: Option<&T>) -> Result<Applied, Refused> {
        let arena = &Bump::new();
        let whole = |message| Refused::Manifest { field: String::new(), message };
        let decode = |object: &T| decode_struct(object, arena).map_err(|error| whole(error.to_string()));
        let (manifest, live) = (decode(manifest)?, live.map(decode).transpose()?);
        let (group, version) = split_api_version(manifest.str_at("apiVersion"));
        let known = Node::of_kind(self.minor, group, version, manifest.str_at("kind")).or_else(|| {
            let served = self.definition?.crd().versions.iter().find(|served| served.name == version)?;
            Some(Node::of_custom(&served.schema))
        });
        let any = known.is_none().then(|| CustomSchemas::read(ANY_KIND, self.minor)).flatten();
        let root = known.or_else(|| any.as_ref()?.node("any")).ok_or_else(|| whole("it has no schema".into()))?;
        apply::check(arena, root, &manifest)?;
        let schema = Schema { root, is_unknown: known.is_none() };
        let over = live.map(|live| apply::over(arena, schema, &live, &manifest, self.field_manager));
        let (merged, guesses) = over.transpose()?.unzip();
        Ok(Applied {
            causes: if root.is_custom() { apply::null_causes(root, &merged.unwrap_or(manifest)) } else { Vec::new() },
            merged: merged.map(|merged| Json(&merged).to_string()),
            guesses: guesses.unwrap_or_default(),
        })
    }
}
