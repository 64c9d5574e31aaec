//! Finds the everyday mistakes for which the API server refuses an object of a built-in kind. One file for each kind.
//!
//! A cause has the API server's field and reason, and our own wording. Where a rule depends on the cluster, or on a feature
//! gate that may be on, the object passes: refusing a valid object is worse than missing a fault.

// The vocabulary in which rules are written.
mod addresses;
mod causes;
mod field;
mod forms;
mod labels;
mod rules;
mod seen;

// What several kinds share.
mod generated;
mod metadata;
mod pod_spec;
mod schedule;
mod workload;

mod config_map;
mod cron_job;
mod daemon_set;
mod deployment;
mod horizontal_pod_autoscaler;
mod ingress;
mod job;
mod network_policy;
mod persistent_volume_claim;
mod pod;
mod pod_disruption_budget;
mod pod_template;
mod replica_set;
mod replication_controller;
mod role;
mod role_binding;
mod secret;
mod service;
mod stateful_set;

use std::collections::HashSet;

use celadmit::validation::Cause;
use serde_json::Value;

use self::field::{Field, Validation};
use crate::admit::Admitted;

/// The rules of a kind, given the whole object and, for an update, the one that it replaces.
type Rules = fn(&Field<'_>, Option<&Value>);

fn rules_of(group: &str, kind: &str) -> Rules {
    match (group, kind) {
        ("", "ConfigMap") => config_map::check,
        ("", "PersistentVolumeClaim") => persistent_volume_claim::check,
        ("", "Pod") => pod::check,
        ("", "PodTemplate") => pod_template::check,
        ("", "ReplicationController") => replication_controller::check,
        ("", "Secret") => secret::check,
        ("", "Service") => service::check,
        ("apps", "DaemonSet") => daemon_set::check,
        ("apps", "Deployment") => deployment::check,
        ("apps", "ReplicaSet") => replica_set::check,
        ("apps", "StatefulSet") => stateful_set::check,
        ("autoscaling", "HorizontalPodAutoscaler") => horizontal_pod_autoscaler::check,
        ("batch", "CronJob") => cron_job::check,
        ("batch", "Job") => job::check,
        ("networking.k8s.io", "Ingress") => ingress::check,
        ("networking.k8s.io", "NetworkPolicy") => network_policy::check,
        ("policy", "PodDisruptionBudget") => pod_disruption_budget::check,
        ("rbac.authorization.k8s.io", "ClusterRole" | "Role") => role::check,
        ("rbac.authorization.k8s.io", "ClusterRoleBinding" | "RoleBinding") => role_binding::check,
        _ => |_, _| {},
    }
}

/// Why the API server would refuse to create this object, or to replace `old` with it. A custom resource has no causes here.
///
/// `old` is the one that the object was admitted with. A fault that it has too is not reported, since the API server lets
/// stored objects keep many of theirs.
///
/// ```
/// use celadmit_manifest::admit::{Admitter, Context};
/// use celadmit_manifest::schema::{Schemas, Version};
/// use celadmit_manifest::validate::validate;
///
/// let admitter = Admitter::new(&Schemas::new(Version::default()));
/// let namespace = serde_json::json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "Shop"}});
/// let admitted = admitter.admit_value(&namespace, &Context::default()).unwrap();
/// assert_eq!(validate(&admitted, None)[0].field, "metadata.name");
/// ```
pub fn validate(admitted: &Admitted, old: Option<&Value>) -> Vec<Cause> {
    let Some(version) = admitted.built_into else { return Vec::new() };
    let (group, kind) = (admitted.group.as_str(), admitted.kind.as_str());
    let causes_of = |object, old: Option<&Value>| {
        Validation::run(object, version, |object| {
            metadata::check(group, kind, object, old.is_some());
            rules_of(group, kind)(object, old);
        })
    };
    let mut causes = causes_of(&admitted.object, old);
    if causes.is_empty() {
        return causes;
    }
    let identity = |cause: &Cause| (cause.field.clone(), cause.message.clone());
    let mut known: HashSet<_> = old.iter().flat_map(|old| causes_of(old, None)).map(|it| identity(&it)).collect();
    causes.retain(|cause| known.insert(identity(cause)));
    causes
}
