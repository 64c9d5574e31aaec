//! The scheme's defaults, which the API server fills in when it decodes an object and again after each mutation. One file
//! for each kind.
//!
//! An object that lacks none of them stays the very same value.

mod admission_registration;
mod api_service;
mod cron_job;
mod csi_driver;
pub(super) mod custom_resource_definition;
mod daemon_set;
mod deployment;
mod endpoint_slice;
mod endpoints;
mod flow_schema;
pub(super) mod horizontal_pod_autoscaler;
mod ingress_class;
mod job;
mod limit_range;
pub(super) mod namespace;
mod network_policy;
mod node;
mod persistent_volume;
pub(super) mod persistent_volume_claim;
mod pod;
pub(super) mod pod_resources;
mod pod_spec;
mod priority_class;
mod priority_level_configuration;
mod replica_set;
mod replication_controller;
mod resource_claim;
mod role_binding;
mod secret;
pub(super) mod service;
mod stateful_set;
mod storage_class;
#[cfg(test)]
mod tests;
mod volume;

use bumpalo::Bump;

use crate::values::Value;

/// Fills in the defaults of one type.
pub type Defaulter = for<'a> fn(&'a Bump, &mut Value<'a>);

/// The defaults that belong to a type, such as `core.v1.Probe`, wherever it stands. The decoder applies them to each struct.
///
/// A PodTemplate has no others, and a ConfigMap has none at all.
pub fn of_type(go_type: &str) -> Option<Defaulter> {
    match go_type.strip_prefix("core.v1.") {
        Some(name) => pod_spec::of_type(name).or_else(|| volume::of_type(name)),
        None if go_type == "batch.v1.PodFailurePolicyOnPodConditionsPattern" => Some(job::condition_pattern),
        None => None,
    }
}

/// The defaults of a whole object of a built-in kind, whose structs have their own already.
pub fn of_kind<'a>(arena: &'a Bump, group: &str, version: &str, kind: &str, object: &mut Value<'a>) {
    match (group, kind) {
        ("", "Endpoints") => endpoints::apply(arena, object),
        ("", "LimitRange") => limit_range::apply(arena, object),
        ("", "Namespace") => namespace::apply(arena, object),
        ("", "Node") => node::apply(arena, object),
        ("", "PersistentVolume") => persistent_volume::apply(arena, object),
        ("", "PersistentVolumeClaim") => persistent_volume_claim::apply(arena, object),
        ("", "Pod") => pod::apply(arena, object),
        ("", "ReplicationController") => replication_controller::apply(arena, object),
        ("", "Secret") => secret::apply(arena, object),
        ("", "Service") => service::apply(arena, object),
        ("admissionregistration.k8s.io", _) => admission_registration::apply(arena, object, kind),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => custom_resource_definition::apply(arena, object),
        ("apiregistration.k8s.io", "APIService") => api_service::apply(arena, object),
        ("apps", "DaemonSet") => daemon_set::apply(arena, object),
        ("apps", "Deployment") => deployment::apply(arena, object),
        ("apps", "ReplicaSet") => replica_set::apply(arena, object),
        ("apps", "StatefulSet") => stateful_set::apply(arena, object),
        ("autoscaling", "HorizontalPodAutoscaler") => horizontal_pod_autoscaler::apply(arena, object, version),
        ("batch", "CronJob") => cron_job::apply(arena, object),
        ("batch", "Job") => job::apply(arena, object),
        ("discovery.k8s.io", "EndpointSlice") => endpoint_slice::apply(arena, object),
        ("flowcontrol.apiserver.k8s.io", "FlowSchema") => flow_schema::apply(arena, object),
        ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => {
            priority_level_configuration::apply(arena, object)
        }
        ("networking.k8s.io", "IngressClass") => ingress_class::apply(arena, object),
        ("networking.k8s.io", "NetworkPolicy") => network_policy::apply(arena, object),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => role_binding::apply(arena, object),
        ("resource.k8s.io", "ResourceClaim") => resource_claim::apply(arena, object, version, "spec"),
        ("resource.k8s.io", "ResourceClaimTemplate") => resource_claim::apply(arena, object, version, "spec.spec"),
        ("scheduling.k8s.io", "PriorityClass") => priority_class::apply(arena, object),
        ("storage.k8s.io", "CSIDriver") => csi_driver::apply(arena, object),
        ("storage.k8s.io", "StorageClass") => storage_class::apply(arena, object),
        _ => {}
    }
}
