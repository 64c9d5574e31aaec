//! Finds the schema of the object under mutation: a built-in kind's, or that of a CRD which the cluster or the set holds.

use std::sync::OnceLock;

use bumpalo::Bump;

use super::{Mutator, limits};
use crate::decoding::decode_json;
use crate::program::crd::{CompiledCrd, Crd};
use crate::scheme::{CustomSchemas, Node, Patched, after_mutation, conversion};
use crate::state::Cluster;
use crate::values::{Admission, Error, Json, Qualified, Value};

/// The CRDs that were compiled in. Each is read when a mutation first needs it.
pub(super) struct CompiledSchemas {
    crds: &'static [CompiledCrd],
    minor: u8,
    read: OnceLock<Vec<Lazy>>,
}

struct Lazy {
    group: String,
    kind: String,
    json: &'static str,
    schemas: OnceLock<Option<CustomSchemas>>,
}

impl CompiledSchemas {
    pub fn new(crds: &'static [CompiledCrd], minor: u8) -> Self {
        CompiledSchemas { crds, minor, read: OnceLock::new() }
    }

    fn find(&self, kind: Qualified<'_>) -> Option<&CustomSchemas> {
        let lazy = |&CompiledCrd { json, .. }: &CompiledCrd| {
            let arena = Bump::new();
            let (group, kind) = Crd::names(&decode_json(json.as_bytes(), &arena).unwrap_or(Value::Null));
            Lazy { group: group.into(), kind: kind.into(), json, schemas: OnceLock::new() }
        };
        let all = self.read.get_or_init(|| self.crds.iter().map(lazy).collect());
        let found = all.iter().rfind(|crd| crd.group == kind.group && crd.kind == kind.name)?;
        found.schemas.get_or_init(|| CustomSchemas::read(found.json, self.minor)).as_ref()
    }
}

impl std::fmt::Debug for CompiledSchemas {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("CompiledSchemas").finish_non_exhaustive()
    }
}

impl Mutator {
    /// Does to the objects of a request what the API server does when it decodes them. Above all, they get their defaults.
    pub fn fill_defaults<'a>(
        &'a self,
        arena: &'a Bump,
        cluster: &'a dyn Cluster,
        admission: &mut Admission<'a>,
    ) -> Result<(), Error> {
        let (node, kind) = (self.schema(cluster, admission), admission.kind);
        for object in [&mut admission.object, &mut admission.old_object] {
            limits::size_of(object)?;
            if let Some(node) = node.filter(|_| !object.is_null()) {
                let mut filled =
                    after_mutation(arena, node, &Value::Null, object, Patched::Apply).map_err(Error::invalid)?;
                conversion::round_trip(arena, kind.group, kind.version, kind.name, &mut filled);
                *object = arena.alloc(filled);
            }
        }
        Ok(())
    }

    /// The schema of a request's object. A CRD in the cluster overrides the one that was compiled in.
    pub(super) fn schema<'a>(&'a self, cluster: &'a dyn Cluster, admission: &Admission<'_>) -> Option<Node<'a>> {
        let (&Admission { kind, resource, .. }, minor) = (admission, self.schemas.minor);
        Node::of_kind(minor, kind.group, kind.version, kind.name).or_else(|| {
            let held = cluster.definition(resource.group, resource.name).filter(|_| kind.group == resource.group);
            let held = held.and_then(|crd| {
                let read = || {
                    limits::size_of(crd.value()).ok()?;
                    CustomSchemas::read(&Json(crd.value()).to_string(), minor)
                };
                crd.schemas.as_ref()?.get_or_init(read).as_ref()
            });
            held.or_else(|| self.schemas.find(kind))?.node(kind.version)
        })
    }
}
