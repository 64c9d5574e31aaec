//! What the API server does to the built-in kinds that hold no pod: their defaults, then their registry's preparation.

mod autoscaling;
mod edit;
mod extension;
mod flow_control;
mod gated;
mod generation;
mod network;
mod node;
mod quota;
mod rbac;
mod resource;
mod service;
mod storage;
mod webhook;

use serde_json::Value;

pub(crate) use self::autoscaling::copy_status_annotations;

/// Completes a decoded object. `old` is the stored object that an update replaces. Other kinds stay as they are.
pub(crate) fn apply(group: &str, version: &str, kind: &str, object: &mut Value, old: Option<&Value>, gates_off: bool) {
    if gates_off {
        gated::drop_fields(group, kind, object, old);
    }
    match (group, kind) {
        ("", "Endpoints") => network::endpoints(object),
        ("", "LimitRange") => quota::limit_range(object),
        ("", "Node") => node::node(object, old),
        ("", "PersistentVolume") => storage::volume(object, old),
        ("", "PersistentVolumeClaim") => storage::claim(object, old),
        ("", "Service") => service::service(object, old),
        ("", "ServiceAccount") => rbac::service_account(object),
        ("admissionregistration.k8s.io", _) => webhook::registration(kind, object),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => extension::definition(object),
        ("apiregistration.k8s.io", "APIService") => extension::api_service(object, old),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaling::autoscaler(version, object),
        ("discovery.k8s.io", "EndpointSlice") => network::endpoint_slice(object, old),
        ("flowcontrol.apiserver.k8s.io", "FlowSchema") => flow_control::flow_schema(object),
        ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => flow_control::priority_level(object),
        ("networking.k8s.io", "IngressClass") => network::ingress_class(object),
        ("networking.k8s.io", "NetworkPolicy") => network::policy(object),
        ("rbac.authorization.k8s.io", "RoleBinding" | "ClusterRoleBinding") => rbac::binding(object),
        ("resource.k8s.io", "ResourceClaim") => resource::claim(version, object, "spec"),
        ("resource.k8s.io", "ResourceClaimTemplate") => resource::claim(version, object, "spec.spec"),
        ("scheduling.k8s.io", "PriorityClass") => quota::priority_class(object),
        ("storage.k8s.io", "CSIDriver") => storage::driver(object),
        ("storage.k8s.io", "StorageClass") => storage::class(object),
        _ => {}
    }
    generation::count(group, kind, object, old);
}
