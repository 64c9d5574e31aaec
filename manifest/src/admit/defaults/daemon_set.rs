//! A DaemonSet's defaults, and the annotation that counts the changes to its template.

use serde_json::Value;

use crate::admit::edit::{fill, set, text, within};

const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

pub(super) fn apply(daemon_set: &mut Value, old: Option<&Value>) {
    within(daemon_set, "spec", |spec| {
        fill(spec, "revisionHistoryLimit", 10);
        within(spec, "updateStrategy", |strategy| {
            fill(strategy, "type", "RollingUpdate");
            if strategy["type"] == "RollingUpdate" {
                within(strategy, "rollingUpdate", |rolling| {
                    fill(rolling, "maxUnavailable", 1);
                    fill(rolling, "maxSurge", 0);
                });
            }
        });
    });
    let counted = |object: &Value| -> i64 {
        text(&object["metadata"]["annotations"][TEMPLATE_GENERATION]).parse().unwrap_or(1).max(1)
    };
    let generation: i64 = match old {
        Some(old) => counted(old).saturating_add((old["spec"]["template"] != daemon_set["spec"]["template"]).into()),
        None => counted(daemon_set),
    };
    within(daemon_set, "metadata", |metadata| {
        within(metadata, "annotations", |map| set(map, TEMPLATE_GENERATION, generation.to_string()));
    });
}
