//! A Deployment's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{fill, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, deployment: &mut Value<'a>) {
    within(arena, deployment, "spec", |spec| {
        fill(arena, spec, "replicas", Value::Int(1));
        fill(arena, spec, "revisionHistoryLimit", Value::Int(10));
        fill(arena, spec, "progressDeadlineSeconds", Value::Int(600));
        within(arena, spec, "strategy", |strategy| {
            fill(arena, strategy, "type", "RollingUpdate");
            if strategy.str_at("type") == "RollingUpdate" {
                within(arena, strategy, "rollingUpdate", |rolling| {
                    fill(arena, rolling, "maxUnavailable", "25%");
                    fill(arena, rolling, "maxSurge", "25%");
                });
            }
        });
    });
}
