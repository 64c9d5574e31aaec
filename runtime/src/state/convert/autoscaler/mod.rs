//! Converts a HorizontalPodAutoscaler between `autoscaling/v1` and `autoscaling/v2`. v1 has a field for one CPU target,
//! and carries the rest in annotations.

mod carried;

use std::fmt::Write;

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use self::carried::Type;
use crate::decoding::decode_json;
use crate::values::{Json, Map, Value, with};

/// An annotation's key, and the type of its JSON.
struct Annotation(&'static str, Type);

const METRICS: Annotation = Annotation("autoscaling.alpha.kubernetes.io/metrics", carried::METRICS);
const BEHAVIOR: Annotation = Annotation("autoscaling.alpha.kubernetes.io/behavior", carried::BEHAVIOR);
const CURRENT_METRICS: Annotation =
    Annotation("autoscaling.alpha.kubernetes.io/current-metrics", carried::CURRENT_METRICS);
const CONDITIONS: Annotation = Annotation("autoscaling.alpha.kubernetes.io/conditions", carried::CONDITIONS);

const CPU_TARGET: &str = "targetCPUUtilizationPercentage";
const CURRENT_CPU: &str = "currentCPUUtilizationPercentage";
const DEFAULT_CPU_TARGET: Value<'static> = Value::Int(80);

const DEFAULT_BEHAVIOR: &str = r#"{
    "scaleUp": {"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [
        {"type": "Pods", "value": 4, "periodSeconds": 15}, {"type": "Percent", "value": 100, "periodSeconds": 15}]},
    "scaleDown": {"selectPolicy": "Max", "policies": [{"type": "Percent", "value": 100, "periodSeconds": 15}]}
}"#;

/// A field's new value, or `None` to remove it.
type Edit<'a> = (&'a str, Option<Value<'a>>);

pub(super) fn to_v1<'a>(arena: &'a Bump, object: &Value<'a>) -> Value<'a> {
    let (spec, status) = (object.at("spec"), object.at("status"));
    let (metrics, current) = (spec.at("metrics").items(), status.at("currentMetrics"));
    // Only the first CPU target survives, and the last CPU reading.
    let target = metrics.iter().find_map(|metric| cpu_utilization(metric, "target"));
    let reading = current.items().iter().rev().find_map(|metric| cpu_utilization(metric, "current"));
    let others = metrics.iter().copied().filter(|metric| cpu_utilization(metric, "target").is_none());
    let annotations = [
        METRICS.written(arena, &Value::List(Vec::from_iter_in(others, arena).into_bump_slice())),
        BEHAVIOR.written(arena, spec.at("behavior")),
        CURRENT_METRICS.written(arena, current),
        CONDITIONS.written(arena, status.at("conditions")),
    ];
    let count = |key| (key, unless_null(status.at(key)).or(Some(Value::Int(0))));
    let status_edits = [
        count("currentReplicas"),
        count("desiredReplicas"),
        (CURRENT_CPU, reading),
        ("currentMetrics", None),
        ("conditions", None),
    ];
    let spec_edits = [(CPU_TARGET, target), ("metrics", None), ("behavior", None)];
    assembled(arena, object, &annotations, &spec_edits, &status_edits)
}

pub(super) fn to_v2<'a>(arena: &'a Bump, object: &Value<'a>) -> Value<'a> {
    let (spec, status) = (object.at("spec"), object.at("status"));
    let listed = |annotation: Annotation| annotation.read(arena, object).map(|list| list.items());
    let mut metrics = Vec::from_iter_in(listed(METRICS).unwrap_or_default().iter().copied(), arena);
    let target = unless_null(spec.at(CPU_TARGET)).or(metrics.is_empty().then_some(DEFAULT_CPU_TARGET));
    metrics.extend(target.map(|percent| cpu_metric(arena, "target", percent)));
    metrics.iter_mut().for_each(|metric| *metric = with_target_type(arena, metric));
    let spec_edits = [
        (CPU_TARGET, None),
        ("metrics", Some(Value::List(metrics.into_bump_slice()))),
        ("behavior", BEHAVIOR.read(arena, object).filter(|behavior| behavior.size() > Some(0))),
    ];

    let reading = unless_null(status.at(CURRENT_CPU)).map(|percent| cpu_metric(arena, "current", percent));
    let current = CURRENT_METRICS.read(arena, object).or(reading.map(|only| Value::List(arena.alloc([only]))));
    let conditions = listed(CONDITIONS).filter(|conditions| !conditions.is_empty()).map(|conditions| {
        let timed =
            |condition| edited(arena, condition, &[("lastTransitionTime", Some(*condition.at("lastTransitionTime")))]);
        Value::List(arena.alloc_slice_fill_iter(conditions.iter().map(timed)))
    });
    let status_edits = [
        (CURRENT_CPU, None),
        ("currentReplicas", unless_null(status.at("currentReplicas")).filter(|count| !matches!(count, Value::Int(0)))),
        ("currentMetrics", current.or(Some(Value::Null))),
        ("conditions", conditions),
    ];
    let annotations = [METRICS.0, BEHAVIOR.0, CURRENT_METRICS.0, CONDITIONS.0].map(|key| (key, None));
    assembled(arena, object, &annotations, &spec_edits, &status_edits)
}

/// An autoscaler of v1 after its way through v2. `None` if it has several CPU targets: v1 would keep only the first, and
/// policies for v2 must see them all.
pub(crate) fn rewritten<'a>(arena: &'a Bump, object: &Value<'a>) -> Option<Value<'a>> {
    let internal = to_v2(arena, object);
    let metrics = internal.at("spec").at("metrics").items();
    let mut targets = metrics.iter().filter_map(|metric| cpu_utilization(metric, "target"));
    targets.nth(1).is_none().then(|| to_v1(arena, &internal))
}

/// An autoscaler of v2 whose `behavior`, if it has one, is complete.
pub(super) fn with_default_behavior<'a>(arena: &'a Bump, object: &Value<'a>) -> Value<'a> {
    let (spec, given) = (object.at("spec"), object.at("spec").at("behavior"));
    let Some(defaults) = unless_null(given).and_then(|_| decode_json(DEFAULT_BEHAVIOR.as_bytes(), arena).ok()) else {
        return *object;
    };
    let rules = ["scaleUp", "scaleDown"].map(|direction| {
        let entries = [defaults.at(direction), given.at(direction)].into_iter().flat_map(Value::entries).copied();
        (direction, Value::Map(Map::build(arena, &Vec::from_iter_in(entries, arena))))
    });
    with(arena, object, &[("spec", with(arena, spec, &[("behavior", with(arena, given, &rules))]))])
}

impl Annotation {
    /// What it holds, in the form of v2.
    fn read<'a>(&self, arena: &'a Bump, object: &Value<'a>) -> Option<Value<'a>> {
        let text = object.at("metadata").at("annotations").at(self.0).as_str()?;
        self.1.to_v2(arena, &decode_json(text.as_bytes(), arena).ok()?)
    }

    fn written<'a>(&self, arena: &'a Bump, value: &Value<'a>) -> Edit<'a> {
        if matches!(value, Value::Null | Value::List([])) {
            return (self.0, None);
        }
        let mut text = String::new_in(arena);
        let written = write!(text, "{}", Json(&self.1.to_v1(arena, value)));
        (self.0, written.ok().map(|()| text.into_bump_str().into()))
    }
}

/// `side` is `target` or `current`.
fn cpu_utilization<'a>(metric: &Value<'a>, side: &str) -> Option<Value<'a>> {
    let resource = metric.at("resource");
    unless_null(resource.at(side).at("averageUtilization"))
        .filter(|_| metric.str_at("type") == "Resource" && resource.str_at("name") == "cpu")
}

fn cpu_metric<'a>(arena: &'a Bump, side: &'a str, percent: Value<'a>) -> Value<'a> {
    let amount = with(arena, &Value::Null, &[("averageUtilization", percent)]);
    let resource = with(arena, &Value::Null, &[("name", "cpu".into()), (side, amount)]);
    with(arena, &Value::Null, &[("type", "Resource".into()), ("resource", resource)])
}

/// v1 has no `type` in a target. It follows from the values that are given.
fn with_target_type<'a>(arena: &'a Bump, metric: &Value<'a>) -> Value<'a> {
    let sources = ["object", "pods", "resource", "containerResource", "external"].map(|name| {
        let (source, target) = (metric.at(name), metric.at(name).at("target"));
        let has = |key| !target.at(key).is_null();
        let of = match name {
            _ if source.is_null() => return (name, Value::Null),
            _ if has("averageUtilization") => "Utilization",
            "object" if !has("averageValue") => "Value",
            "external" if has("value") => "Value",
            _ => "AverageValue",
        };
        (name, with(arena, source, &[("target", with(arena, target, &[("type", of.into())]))]))
    });
    with(arena, metric, &sources)
}

fn assembled<'a>(
    arena: &'a Bump,
    object: &Value<'a>,
    annotations: &[Edit<'a>],
    spec: &[Edit<'a>],
    status: &[Edit<'a>],
) -> Value<'a> {
    let annotations = edited(arena, object.at("metadata").at("annotations"), annotations);
    let metadata = [("annotations", Some(annotations).filter(|all| all.size() != Some(0)))];
    let parts = [("metadata", &metadata[..]), ("spec", spec), ("status", status)];
    edited(arena, object, &parts.map(|(key, edits)| (key, Some(edited(arena, object.at(key), edits)))))
}

fn edited<'a>(arena: &'a Bump, object: &Value<'a>, edits: &[Edit<'a>]) -> Value<'a> {
    let kept = object.entries().iter().filter(|(key, _)| edits.iter().all(|edit| key.as_str() != Some(edit.0)));
    let set = edits.iter().filter_map(|(key, value)| Some(((*key).into(), (*value)?)));
    Value::Map(Map::build(arena, &Vec::from_iter_in(kept.copied().chain(set), arena)))
}

fn unless_null<'a>(value: &Value<'a>) -> Option<Value<'a>> {
    (!value.is_null()).then_some(*value)
}
