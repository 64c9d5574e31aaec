//! A ReplicationController. Its selector is a map of labels, and may change.

use serde_json::Value;

use super::{Field, pod_spec, workload};

pub(super) fn check(controller: &Field<'_>, _old: Option<&Value>) {
    let spec = controller.get("spec");
    workload::counts(&spec, &["replicas", "minReadySeconds"]);
    let (selector, labels) = (spec.get("selector"), spec.get("template.metadata.labels"));
    selector.require("give it, or give the template labels, which are its default");
    let Some(template) = spec.given("template") else {
        return spec.get("template").required("describe the pods to run");
    };
    if selector.entries().any(|(key, value)| labels.value[key] != *value.value) {
        workload::mismatch(&labels);
    }
    pod_spec::template(&template);
    workload::runs_forever(&spec);
}
