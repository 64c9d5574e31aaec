//! RuntimeClass: a pod gets the overhead, node selector and tolerations of its class.

use serde_json::Value;

use super::State;
use crate::admit::edit::{fill_entries, items, set, text, within};

pub(super) fn apply(state: &State, pod: &mut Value) {
    let Some(class) = state.get("RuntimeClass", "", text(&pod["spec"]["runtimeClassName"])) else { return };
    within(pod, "spec", |spec| {
        fill_entries(spec, "overhead", &class["overhead"]["podFixed"]);
        let Some(scheduling) = class.get("scheduling") else { return };
        fill_entries(spec, "nodeSelector", &scheduling["nodeSelector"]);
        let all: Vec<_> = items(&spec["tolerations"]).iter().chain(items(&scheduling["tolerations"])).collect();
        let mut merged = Vec::new();
        for (at, toleration) in all.iter().enumerate() {
            let is_redundant = merged.iter().any(|earlier| covers(earlier, toleration))
                || all.iter().skip(at + 1).any(|later| later != toleration && covers(later, toleration));
            if !is_redundant {
                merged.push((*toleration).clone());
            }
        }
        set(spec, "tolerations", merged);
    });
}

/// Whether `wide` tolerates all that `narrow` does, for at least as long.
fn covers(wide: &Value, narrow: &Value) -> bool {
    let exists = wide["operator"] == "Exists";
    let seconds = |toleration: &Value| toleration["tolerationSeconds"].as_i64().unwrap_or(i64::MAX);
    wide == narrow
        || (wide["key"] == narrow["key"] || (wide["key"].is_null() && exists))
            && (wide["effect"] == narrow["effect"] || wide["effect"].is_null())
            && (wide["effect"] != "NoExecute" || seconds(wide) >= seconds(narrow))
            && (exists || (narrow["operator"] == "Equal" && wide["value"] == narrow["value"]))
}
