//! A FlowSchema's defaults.

use serde_json::Value;

use crate::admit::edit::{each, fill_zero};

pub(super) fn apply(object: &mut Value) {
    each(object, "spec", &mut |spec| fill_zero(spec, "matchingPrecedence", 1000));
}
