//! A DaemonSet's defaults.

use bumpalo::Bump;

use crate::scheme::edit::{fill, within};
use crate::values::Value;

pub(super) fn apply<'a>(arena: &'a Bump, daemon_set: &mut Value<'a>) {
    within(arena, daemon_set, "spec", |spec| {
        fill(arena, spec, "revisionHistoryLimit", Value::Int(10));
        within(arena, spec, "updateStrategy", |strategy| {
            fill(arena, strategy, "type", "RollingUpdate");
            if strategy.str_at("type") == "RollingUpdate" {
                within(arena, strategy, "rollingUpdate", |rolling| {
                    fill(arena, rolling, "maxUnavailable", Value::Int(1));
                    fill(arena, rolling, "maxSurge", Value::Int(0));
                });
            }
        });
    });
}
