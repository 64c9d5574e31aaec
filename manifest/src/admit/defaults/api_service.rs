//! An APIService's defaults, and the status of a local one.

use serde_json::{Value, json};

use super::admission_registration::service_port;
use crate::admit::edit::{each, set};

pub(super) fn apply(object: &mut Value, old: Option<&Value>) {
    each(object, "spec.service", &mut service_port);
    if old.is_none() && object["spec"]["service"].is_null() {
        let available = json!({
            "type": "Available",
            "status": "True",
            "lastTransitionTime": object["metadata"]["creationTimestamp"],
            "reason": "Local",
            "message": "Local APIServices are always available",
        });
        set(object, "status", json!({"conditions": [available]}));
    }
}
