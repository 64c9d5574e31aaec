//! A Deployment's defaults.

use serde_json::Value;

use crate::admit::edit::{fill, within};

pub(super) fn apply(deployment: &mut Value) {
    within(deployment, "spec", |spec| {
        fill(spec, "replicas", 1);
        fill(spec, "revisionHistoryLimit", 10);
        fill(spec, "progressDeadlineSeconds", 600);
        within(spec, "strategy", |strategy| {
            fill(strategy, "type", "RollingUpdate");
            if strategy["type"] == "RollingUpdate" {
                within(strategy, "rollingUpdate", |rolling| {
                    fill(rolling, "maxUnavailable", "25%");
                    fill(rolling, "maxSurge", "25%");
                });
            }
        });
    });
}
