//! A ReplicaSet's defaults.

use serde_json::Value;

use crate::admit::edit::{fill, within};

pub(super) fn apply(replica_set: &mut Value) {
    within(replica_set, "spec", |spec| fill(spec, "replicas", 1));
}
