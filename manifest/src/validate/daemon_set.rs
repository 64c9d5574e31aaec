//! A DaemonSet.

use serde_json::Value;

use super::workload::{self, is_zero};
use super::{Field, pod_spec};

pub(super) fn check(daemon_set: &Field<'_>, old: Option<&Value>) {
    let spec = daemon_set.get("spec");
    workload::selects_template(&spec);
    workload::selects_something(&spec.get("selector"));
    workload::immutable_selector(&spec, old);
    pod_spec::template(&spec.get("template"));
    workload::runs_forever(&spec);
    workload::counts(&spec, &["minReadySeconds", "revisionHistoryLimit"]);
    let strategy = spec.get("updateStrategy");
    match strategy.text_of("type") {
        "OnDelete" => {}
        "RollingUpdate" => rolling_update(&strategy.get("rollingUpdate")),
        _ => strategy.with(&strategy.value["type"]).unsupported(&["RollingUpdate", "OnDelete"]),
    }
}

fn rolling_update(rolling: &Field<'_>) {
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    for bound in [unavailable, surge] {
        bound.count_or_percent();
        bound.at_most_100_percent();
    }
    match (is_zero(&unavailable), is_zero(&surge)) {
        (false, false) => surge.invalid("needs maxUnavailable: 0 beside it, whose default is 1"),
        (true, true) => unavailable.required("may not be 0 when maxSurge is 0, or no pod could be replaced"),
        _ => {}
    }
}
