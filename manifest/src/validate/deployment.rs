//! A Deployment.

use serde_json::Value;

use super::Field;
use super::workload::{self, is_zero};

pub(super) fn check(deployment: &Field<'_>, old: Option<&Value>) {
    let spec = deployment.get("spec");
    workload::replicated(&spec, old);
    workload::counts(&spec, &["revisionHistoryLimit", "progressDeadlineSeconds"]);
    strategy(&spec.get("strategy"));
    let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds").number());
    if deadline.number() <= ready {
        deadline.invalid(format_args!("must be more than minReadySeconds, which is {ready}; its default is 600"));
    }
}

fn strategy(strategy: &Field<'_>) {
    let rolling = strategy.get("rollingUpdate");
    match strategy.get("type").text() {
        "Recreate" => rolling.forbid("remove it, or use the type RollingUpdate"),
        "RollingUpdate" => {
            let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
            unavailable.count_or_percent();
            unavailable.at_most_100_percent();
            surge.count_or_percent();
            if is_zero(&unavailable) && is_zero(&surge) {
                unavailable.invalid("may not be 0 when maxSurge is 0, or no pod could be replaced");
            }
        }
        _ => strategy.with(&strategy.value["type"]).unsupported(&["Recreate", "RollingUpdate"]),
    }
}
