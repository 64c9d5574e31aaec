//! What the walks of one policy share, whatever their target.

use celadmit_manifest::schema::{Kind, Schemas};

use super::inputs::Inputs;
use super::shape::Shape;
use super::targets::Target;
use super::units::Units;
use crate::check::checked::{Checked, Expressions};
use crate::load::Policy;

pub(super) struct Scope<'a> {
    pub units: Units<'a>,
    schemas: &'a Schemas,
    params: Shape,
    params_have_schema: bool,
    namespace: Shape,
    is_mutating: bool,
    is_kyverno: bool,
}

impl<'a> Scope<'a> {
    pub(super) fn new(policy: &'a Policy, expressions: &'a Expressions<Checked>, schemas: &'a Schemas) -> Self {
        let of = policy.param_kind.as_ref();
        Scope {
            units: Units::new(policy, expressions),
            schemas,
            params: of.map_or_else(Shape::any, |of| shape_of_kind(schemas, &of.api_version, &of.kind)),
            params_have_schema: of.is_some_and(|of| schemas.find(&of.api_version, &of.kind).is_some()),
            namespace: shape_of_kind(schemas, "v1", "Namespace"),
            is_mutating: policy.is_mutating(),
            is_kyverno: policy.kyverno.is_some(),
        }
    }

    pub(super) fn inputs<'w>(&'w self, target: &'w Target<'a>) -> Inputs<'w, 'a> {
        Inputs {
            target,
            schemas: self.schemas,
            params: &self.params,
            params_have_schema: self.params_have_schema,
            namespace: &self.namespace,
            variables: &self.units.variables,
            forgives_misses: false,
            is_mutating: self.is_mutating,
            is_kyverno: self.is_kyverno,
        }
    }
}

fn shape_of_kind(schemas: &Schemas, api_version: &str, kind: &str) -> Shape {
    match schemas.find(api_version, kind) {
        Some(Kind { schema, .. }) => Shape::of_schema(schema),
        None => Shape::of_schema(&schemas.unknown_kind()),
    }
}
