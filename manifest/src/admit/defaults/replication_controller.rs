//! A ReplicationController's defaults.

use serde_json::Value;

use crate::admit::edit::{fill, within};

pub(super) fn apply(controller: &mut Value) {
    within(controller, "spec", |spec| fill(spec, "replicas", 1));
    if let Some(labels) = controller["spec"]["template"]["metadata"].get("labels").cloned() {
        within(controller, "spec", |spec| fill(spec, "selector", labels.clone()));
        within(controller, "metadata", |metadata| fill(metadata, "labels", labels));
    }
}
