//! A StatefulSet, most of whose spec is immutable.

use serde_json::Value;

use super::forms::DNS_LABEL;
use super::generated::{Comparison, is_exported};
use super::{Field, persistent_volume_claim, pod_spec, workload};

const MUTABLE: [&str; 7] = [
    "replicas",
    "ordinals",
    "template",
    "updateStrategy",
    "revisionHistoryLimit",
    "persistentVolumeClaimRetentionPolicy",
    "minReadySeconds",
];

pub(super) fn check(stateful_set: &Field<'_>, old: Option<&Value>) {
    let spec = stateful_set.get("spec");
    if !matches!(spec.text_of("podManagementPolicy"), "OrderedReady" | "Parallel") {
        spec.get("podManagementPolicy").invalid("use OrderedReady or Parallel");
    }
    strategy(&spec.get("updateStrategy"));
    for path in ["persistentVolumeClaimRetentionPolicy.whenDeleted", "persistentVolumeClaimRetentionPolicy.whenScaled"]
    {
        spec.get(path).one_of(&["Retain", "Delete"]);
    }
    workload::counts(&spec, &["replicas", "minReadySeconds", "ordinals.start"]);
    workload::runs_forever(&spec);
    // Before Kubernetes 1.34, a fault in a template showed only when a pod or claim was made from it.
    let checks_specs = spec.since(34);
    if workload::required_selector(&spec) {
        pod_spec::template_metadata(&spec.get("template"));
        if checks_specs {
            pod_spec::of_stateful_set(&spec.get("template.spec"), spec.get("volumeClaimTemplates").list());
        }
    }
    if let Some(old) = old {
        return update(&spec, old);
    }
    if !spec.get("serviceName").is_empty() {
        spec.get("serviceName").form(DNS_LABEL);
    }
    if checks_specs {
        spec.each("volumeClaimTemplates", |claim| persistent_volume_claim::spec(&claim.get("spec")));
    }
}

fn strategy(strategy: &Field<'_>) {
    let rolling = strategy.get("rollingUpdate");
    match strategy.text_of("type") {
        "OnDelete" if rolling.is_set() => rolling.invalid("remove it, or use the type RollingUpdate"),
        "OnDelete" => {}
        // A later version has it behind a feature gate.
        "Recreate" if strategy.since(35) => {}
        "RollingUpdate" => {
            rolling.get("partition").at_least(0);
            rolling.get("maxUnavailable").count_or_percent();
            rolling.get("maxUnavailable").at_most_100_percent();
        }
        other => strategy.invalid_text(other, "use the type RollingUpdate or OnDelete"),
    }
}

fn update(spec: &Field<'_>, old: &Value) {
    let comparison = Comparison { has_any_additions: is_exported(old), mutable: &|name| MUTABLE.contains(&name) };
    if let Some(name) = comparison.changed_field(spec.value, &old["spec"]) {
        spec.forbidden(format_args!(
            "`{name}` has changed, but an update may change only {}: delete the StatefulSet with --cascade=orphan, and \
            create it again",
            MUTABLE.join(", ")
        ));
    }
}
