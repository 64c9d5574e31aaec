//! Validation of custom resources: one CRD, and those that are compiled into a set.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use serde::Serialize;

use super::{PolicySet, Request};
use crate::decoding::{decode_json, decode_struct, decode_within};
use crate::engines::crd::{validate, validate_default};
use crate::program::crd::{CompiledCrd, CompiledRule, Crd};
use crate::program::split_api_version;
use crate::values::validation::{Cause, Report};
use crate::values::{Error, Scratch, Value};

self_cell!(
    struct Cell {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Crd,
    }
);

/// A CustomResourceDefinition, ready to validate objects. It is `Send + Sync`, and clones share it.
///
/// ```
/// use celadmit::validation::Definition;
/// use serde_json::json;
///
/// let schema = json!({"type": "object", "properties": {"size": {"type": "integer", "minimum": 1}}});
/// let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}}]);
/// let crd = json!({"spec": {"group": "example.com", "names": {"kind": "Widget"}, "versions": versions}});
/// let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "size": 0});
///
/// let report = Definition::read(&crd)?.check(&widget, None)?;
/// assert_eq!(report.causes()[0].field, "size");
/// # Ok::<(), celadmit::Error>(())
/// ```
#[derive(Clone)]
pub struct Definition(Arc<Cell>);

impl fmt::Debug for Definition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Definition").field("group", &self.group()).field("kind", &self.kind()).finish_non_exhaustive()
    }
}

impl Definition {
    /// Reads a CRD at run time. Its schema is checked, but its rules have no code, so a report lists them as not
    /// evaluated. [`PolicySet::definition`] gives a CRD that was compiled with its rules. It validates as Kubernetes
    /// 1.34 does.
    ///
    /// # Errors
    ///
    /// If the CRD is malformed, or its schema is more than 128 deep.
    pub fn read(crd: &impl Serialize) -> Result<Self, Error> {
        Self::read_for(crd, 34)
    }

    /// As [`Definition::read`], to validate as Kubernetes 1.`minor` does.
    ///
    /// # Errors
    ///
    /// As for [`Definition::read`].
    pub fn read_for(crd: &impl Serialize, minor: u8) -> Result<Self, Error> {
        Self::build(&[], minor, |arena| decode_struct(crd, arena))
    }

    #[doc(hidden)]
    pub fn compiled(crd: &'static CompiledCrd, minor: u8) -> Result<Self, Error> {
        Self::build(crd.rules, minor, |arena| decode_json(crd.json.as_bytes(), arena))
    }

    fn build(
        code: &'static [CompiledRule],
        minor: u8,
        decode: impl for<'s> FnOnce(&'s Bump) -> Result<Value<'s>, Error>,
    ) -> Result<Self, Error> {
        let cell = Cell::try_new(MutBorrow::new(Bump::new()), |arena| {
            let arena = &*arena.borrow_mut();
            Crd::read(arena, &decode(arena)?, code, minor)
        })?;
        Ok(Definition(Arc::new(cell)))
    }

    pub(super) fn crd(&self) -> &Crd<'_> {
        self.0.borrow_dependent()
    }

    /// The API group that it defines a kind in.
    pub fn group(&self) -> &str {
        self.crd().group
    }

    /// The kind that it defines.
    pub fn kind(&self) -> &str {
        self.crd().kind
    }

    /// Validates a new object, or an update of `old`. Like the API server, it first prunes both and fills in defaults.
    ///
    /// # Errors
    ///
    /// If an object cannot be serialized or is past a limit. Also where the API server would answer before it validates:
    /// the CRD does not serve the object's version, or a field of its metadata has the wrong type.
    pub fn check<T: Serialize>(&self, object: &T, old: Option<&T>) -> Result<Report, Error> {
        let scratch = Scratch::new();
        let decode = |source| decode_struct(source, &scratch.arena);
        validate(&scratch, self.crd(), decode(object)?, old.map(decode).transpose()?)
    }

    /// As [`Definition::check`], from JSON and in reused memory.
    ///
    /// # Errors
    ///
    /// As for [`Definition::check`], and if the bytes are no JSON.
    pub fn check_json(&self, object: &[u8], old: Option<&[u8]>, scratch: &mut Scratch) -> Result<Report, Error> {
        scratch.reset();
        let scratch = &*scratch;
        let decode = |bytes| decode_within(bytes, scratch);
        validate(scratch, self.crd(), decode(object)?, old.map(decode).transpose()?)
    }

    /// For the compiler: the faults of a value as the `default` of the schema at a JSON pointer in the CRD. Their paths
    /// start at the value.
    #[doc(hidden)]
    pub fn check_default(&self, pointer: &str, value: &impl Serialize) -> Result<Vec<Cause>, Error> {
        let schema = self.crd().schema_at(pointer);
        let schema = schema.ok_or_else(|| Error::invalid(format!("the CRD has no schema at {pointer}")))?;
        let scratch = Scratch::new();
        validate_default(&scratch, schema, scratch.arena.alloc(decode_struct(value, &scratch.arena)?))
    }
}

/// The CRDs of a set. Each is read when it is first asked for.
#[derive(Clone, Default)]
pub(super) struct CompiledCrds(Arc<[Lazy]>);

struct Lazy {
    source: &'static CompiledCrd,
    /// The set's version of Kubernetes.
    minor: u8,
    /// Its group and kind.
    names: OnceLock<(String, String)>,
    definition: OnceLock<Result<Definition, Error>>,
}

impl Lazy {
    fn names(&self) -> &(String, String) {
        self.names.get_or_init(|| {
            let arena = Bump::new();
            let (group, kind) = Crd::names(&decode_json(self.source.json.as_bytes(), &arena).unwrap_or(Value::Null));
            (group.into(), kind.into())
        })
    }

    fn defines(&self, group: &str, kind: &str) -> bool {
        let names = self.names();
        names.0 == group && names.1 == kind
    }
}

impl CompiledCrds {
    /// The CRD of a kind, or why it cannot be read.
    pub fn crd(&self, group: &str, kind: &str) -> Option<Result<&Crd<'_>, Error>> {
        let found = self.find(group, kind)?.as_ref();
        Some(found.map(Definition::crd).map_err(|error| Error::new(error.kind(), error.to_string())))
    }

    /// Those of two sets, which agree on any CRD that both have. Of that, the one with code for more rules is taken.
    pub(super) fn joined(&self, other: &Self) -> Vec<CompiledCrd> {
        let mut all = Vec::from_iter(self.0.iter().chain(&*other.0));
        all.sort_by_key(|lazy| (lazy.names(), std::cmp::Reverse(lazy.source.rules.len())));
        all.dedup_by_key(|lazy| lazy.names().clone());
        all.into_iter().map(|lazy| lazy.source.clone()).collect()
    }

    fn find(&self, group: &str, kind: &str) -> Option<&Result<Definition, Error>> {
        let lazy = self.0.iter().find(|lazy| lazy.defines(group, kind))?;
        Some(lazy.definition.get_or_init(|| Definition::compiled(lazy.source, lazy.minor)))
    }
}

impl PolicySet {
    #[doc(hidden)]
    #[must_use]
    pub fn with_crds(mut self, crds: &'static [CompiledCrd]) -> Self {
        let minor = self.program().minor;
        let lazy = |source| Lazy { source, minor, names: OnceLock::new(), definition: OnceLock::new() };
        self.crds = CompiledCrds(crds.iter().map(lazy).collect());
        self
    }

    /// The CRD of a kind, if it was compiled into the set for validation and is well formed.
    pub fn definition(&self, group: &str, kind: &str) -> Option<&Definition> {
        self.crds.find(group, kind)?.as_ref().ok()
    }

    /// Validates a custom resource, or an update of one, against the schema and the rules of its CRD. No policy runs:
    /// [`PolicySet::validate`] does that. A deletion is always valid.
    ///
    /// # Errors
    ///
    /// As for [`Definition::check`]. Also if the kind's CRD was not compiled into the set for validation, or the request
    /// is for a subresource.
    pub fn validate_custom<T: Serialize>(&self, request: &Request<'_, T>) -> Result<Report, Error> {
        let Some(object) = request.object else { return Ok(Report::default()) };
        if !request.subresource.is_empty() {
            return Err(Error::invalid(format!("a write to the subresource {} is not validated", request.subresource)));
        }
        let scratch = Scratch::new();
        let decode = |source| decode_struct(source, &scratch.arena);
        let (object, old) = (decode(object)?, request.old_object.map(decode).transpose()?);
        let (group, kind) = (split_api_version(object.str_at("apiVersion")).0, object.str_at("kind"));
        match self.crds.crd(group, kind) {
            Some(crd) => validate(&scratch, crd?, object, old),
            None => Err(Error::invalid(format!(
                "no CRD of the kind {kind} in {group:?} was compiled for validation: compile it with `validate_crds`"
            ))),
        }
    }
}
