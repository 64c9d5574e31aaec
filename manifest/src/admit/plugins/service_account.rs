//! ServiceAccount: a pod gets an account, its token and its pull secrets. An account that is not known is a plain one.

use serde_json::{Value, json};

use super::State;
use crate::admit::edit::{copy, each_container, fill, items, push, text, within};
use crate::admit::metadata;

const MOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const VOLUME_PREFIX: &str = "kube-api-access-";

pub(super) fn apply(state: &State, pod: &mut Value) {
    if pod["metadata"]["annotations"]["kubernetes.io/config.mirror"].is_string() {
        return;
    }
    let seed = metadata::seed(pod);
    let name = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
    let account = state.get("ServiceAccount", text(&pod["metadata"]["namespace"]), name).unwrap_or(&Value::Null);
    within(pod, "spec", |spec| {
        fill(spec, "serviceAccountName", "default");
        fill(spec, "serviceAccount", "default");
        let automount = |holder: &Value| holder["automountServiceAccountToken"].as_bool();
        if automount(spec).or(automount(account)).unwrap_or(true) {
            mount_token(spec, seed);
        }
        if spec["imagePullSecrets"].is_null() {
            copy(spec, "imagePullSecrets", account);
        }
    });
}

fn mount_token(spec: &mut Value, seed: u64) {
    let given = (items(&spec["volumes"]).iter())
        .map(|volume| text(&volume["name"]))
        .find(|name| name.starts_with(VOLUME_PREFIX));
    let has_volume = given.is_some();
    let name = given.map_or_else(|| VOLUME_PREFIX.chars().chain(metadata::suffix(seed)).collect(), str::to_owned);
    let mut is_mounted = false;
    each_container(spec, |container| {
        if !items(&container["volumeMounts"]).iter().any(|mount| mount["mountPath"] == MOUNT_PATH) {
            push(container, "volumeMounts", json!({"name": name, "readOnly": true, "mountPath": MOUNT_PATH}));
            is_mounted = true;
        }
    });
    if is_mounted && !has_volume {
        let volume = json!({"name": name, "projected": {"defaultMode": 0o644, "sources": [
            {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [
                {"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}},
            ]}},
        ]}});
        push(spec, "volumes", volume);
    }
}
