//! An Endpoints object's defaults.

use serde_json::Value;

use crate::admit::edit::{each, fill_zero};

pub(super) fn apply(object: &mut Value) {
    each(object, "subsets.ports", &mut |port| fill_zero(port, "protocol", "TCP"));
}
