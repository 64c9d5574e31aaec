//! A PodTemplate.

use serde_json::Value;

use super::{Field, pod_spec};

pub(super) fn check(object: &Field<'_>, _old: Option<&Value>) {
    pod_spec::template(&object.get("template"));
}
