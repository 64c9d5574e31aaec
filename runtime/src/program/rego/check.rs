//! Checks a constraint for a host, which holds it as a struct or as JSON.

use bumpalo::Bump;
use serde::Serialize;

use super::{
    Defaults, Schema, Slips, Template, Unknown, find_refusals, find_slips, matches_pattern, read_constraint,
    unknown_parameters, validate,
};
use crate::decoding::decode_struct;
use crate::program::binding::Problem;
use crate::values::{Error, Json, Value};

/// What is wrong with a constraint, by what follows from it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ConstraintProblems {
    /// It cannot be enforced.
    pub errors: Vec<Problem>,
    /// Gatekeeper refuses its version or its parameters, though it can be enforced.
    pub refusals: Vec<Problem>,
    /// The parameters that the schema does not name.
    pub unknown_parameters: Vec<Problem>,
    /// Where its parameters break the schema as they are written, with no default filled in. gator checks them so.
    pub schema_violations: Vec<Problem>,
}

impl Template {
    /// Whether its schema gives its constraints any parameters.
    pub fn has_parameters(&self) -> bool {
        self.schema.value.entries().len() > usize::from(!self.schema.value.at("type").is_null())
    }

    /// Checks a constraint by the template's schema, or by the one given in its place.
    ///
    /// # Errors
    ///
    /// If the constraint or the schema cannot be serialized, or nests too deeply.
    pub fn check<T: Serialize>(&self, constraint: &T, schema: Option<&T>) -> Result<ConstraintProblems, Error> {
        let arena = Bump::new();
        let decode = |source| decode_struct(source, &arena).map(|value| &*arena.alloc(value));
        let schema = match schema {
            Some(given) => Schema { value: decode(given)?, prunes: self.schema.prunes, matches: Some(matches_pattern) },
            None => self.schema,
        };
        let object = decode(constraint)?;
        let parameters = if let Value::Map(spec) = object.at("spec") { spec.get_str("parameters") } else { None };
        let violations = |written| validate(written, schema, "spec.parameters", Defaults::Ignored, &arena);
        Ok(ConstraintProblems {
            errors: read_constraint(object, schema, &arena).problems,
            refusals: find_refusals(object, schema, &arena),
            unknown_parameters: unknown_parameters(object, schema).iter().map(Unknown::problem).collect(),
            schema_violations: parameters.map(violations).unwrap_or_default(),
        })
    }

    /// The JSON of its parameters' schema, if that is structural, as the schema of a CRD must be.
    pub fn structural_schema(&self) -> Option<String> {
        let Schema { value, prunes, .. } = self.schema;
        (prunes && !value.str_at("type").is_empty()).then(|| Json(value).to_string())
    }
}

/// Finds the slips in a constraint's name, `match` and actions. One that cannot be serialized has none.
pub fn slips(constraint: &impl Serialize) -> Slips {
    let arena = Bump::new();
    decode_struct(constraint, &arena).map(|object| find_slips(arena.alloc(object))).unwrap_or_default()
}
