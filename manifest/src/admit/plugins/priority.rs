//! Priority: a pod gets the number and the preemption policy of its class.

use serde_json::Value;

use super::State;
use crate::admit::edit::{copy, fill, set, text, within};

pub(super) fn apply(state: &State, pod: &mut Value) {
    within(pod, "spec", |spec| {
        let class = match text(&spec["priorityClassName"]) {
            "" => (state.list("PriorityClass", ""))
                .filter(|class| class["globalDefault"] == true)
                .min_by_key(|class| class["value"].as_i64()),
            name => state.get("PriorityClass", "", name),
        };
        if let Some(class) = class {
            set(spec, "priorityClassName", text(&class["metadata"]["name"]));
            fill(spec, "priority", class["value"].clone());
            fill(spec, "preemptionPolicy", class["preemptionPolicy"].as_str().unwrap_or("PreemptLowerPriority"));
            return;
        }
        // Every cluster has these two. Any other class is taken to exist, with no priority.
        let priority: i32 = match text(&spec["priorityClassName"]) {
            "system-cluster-critical" => 2_000_000_000,
            "system-node-critical" => 2_000_001_000,
            _ => 0,
        };
        fill(spec, "priority", priority);
        fill(spec, "preemptionPolicy", "PreemptLowerPriority");
    });
}

/// An update that leaves them out keeps them.
pub(super) fn keep(pod: &mut Value, old: &Value) {
    within(pod, "spec", |spec| {
        for field in ["priority", "preemptionPolicy"] {
            if spec[field].is_null() {
                copy(spec, field, &old["spec"]);
            }
        }
    });
}
