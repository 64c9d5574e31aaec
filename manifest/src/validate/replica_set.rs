//! A ReplicaSet.

use serde_json::Value;

use super::{Field, workload};

pub(super) fn check(replica_set: &Field<'_>, old: Option<&Value>) {
    workload::replicated(&replica_set.get("spec"), old);
}
