//! Drops the fields whose feature gate is off in a stock API server up to Kubernetes 1.34.

use serde_json::Value;

use super::edit::{items, items_mut, remove};
use crate::schema::Version;

/// Whether the gates are known to be off. A later version may have any of them on, so its fields are kept.
pub(super) fn are_off(version: Version) -> bool {
    version.minor() <= 34
}

/// The decoder calls this for each struct of a built-in type, after its defaults.
pub(super) fn drop_disabled(type_name: &str, value: &mut Value) {
    let fields: &[&str] = match type_name {
        "apps.v1.RollingUpdateStatefulSetStrategy" => &["maxUnavailable"],
        "core.v1.Container" | "core.v1.EphemeralContainer" => {
            drop_stop_signal(value);
            &["restartPolicyRules"]
        }
        "core.v1.EnvVarSource" => &["fileKeyRef"],
        "core.v1.PodSpec" => {
            drop_image_volumes(value);
            &["hostnameOverride"]
        }
        "core.v1.VolumeProjection" => &["clusterTrustBundle", "podCertificate"],
        _ => &[],
    };
    for field in fields {
        remove(value, field);
    }
}

/// A lifecycle that held nothing else goes too.
fn drop_stop_signal(container: &mut Value) {
    if let Some(Value::Object(lifecycle)) = container.get_mut("lifecycle")
        && lifecycle.remove("stopSignal").is_some()
        && lifecycle.is_empty()
    {
        remove(container, "lifecycle");
    }
}

/// The whole volume goes, and its mounts with it.
fn drop_image_volumes(spec: &mut Value) {
    let names: Vec<Value> = (items(&spec["volumes"]).iter())
        .filter(|volume: &&Value| volume["image"].is_object())
        .map(|volume: &Value| volume["name"].clone())
        .collect();
    if names.is_empty() {
        return;
    }
    let drop_from = |holder: &mut Value, key: &str| {
        if let Some(Value::Array(list)) = holder.get_mut(key) {
            list.retain(|item: &Value| !names.contains(&item["name"]));
            if list.is_empty() {
                remove(holder, key);
            }
        }
    };
    drop_from(spec, "volumes");
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        items_mut(spec, list).iter_mut().for_each(|container: &mut Value| drop_from(container, "volumeMounts"));
    }
}
