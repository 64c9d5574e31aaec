//! The defaults of a pod spec and its containers, in a Pod or in a template.

use serde_json::{Map, Value};

use crate::admit::edit::{fill, remove, set, text};

pub(super) fn apply(type_name: &str, value: &mut Value) {
    match type_name {
        "PodSpec" => {
            fill(value, "dnsPolicy", "ClusterFirst");
            fill(value, "restartPolicy", "Always");
            fill(value, "schedulerName", "default-scheduler");
            fill(value, "securityContext", Map::new());
            fill(value, "terminationGracePeriodSeconds", 30);
            // The deprecated field is an alias, which counts only where the other is unset.
            if let Some(account) = value.get("serviceAccountName").or(value.get("serviceAccount")).cloned() {
                set(value, "serviceAccountName", account.clone());
                set(value, "serviceAccount", account);
            }
        }
        "Pod" | "PodTemplateSpec" => value.get_mut("metadata").into_iter().for_each(drop_init_annotations),
        "Container" | "EphemeralContainer" => {
            fill(value, "imagePullPolicy", pull_policy(text(&value["image"])));
            fill(value, "terminationMessagePath", "/dev/termination-log");
            fill(value, "terminationMessagePolicy", "File");
        }
        "ContainerPort" => fill(value, "protocol", "TCP"),
        "Probe" => {
            fill(value, "timeoutSeconds", 1);
            fill(value, "periodSeconds", 10);
            fill(value, "successThreshold", 1);
            fill(value, "failureThreshold", 3);
        }
        "HTTPGetAction" => {
            fill(value, "path", "/");
            fill(value, "scheme", "HTTP");
        }
        "GRPCAction" => fill(value, "service", ""),
        "ObjectFieldSelector" => fill(value, "apiVersion", "v1"),
        "FileKeySelector" => fill(value, "optional", false),
        _ => {}
    }
}

/// Init containers were once declared in annotations, which the API server now discards.
fn drop_init_annotations(metadata: &mut Value) {
    let Some(Value::Object(annotations)) = metadata.get_mut("annotations") else { return };
    annotations.retain(|key, _| {
        let name = key.strip_prefix("pod.beta.kubernetes.io/").or(key.strip_prefix("pod.alpha.kubernetes.io/"));
        !matches!(name, Some("init-containers" | "init-container-statuses"))
    });
    if annotations.is_empty() {
        remove(metadata, "annotations");
    }
}

/// `Always` for the tag `latest`, written or implied. A reference that cannot be parsed has no tag.
pub(super) fn pull_policy(image: &str) -> &'static str {
    let (named, digest) = image.split_once('@').map_or((image, None), |(named, digest)| (named, Some(digest)));
    let (name, is_latest) = match named.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag == "latest"),
        _ => (named, digest.is_none()),
    };
    let is_image_id = image.len() == 64 && is_hex(image);
    if is_latest && !is_image_id && is_name(name) && digest.is_none_or(is_digest) { "Always" } else { "IfNotPresent" }
}

fn is_name(name: &str) -> bool {
    let path = match name.split_once('/') {
        Some((host, path)) if is_host(host) => path,
        _ => name,
    };
    path.len() <= 255 && path.split('/').all(is_component)
}

/// A domain name or a bracketed IPv6 address, and perhaps a port.
fn is_host(host: &str) -> bool {
    let is_port = |port: &str| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let host = match host.rsplit_once(':') {
        Some((host, port)) if is_port(port) => host,
        _ => host,
    };
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b':'),
        None => host.split('.').all(is_label),
    }
}

/// Lower-case words, joined by a dot, one or two underscores, or any number of dashes.
fn is_component(component: &str) -> bool {
    let is_word = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let is_joint = |joint| matches!(joint, "." | "_" | "__") || joint.bytes().all(|byte| byte == b'-');
    component.starts_with(is_word) && component.ends_with(is_word) && component.split(is_word).all(is_joint)
}

fn is_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(algorithm, hash)| {
        matches!((algorithm, hash.len()), ("sha256", 64) | ("sha384", 96) | ("sha512", 128)) && is_hex(hash)
    })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
