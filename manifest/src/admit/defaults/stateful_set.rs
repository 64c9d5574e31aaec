//! A StatefulSet's defaults.

use serde_json::{Map, Value};

use crate::admit::edit::{fill, items_mut, set, within};

pub(super) fn apply(stateful_set: &mut Value) {
    within(stateful_set, "spec", |spec| {
        fill(spec, "replicas", 1);
        fill(spec, "revisionHistoryLimit", 10);
        fill(spec, "podManagementPolicy", "OrderedReady");
        within(spec, "updateStrategy", fill_strategy);
        within(spec, "persistentVolumeClaimRetentionPolicy", |policy| {
            fill(policy, "whenDeleted", "Retain");
            fill(policy, "whenScaled", "Retain");
        });
        for claim in items_mut(spec, "volumeClaimTemplates") {
            set(claim, "apiVersion", "v1");
            set(claim, "kind", "PersistentVolumeClaim");
            within(claim, "status", |status| fill(status, "phase", "Pending"));
        }
    });
}

/// A strategy that names `RollingUpdate` but gives no settings is left without any.
fn fill_strategy(strategy: &mut Value) {
    if strategy["type"].is_null() {
        set(strategy, "type", "RollingUpdate");
        fill(strategy, "rollingUpdate", Map::new());
    }
    if strategy["type"] == "RollingUpdate"
        && let Some(rolling) = strategy.get_mut("rollingUpdate")
    {
        fill(rolling, "partition", 0);
    }
}
