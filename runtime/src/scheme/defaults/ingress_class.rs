//! An IngressClass's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{each, fill};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec.parameters", |parameters| fill(arena, parameters, "scope", "Cluster"));
}
