//! HorizontalPodAutoscalers, in both versions.

use serde_json::{Value, json};

use super::edit::{each, fill, fill_zero, is_zero, remove};

const CPU_PERCENT: i64 = 80;
/// Where v1 carries the metrics that it has no field for.
const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
/// All that v1 carries in this way, which v2 discards.
const CARRIED: [&str; 4] = [
    METRICS,
    "autoscaling.alpha.kubernetes.io/behavior",
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
];

pub(super) fn autoscaler(version: &str, object: &mut Value) {
    each(object, "spec", &mut |spec: &mut Value| fill(spec, "minReplicas", 1));
    if version == "v1" { v1(object) } else { v2(object) }
}

/// v1 has no default target, but gains v2's on its way through the server's internal form.
fn v1(object: &mut Value) {
    let carried: &str = object["metadata"]["annotations"][METRICS].as_str().unwrap_or_default();
    if serde_json::from_str::<Vec<Value>>(carried).unwrap_or_default().is_empty() {
        each(object, "spec", &mut |spec: &mut Value| fill(spec, "targetCPUUtilizationPercentage", CPU_PERCENT));
    }
}

fn v2(object: &mut Value) {
    each(object, "metadata", &mut |metadata: &mut Value| {
        each(metadata, "annotations", &mut |annotations: &mut Value| remove(annotations, &CARRIED));
        if is_zero(&metadata["annotations"]) {
            remove(metadata, &["annotations"]);
        }
    });
    each(object, "spec", &mut |spec: &mut Value| {
        let target: Value = json!({"type": "Utilization", "averageUtilization": CPU_PERCENT});
        fill_zero(spec, "metrics", json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}]));
        each(spec, "behavior", &mut behavior);
    });
}

fn behavior(behavior: &mut Value) {
    let double: Value = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let four_more: Value = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    for (direction, policies) in [("scaleUp", json!([four_more, double])), ("scaleDown", json!([double]))] {
        fill(behavior, direction, json!({}));
        each(behavior, direction, &mut |rules: &mut Value| {
            fill(rules, "selectPolicy", "Max");
            fill(rules, "policies", policies.clone());
        });
    }
    // The window for scaling down is a flag of the controller, so it has no default here.
    each(behavior, "scaleUp", &mut |rules: &mut Value| fill(rules, "stabilizationWindowSeconds", 0));
}
