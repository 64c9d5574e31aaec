//! CustomResourceDefinitions and APIServices, which add to the API.

use serde_json::{Value, json};

use super::edit::{each, if_nil, if_zero, items, set};
use super::lifecycle::now;
use super::webhook::service_port;

pub(super) fn definition(object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| {
        if_nil(spec, "conversion", json!({"strategy": "None"}));
        each(spec, "conversion.webhook.clientConfig.service", &mut service_port);
    });
    each(object, "spec.names", &mut |names: &mut Value| {
        if let Some(kind) = names["kind"].as_str().filter(|kind: &&str| !kind.is_empty()).map(str::to_owned) {
            if_zero(names, "singular", kind.to_lowercase());
            if_zero(names, "listKind", kind + "List");
        }
    });
    let mut stored: Vec<Value> = items(&object["status"]["storedVersions"]).to_vec();
    if let Some(version) = items(&object["spec"]["versions"]).iter().find(|it: &&Value| it["storage"] == true)
        && !stored.contains(&version["name"])
    {
        stored.push(version["name"].clone());
        each(object, "status", &mut |status: &mut Value| set(status, "storedVersions", stored.clone()));
    }
}

pub(super) fn api_service(object: &mut Value, old: Option<&Value>) {
    each(object, "spec.service", &mut service_port);
    if old.is_none() && object["spec"]["service"].is_null() {
        let available: Value = json!({
            "type": "Available",
            "status": "True",
            "lastTransitionTime": now(object),
            "reason": "Local",
            "message": "Local APIServices are always available",
        });
        set(object, "status", json!({"conditions": [available]}));
    }
}
