//! An IngressClass's defaults.

use serde_json::Value;

use crate::admit::edit::{each, fill};

pub(super) fn apply(object: &mut Value) {
    each(object, "spec.parameters", &mut |parameters| fill(parameters, "scope", "Cluster"));
}
