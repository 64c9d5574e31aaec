//! LimitRanger: containers get the default requests and limits of their namespace, and the pod a note of it.

use serde_json::{Value, json};

use super::State;
use crate::admit::edit::{entries, fill_entries, items, items_mut, set, text, within};

pub(super) fn apply(state: &State, pod: &mut Value) {
    for range in state.list("LimitRange", text(&pod["metadata"]["namespace"])) {
        let mut defaults = json!({});
        // Within one range, the last item counts.
        for item in items(&range["spec"]["limits"]).iter().rev().filter(|item| item["type"] == "Container") {
            fill_entries(&mut defaults, "requests", &item["defaultRequest"]);
            fill_entries(&mut defaults, "limits", &item["default"]);
        }
        let mut notes = Vec::new();
        within(pod, "spec", |spec| {
            for (list, noun) in [("containers", "container"), ("initContainers", "init container")] {
                for container in items_mut(spec, list) {
                    notes.extend(fill_container(container, noun, &defaults));
                }
            }
        });
        if !notes.is_empty() {
            let note = format!("LimitRanger plugin set: {}", notes.join("; "));
            within(pod, "metadata", |metadata| {
                within(metadata, "annotations", |map| set(map, "kubernetes.io/limit-ranger", note));
            });
        }
    }
}

fn fill_container(container: &mut Value, noun: &str, defaults: &Value) -> Vec<String> {
    let mut notes = Vec::new();
    for (side, singular) in [("requests", "request"), ("limits", "limit")] {
        let mut missing: Vec<_> = entries(&defaults[side])
            .map(|(name, _)| name.as_str())
            .filter(|name| container["resources"][side][name].is_null())
            .collect();
        if !missing.is_empty() {
            missing.sort_unstable();
            notes.push(format!("{} {singular} for {noun} {}", missing.join(", "), text(&container["name"])));
            within(container, "resources", |resources| fill_entries(resources, side, &defaults[side]));
        }
    }
    notes
}
