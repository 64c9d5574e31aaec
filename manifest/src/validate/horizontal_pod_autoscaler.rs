//! A HorizontalPodAutoscaler, in both versions. The API server reports the faults of v1 at the fields of v2.

use serde_json::Value;

use super::Field;
use super::forms::{DNS_LABEL, PATH_SEGMENT};

/// In this annotation v1 carries the metrics that it has no field for. They are not checked.
const CARRIED_METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";

/// Each type of metric and its field. Of several fields, only the first in this order is checked.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

pub(super) fn check(autoscaler: &Field<'_>, _: Option<&Value>) {
    let spec = autoscaler.get("spec");
    let (least, most, metrics) = (spec.get("minReplicas"), spec.get("maxReplicas"), spec.get("metrics"));
    // A feature gate allows zero, and may be on after Kubernetes 1.34.
    least.at_least(if spec.since(35) { 0 } else { 1 });
    if most.number() < least.number().max(1) {
        most.invalid("must be 1 or more, and no less than `minReplicas`");
    }
    scale_target(&spec.get("scaleTargetRef"));

    metrics.items().for_each(|item| metric(&item));
    if autoscaler.value["metadata"]["annotations"][CARRIED_METRICS].is_null() {
        let percent = &spec.value["targetCPUUtilizationPercentage"];
        metrics.item(0).get("resource.target.averageUtilization").with(percent).at_least(1);
        if *least.value == 0 && !metrics.list().iter().any(|it| it["type"] == "Object" || it["type"] == "External") {
            metrics.forbidden("scaling to zero needs an Object or External metric: add one, or raise `minReplicas`");
        }
    }
    for direction in ["behavior.scaleUp", "behavior.scaleDown"] {
        scaling_rules(&spec.get(direction));
    }
}

fn reference(reference: &Field<'_>) {
    for (name, advice) in [("kind", "give the object's kind, such as Deployment"), ("name", "give the object's name")] {
        if reference.get(name).require(advice) {
            reference.get(name).form(PATH_SEGMENT);
        }
    }
}

fn scale_target(target: &Field<'_>) {
    reference(target);
    let api_version = target.get("apiVersion");
    let (group, version) = api_version.text().split_once('/').unwrap_or_default();
    let lacks_group = group.is_empty() && target.value["kind"] != "ReplicationController";
    if target.since(34) && (lacks_group || version.contains('/')) {
        api_version.invalid_text(api_version.text(), "give the target's API group and version, such as apps/v1");
    }
}

fn metric(metric: &Field<'_>) {
    let metric_type = metric.get("type");
    metric_type.require("give the metric's type, such as Resource");
    let expected = SOURCES.into_iter().find(|(name, _)| *name == metric_type.text()).map(|(_, field)| field);
    match expected {
        None => metric_type.unsupported(&SOURCES.map(|(name, _)| name)),
        Some(field) if metric.get(field).is_set() => {}
        Some(field) => metric.get(field).required("describe the metric here, or change its `type`"),
    }
    let given = || SOURCES.into_iter().map(|(_, field)| field).filter(|field| metric.get(field).is_set());
    if let Some(first) = given().next() {
        source(first, &metric.get(first));
    }
    if given().count() > 1 {
        for field in given().filter(|&field| Some(field) != expected) {
            metric
                .get(field)
                .forbidden("a metric has only the source that its `type` names: move this to another metric");
        }
    }
}

fn source(field: &str, source: &Field<'_>) {
    let target = source.get("target");
    let (value, average, utilization) =
        (target.get("value"), target.get("averageValue"), target.get("averageUtilization"));
    let target_type = target.get("type");
    target_type.require("give one of Utilization, Value, AverageValue");
    if !matches!(target_type.text(), "Utilization" | "Value" | "AverageValue") {
        target_type.invalid("use one of Utilization, Value, AverageValue");
    }
    for amount in [value, average].iter().filter(|amount| amount.nanos().is_some_and(|nanos| nanos <= 0)) {
        amount.invalid("must be more than 0");
    }
    utilization.at_least(1);

    if matches!(field, "resource" | "containerResource") {
        source.get("name").require("name the resource, such as cpu or memory");
        if utilization.is_set() {
            average.forbid("give either `averageUtilization` or `averageValue`, not both");
        } else if !average.is_set() {
            utilization.required("give `averageUtilization` or `averageValue`");
        }
    } else if source.get("metric.name").require("name the metric") {
        source.get("metric.name").form(PATH_SEGMENT);
    }
    match field {
        "containerResource" => source.get("container").require_form(DNS_LABEL),
        "pods" if !average.is_set() => average.required("give the value that each Pod should have on average"),
        "object" | "external" if !value.is_set() && !average.is_set() => {
            average.required("give `value` or `averageValue`")
        }
        "external" if average.is_set() => value.forbid("give either `value` or `averageValue`, not both"),
        _ => {}
    }
    if let Some(described) = source.given("describedObject") {
        reference(&described);
    }
}

fn scaling_rules(rules: &Field<'_>) {
    rules.get("stabilizationWindowSeconds").within(0..=3600);
    rules.get("selectPolicy").one_of(&["Disabled", "Max", "Min"]);
    rules.each("policies", |policy| {
        policy.get("type").one_of(&["Percent", "Pods"]);
        policy.get("value").at_least(1);
        policy.get("periodSeconds").within(1..=1800);
    });
}
