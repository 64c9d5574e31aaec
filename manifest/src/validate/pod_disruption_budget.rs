//! A PodDisruptionBudget.

use serde_json::Value;

use super::{Field, labels};

pub(super) fn check(budget: &Field<'_>, _: Option<&Value>) {
    let spec = budget.get("spec");
    let bounds = [spec.get("minAvailable"), spec.get("maxUnavailable")];
    if bounds.iter().all(Field::is_set) {
        spec.invalid("give either `minAvailable` or `maxUnavailable`, not both");
    }
    for bound in bounds {
        bound.count_or_percent();
        bound.at_most_100_percent();
    }
    labels::selector(&spec.get("selector"));
    spec.get("unhealthyPodEvictionPolicy").one_of(&["AlwaysAllow", "IfHealthyBudget"]);
}
