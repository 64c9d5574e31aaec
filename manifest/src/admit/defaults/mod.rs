//! The defaults of built-in kinds, and what the API server's storage layer sets in them. One file for each kind.

mod cron_job;
mod daemon_set;
mod deployment;
mod job;
mod namespace;
mod others;
mod pod;
mod pod_resources;
mod pod_spec;
mod replica_set;
mod replication_controller;
mod secret;
mod stateful_set;
mod volume;

use serde_json::Value;

pub(super) use self::job::labels as job_labels;
pub(super) use self::others::copy_status_annotations;
use crate::schema::{Kind, Origin};

/// The defaults that belong to a type wherever it stands, as a probe's do. The decoder calls this for each struct.
///
/// A PodTemplate has no others, and a ConfigMap has none at all.
pub(super) fn of_type(name: &str, value: &mut Value) {
    if let Some(name) = name.strip_prefix("core.v1.") {
        pod_spec::apply(name, value);
        volume::apply(name, value);
    } else if name == "batch.v1.PodFailurePolicyOnPodConditionsPattern" {
        job::fill_condition_pattern(value);
    }
}

/// What depends on whether the manifest gives a name.
pub(super) fn before_naming(kind: &Kind, object: &mut Value) {
    if kind.group == "batch" && kind.kind == "Job" {
        job::before_naming(object);
    }
}

/// The defaults of a whole object, which is decoded and has its metadata. `gates_off` drops its gated fields.
pub(super) fn of_kind(kind: &Kind, object: &mut Value, old: Option<&Value>, gates_off: bool) {
    match (kind.group.as_str(), kind.kind.as_str()) {
        _ if kind.origin != Origin::BuiltIn => {}
        ("", "Namespace") => namespace::apply(object, old),
        ("", "Pod") => pod::apply(object),
        ("", "ReplicationController") => replication_controller::apply(object),
        ("", "Secret") => secret::apply(object),
        ("apps", "DaemonSet") => daemon_set::apply(object, old),
        ("apps", "Deployment") => deployment::apply(object),
        ("apps", "ReplicaSet") => replica_set::apply(object),
        ("apps", "StatefulSet") => stateful_set::apply(object),
        ("batch", "CronJob") => cron_job::apply(object),
        ("batch", "Job") => job::apply(object, old),
        (group, name) => others::apply(group, &kind.version, name, object, old, gates_off),
    }
}

/// What depends on the plugins' changes.
pub(super) fn after_plugins(kind: &Kind, object: &mut Value, old: Option<&Value>) {
    if kind.group.is_empty() && kind.kind == "Pod" && old.is_none() {
        pod::prepare(object);
    }
}
