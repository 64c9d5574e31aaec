//! The defaults of built-in kinds, and what the API server's storage layer sets in them. One file for each kind.

mod admission_registration;
mod api_service;
mod cron_job;
mod csi_driver;
mod custom_resource_definition;
mod daemon_set;
mod deployment;
mod endpoint_slice;
mod endpoints;
mod flow_schema;
mod horizontal_pod_autoscaler;
mod ingress_class;
mod job;
mod limit_range;
mod namespace;
mod network_policy;
mod node;
mod persistent_volume;
mod persistent_volume_claim;
mod pod;
mod pod_resources;
mod pod_spec;
mod priority_class;
mod priority_level_configuration;
mod replica_set;
mod replication_controller;
mod resource_claim;
mod role_binding;
mod secret;
mod service;
mod service_account;
mod stateful_set;
mod storage_class;
mod volume;

use serde_json::Value;

pub(super) use self::horizontal_pod_autoscaler::{copy_status_annotations, drop_carried_tolerances};
pub(super) use self::job::labels as job_labels;
pub(crate) use self::service::{STAND_IN_CLUSTER_IP, STAND_IN_NODE_PORT};
use super::generation;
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

/// The defaults of a whole object, which is decoded and has its metadata. `old` is the object that an update replaces.
pub(super) fn of_kind(kind: &Kind, object: &mut Value, old: Option<&Value>) {
    match (kind.group.as_str(), kind.kind.as_str()) {
        _ if kind.origin != Origin::BuiltIn => return,
        ("", "Endpoints") => endpoints::apply(object),
        ("", "LimitRange") => limit_range::apply(object),
        ("", "Namespace") => namespace::apply(object, old),
        ("", "Node") => node::apply(object, old),
        ("", "PersistentVolume") => persistent_volume::apply(object, old),
        ("", "PersistentVolumeClaim") => persistent_volume_claim::apply(object, old),
        ("", "Pod") => pod::apply(object),
        ("", "ReplicationController") => replication_controller::apply(object),
        ("", "Secret") => secret::apply(object),
        ("", "Service") => service::apply(object, old),
        ("", "ServiceAccount") => service_account::apply(object),
        ("admissionregistration.k8s.io", name) => admission_registration::apply(name, object),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => custom_resource_definition::apply(object),
        ("apiregistration.k8s.io", "APIService") => api_service::apply(object, old),
        ("apps", "DaemonSet") => daemon_set::apply(object, old),
        ("apps", "Deployment") => deployment::apply(object),
        ("apps", "ReplicaSet") => replica_set::apply(object),
        ("apps", "StatefulSet") => stateful_set::apply(object),
        ("autoscaling", "HorizontalPodAutoscaler") => horizontal_pod_autoscaler::apply(&kind.version, object),
        ("batch", "CronJob") => cron_job::apply(object),
        ("batch", "Job") => job::apply(object, old),
        ("discovery.k8s.io", "EndpointSlice") => endpoint_slice::apply(object, old),
        ("flowcontrol.apiserver.k8s.io", "FlowSchema") => flow_schema::apply(object),
        ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => priority_level_configuration::apply(object),
        ("networking.k8s.io", "IngressClass") => ingress_class::apply(object),
        ("networking.k8s.io", "NetworkPolicy") => network_policy::apply(object),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => role_binding::apply(object),
        ("resource.k8s.io", "ResourceClaim") => resource_claim::apply(&kind.version, object, "spec"),
        ("resource.k8s.io", "ResourceClaimTemplate") => resource_claim::apply(&kind.version, object, "spec.spec"),
        ("scheduling.k8s.io", "PriorityClass") => priority_class::apply(object),
        ("storage.k8s.io", "CSIDriver") => csi_driver::apply(object),
        ("storage.k8s.io", "StorageClass") => storage_class::apply(object),
        _ => {}
    }
    generation::count_watched(&kind.group, &kind.kind, object, old);
}

/// What depends on the plugins' changes.
pub(super) fn after_plugins(kind: &Kind, object: &mut Value, old: Option<&Value>) {
    if kind.group.is_empty() && kind.kind == "Pod" && old.is_none() {
        pod::prepare(object);
    }
}
