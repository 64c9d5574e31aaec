//! What a template sees in a case of `gator verify`, where no API server has completed anything.

use serde::Serialize;

use crate::decoding::decode_struct;
use crate::program::Store;
use crate::program::rego::{Schema, Template, read_constraint};
use crate::state::{MemoryCluster, Object, Owned};
use crate::values::Error;

/// The state of one case. Each part is used as it is written.
pub struct GatorCase<'c, T> {
    /// The test's template.
    pub template: &'static Template,
    /// Its schema, as gator reads it from the template's file.
    pub schema: &'c T,
    /// The test's constraint.
    pub constraint: &'c T,
    /// The objects of `data.inventory`.
    pub inventory: &'c [&'c T],
    /// The one among them that a `namespaceSelector` is held against.
    pub namespace: Option<&'c T>,
    /// Rego's `input.review`.
    pub review: &'c T,
    /// CEL's `request`.
    pub request: &'c T,
}

impl<T: Serialize> GatorCase<'_, T> {
    /// The constraint with its schema's defaults.
    pub(super) fn defaulted_constraint(&self) -> Result<Owned, Error> {
        Owned::build(0, |arena| {
            let schema = Schema { value: arena.alloc(decode_struct(self.schema, arena)?), ..Schema::NONE };
            let read = read_constraint(arena.alloc(decode_struct(self.constraint, arena)?), schema, arena);
            Ok(Store { value: read.constraint.object, binding: None })
        })
    }
}

/// A value with nothing added and nothing pruned.
pub(super) fn as_written(source: &impl Serialize) -> Result<Owned, Error> {
    Owned::of_value(0, |arena| decode_struct(source, arena))
}

impl MemoryCluster {
    /// Makes an empty cluster that of one case of `gator verify`.
    pub fn load_gator_case(&mut self, case: &GatorCase<'_, impl Serialize>) -> Result<(), Error> {
        if let Some(namespace) = case.namespace {
            let namespace = Object::given(as_written(namespace)?);
            self.namespaces.insert(namespace.name().into(), namespace);
        }
        self.rego.as_mut().map_or(Ok(()), |rego| rego.stage(case))
    }
}
