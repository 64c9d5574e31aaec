//! The two things that a client cannot write: `status` and `metadata.generation`.

use serde_json::{Value, json};

use super::edit::{each, set};

/// A new object gets its kind's zero status, and an updated one keeps the stored status.
pub(super) fn reset_status(group: &str, version: &str, kind: &str, object: &mut Value, old: Option<&Value>) {
    let zero: Value = match (group, kind) {
        // A kubelet registers its Node with the status filled in.
        ("", "Node") if old.is_none() => return,
        ("", "Service") | ("networking.k8s.io", "Ingress") => json!({"loadBalancer": {}}),
        ("", "Node" | "PersistentVolume" | "PersistentVolumeClaim" | "ResourceQuota")
        | ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy")
        | ("apiregistration.k8s.io", "APIService")
        | ("certificates.k8s.io", "CertificateSigningRequest")
        | ("flowcontrol.apiserver.k8s.io", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking.k8s.io", "ServiceCIDR")
        | ("resource.k8s.io", "ResourceClaim") => json!({}),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            json!({"conditions": null, "acceptedNames": {"plural": "", "kind": ""}, "storedVersions": null})
        }
        ("autoscaling", "HorizontalPodAutoscaler") if version == "v1" => {
            json!({"currentReplicas": 0, "desiredReplicas": 0})
        }
        ("autoscaling", "HorizontalPodAutoscaler") => json!({"desiredReplicas": 0, "currentMetrics": null}),
        ("policy", "PodDisruptionBudget") => {
            json!({"disruptionsAllowed": 0, "currentHealthy": 0, "desiredHealthy": 0, "expectedPods": 0})
        }
        ("storage.k8s.io", "VolumeAttachment") => json!({"attached": false}),
        _ => return,
    };
    set(object, "status", old.and_then(|old: &Value| old.get("status")).cloned().unwrap_or(zero));
}

/// Only some kinds count generations, and each has its own idea of a change.
pub(super) fn count_generation(group: &str, kind: &str, object: &mut Value, old: Option<&Value>) {
    let watched: &[&str] = match (group, kind) {
        ("admissionregistration.k8s.io", _) => &["/spec", "/webhooks"],
        ("discovery.k8s.io", "EndpointSlice") => &["/addressType", "/endpoints", "/ports", "/metadata/labels"],
        ("scheduling.k8s.io", "PriorityClass") => &[],
        ("storage.k8s.io", "CSIDriver") if old.is_some() => &["/spec"],
        ("apiextensions.k8s.io", "CustomResourceDefinition")
        | ("flowcontrol.apiserver.k8s.io", "FlowSchema" | "PriorityLevelConfiguration")
        | ("networking.k8s.io", "Ingress" | "IngressClass" | "NetworkPolicy")
        | ("policy", "PodDisruptionBudget")
        | ("resource.k8s.io", "DeviceClass" | "ResourceSlice") => &["/spec"],
        _ => return,
    };
    let generation: i64 = old.map_or(1, |old: &Value| {
        let changed: bool = watched.iter().any(|path: &&str| object.pointer(path) != old.pointer(path));
        old["metadata"]["generation"].as_i64().unwrap_or(0).saturating_add(changed.into())
    });
    if generation != 0 {
        each(object, "metadata", &mut |metadata: &mut Value| set(metadata, "generation", generation));
    }
}

/// The moment of a new object's first status, which is that of its creation.
pub(super) fn now(object: &Value) -> Value {
    object["metadata"]["creationTimestamp"].as_str().unwrap_or("1970-01-01T00:00:00Z").into()
}
