//! What the storage layer sets in, or drops from, an object of a built-in kind. One file for each kind.

mod api_service;
pub(super) mod certificate_signing_request;
mod daemon_set;
mod endpoint_slice;
pub(super) mod job;
mod namespace;
mod node;
mod persistent_volume;
mod persistent_volume_claim;
mod pod;
mod service;
mod service_account;

use bumpalo::Bump;

use super::Kind;
use crate::scheme::defaults::custom_resource_definition::record_storage_version;
use crate::values::Value;

/// The object has its metadata, and its status has been reset. `old` is the object that an update replaces.
pub(super) fn prepare<'a>(
    arena: &'a Bump,
    object: &mut Value<'a>,
    kind: Kind<'_>,
    shares_labels: bool,
    old: Option<&Value<'a>>,
) {
    match (kind.group, kind.name, old) {
        ("", "Namespace", _) => namespace::prepare(arena, object, old),
        ("", "Node", _) => node::prepare(arena, object, old),
        ("", "PersistentVolume", None) => persistent_volume::create(arena, object),
        ("", "PersistentVolumeClaim", _) => persistent_volume_claim::prepare(arena, object, old),
        ("", "Pod", None) => pod::create(arena, object),
        ("", "Service", _) => service::prepare(arena, object, old),
        ("", "ServiceAccount", _) => service_account::prepare(arena, object),
        ("apiextensions.k8s.io", "CustomResourceDefinition", _) => record_storage_version(arena, object),
        ("apiregistration.k8s.io", "APIService", None) => api_service::create(arena, object),
        ("apps", "DaemonSet", _) => daemon_set::prepare(arena, object, old),
        ("batch", "Job", None) => job::create(arena, object, shares_labels),
        ("discovery.k8s.io", "EndpointSlice", _) => endpoint_slice::prepare(arena, object, old),
        _ => {}
    }
}
