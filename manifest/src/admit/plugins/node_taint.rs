//! TaintNodesByCondition: nothing is scheduled on a new node until it is ready.

use serde_json::{Value, json};

use crate::admit::edit::{items, push, within};

const NOT_READY: &str = "node.kubernetes.io/not-ready";

pub(super) fn apply(node: &mut Value) {
    within(node, "spec", |spec| {
        let is_it = |taint: &Value| taint["key"] == NOT_READY && taint["effect"] == "NoSchedule";
        if !items(&spec["taints"]).iter().any(is_it) {
            push(spec, "taints", json!({"key": NOT_READY, "effect": "NoSchedule"}));
        }
    });
}
