//! A HorizontalPodAutoscaler's defaults, in both versions.

use bumpalo::Bump;

use crate::scheme::edit::{each, exactly, fill, is_zero, list, set, within};
use crate::values::Value;

pub(in crate::scheme) const CPU_PERCENT: Value<'static> = Value::Int(80);

pub(super) fn apply<'a>(arena: &'a Bump, object: &mut Value<'a>, version: &str) {
    each(arena, object, "spec", |spec| {
        fill(arena, spec, "minReplicas", Value::Int(1));
        if version == "v1" {
            return;
        }
        if is_zero(spec.at("metrics")) {
            let target = exactly(arena, [("type", "Utilization".into()), ("averageUtilization", CPU_PERCENT)]);
            let resource = exactly(arena, [("name", "cpu".into()), ("target", target)]);
            let metric = exactly(arena, [("type", "Resource".into()), ("resource", resource)]);
            set(arena, spec, "metrics", list(arena, [metric]));
        }
        each(arena, spec, "behavior", |given| behavior(arena, given));
    });
}

fn behavior<'a>(arena: &'a Bump, behavior: &mut Value<'a>) {
    let policy = |unit: &'a str, amount| {
        exactly(arena, [("type", unit.into()), ("value", Value::Int(amount)), ("periodSeconds", Value::Int(15))])
    };
    within(arena, behavior, "scaleUp", |rules| {
        fill(arena, rules, "selectPolicy", "Max");
        fill(arena, rules, "policies", list(arena, [policy("Pods", 4), policy("Percent", 100)]));
        fill(arena, rules, "stabilizationWindowSeconds", Value::Int(0));
    });
    // The window for scaling down is a flag of the controller, so it has no default here.
    within(arena, behavior, "scaleDown", |rules| {
        fill(arena, rules, "selectPolicy", "Max");
        fill(arena, rules, "policies", list(arena, [policy("Percent", 100)]));
    });
}
