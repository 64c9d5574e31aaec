//! A HorizontalPodAutoscaler's defaults, in both versions.

use serde_json::{Value, json};

use crate::admit::edit::{copy, each, fill, fill_zero, is_zero, remove, remove_all, set, within};
use crate::admit::quantity;
use crate::schema::Kind;

const CPU_PERCENT: i64 = 80;
// In these annotations v1 carries, as JSON, what it has no field for. v2 discards them.
const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";
const CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";
const CURRENT_METRICS: &str = "autoscaling.alpha.kubernetes.io/current-metrics";
const CARRIED: [&str; 4] = [METRICS, BEHAVIOR, CONDITIONS, CURRENT_METRICS];

pub(super) fn apply(version: &str, object: &mut Value) {
    each(object, "spec", &mut |spec| fill(spec, "minReplicas", 1));
    if version == "v1" { v1(object) } else { v2(object) }
}

/// v1 has no default target, but gains v2's on its way through the server's internal form.
fn v1(object: &mut Value) {
    edit_carried(object, METRICS, |name, value| {
        if matches!(name, "targetvalue" | "targetaveragevalue" | "averagevalue") && !value.is_null() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            *value = quantity::canonical(&text, false)?.into();
        }
        Some(())
    });
    let carried = object["metadata"]["annotations"][METRICS].as_str().unwrap_or_default();
    if serde_json::from_str::<Vec<Value>>(carried).unwrap_or_default().is_empty() {
        each(object, "spec", &mut |spec| fill(spec, "targetCPUUtilizationPercentage", CPU_PERCENT));
    }
}

/// Part of the status of v1 is in annotations, which a request for the object itself cannot write either.
pub(in crate::admit) fn copy_status_annotations(kind: &Kind, object: &mut Value, from: &Value) {
    if kind.group == "autoscaling" && kind.version == "v1" {
        for key in [CONDITIONS, CURRENT_METRICS] {
            edit_annotations(object, |annotations| copy(annotations, key, &from["metadata"]["annotations"]));
        }
    }
}

pub(in crate::admit) fn drop_carried_tolerances(object: &mut Value) {
    edit_carried(object, BEHAVIOR, |name, value| {
        if name == "tolerance" {
            *value = Value::Null;
        }
        Some(())
    });
}

/// Calls `edit` on each field in an annotation, by its name in lower case, as Go ignores case here. An annotation that
/// is no JSON, or on which `edit` fails, goes.
fn edit_carried(object: &mut Value, key: &str, edit: fn(&str, &mut Value) -> Option<()>) {
    fn visit(value: &mut Value, edit: fn(&str, &mut Value) -> Option<()>) -> Option<()> {
        match value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| visit(item, edit)),
            Value::Object(members) => (members.iter_mut())
                .map(|(name, member)| (name.to_ascii_lowercase(), member))
                .filter(|(name, _)| name != "matchlabels")
                .try_for_each(|(name, member)| edit(&name, member).and_then(|()| visit(member, edit))),
            _ => Some(()),
        }
    }
    let Some(text) = object["metadata"]["annotations"][key].as_str() else { return };
    let written = serde_json::from_str::<Value>(text).ok();
    match written.clone().and_then(|mut value| visit(&mut value, edit).map(|()| value)) {
        None => edit_annotations(object, |annotations| remove_all(annotations, &[key])),
        edited if edited == written => {}
        Some(edited) => edit_annotations(object, |annotations| set(annotations, key, edited.to_string())),
    }
}

fn edit_annotations(object: &mut Value, edit: impl FnOnce(&mut Value)) {
    within(object, "metadata", |metadata| {
        within(metadata, "annotations", edit);
        if is_zero(&metadata["annotations"]) {
            remove(metadata, "annotations");
        }
    });
}

fn v2(object: &mut Value) {
    edit_annotations(object, |annotations| remove_all(annotations, &CARRIED));
    each(object, "spec", &mut |spec| {
        let target = json!({"type": "Utilization", "averageUtilization": CPU_PERCENT});
        fill_zero(spec, "metrics", json!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}]));
        each(spec, "behavior", &mut behavior);
    });
}

fn behavior(behavior: &mut Value) {
    let double = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let four_more = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    for (direction, policies) in [("scaleUp", json!([four_more, double])), ("scaleDown", json!([double]))] {
        fill(behavior, direction, json!({}));
        each(behavior, direction, &mut |rules| {
            fill(rules, "selectPolicy", "Max");
            fill(rules, "policies", policies.clone());
        });
    }
    // The window for scaling down is a flag of the controller, so it has no default here.
    each(behavior, "scaleUp", &mut |rules| fill(rules, "stabilizationWindowSeconds", 0));
}
