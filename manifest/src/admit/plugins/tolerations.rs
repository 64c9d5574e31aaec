//! DefaultTolerationSeconds: a pod stays five minutes on a node that is not ready or cannot be reached.

use serde_json::{Value, json};

use crate::admit::edit::{items, push, text, within};

pub(super) fn apply(pod: &mut Value) {
    within(pod, "spec", |spec| {
        for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
            let speaks_of_it = |given: &Value| {
                [key, ""].contains(&text(&given["key"])) && matches!(text(&given["effect"]), "NoExecute" | "")
            };
            if !items(&spec["tolerations"]).iter().any(speaks_of_it) {
                let toleration =
                    json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
                push(spec, "tolerations", toleration);
            }
        }
    });
}
