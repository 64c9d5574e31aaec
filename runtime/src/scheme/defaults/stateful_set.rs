//! A StatefulSet's defaults.

use bumpalo::Bump;

use super::persistent_volume_claim;
use crate::scheme::edit::{each, fill, set, within};
use crate::values::{EMPTY_MAP, Value};

pub(super) fn apply<'a>(arena: &'a Bump, stateful_set: &mut Value<'a>) {
    within(arena, stateful_set, "spec", |spec| {
        fill(arena, spec, "replicas", Value::Int(1));
        fill(arena, spec, "revisionHistoryLimit", Value::Int(10));
        fill(arena, spec, "podManagementPolicy", "OrderedReady");
        within(arena, spec, "updateStrategy", |strategy| fill_strategy(arena, strategy));
        within(arena, spec, "persistentVolumeClaimRetentionPolicy", |policy| {
            fill(arena, policy, "whenDeleted", "Retain");
            fill(arena, policy, "whenScaled", "Retain");
        });
        each(arena, spec, "volumeClaimTemplates", |claim| persistent_volume_claim::apply(arena, claim));
    });
}

/// A strategy that names `RollingUpdate` but gives no settings is left without any.
fn fill_strategy<'a>(arena: &'a Bump, strategy: &mut Value<'a>) {
    if strategy.at("type").is_null() {
        set(arena, strategy, "type", "RollingUpdate");
        fill(arena, strategy, "rollingUpdate", EMPTY_MAP);
    }
    if strategy.str_at("type") == "RollingUpdate" {
        each(arena, strategy, "rollingUpdate", |rolling| fill(arena, rolling, "partition", Value::Int(0)));
    }
}
