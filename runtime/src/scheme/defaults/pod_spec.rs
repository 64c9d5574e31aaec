//! The defaults of a pod spec and its containers, in a Pod or in a template.

use bumpalo::Bump;

use super::Defaulter;
use crate::scheme::edit::{fill, set};
use crate::values::{EMPTY_MAP, Value};

pub(super) fn of_type(name: &str) -> Option<Defaulter> {
    let defaulter: Defaulter = match name {
        "PodSpec" => pod_spec,
        "Container" | "EphemeralContainer" => |arena, container| {
            fill_pull_policy(arena, container, "imagePullPolicy", "image");
            fill(arena, container, "terminationMessagePath", "/dev/termination-log");
            fill(arena, container, "terminationMessagePolicy", "File");
        },
        "ContainerPort" => |arena, port| fill(arena, port, "protocol", "TCP"),
        "Probe" => |arena, probe| {
            fill(arena, probe, "timeoutSeconds", Value::Int(1));
            fill(arena, probe, "periodSeconds", Value::Int(10));
            fill(arena, probe, "successThreshold", Value::Int(1));
            fill(arena, probe, "failureThreshold", Value::Int(3));
        },
        "HTTPGetAction" => |arena, action| {
            fill(arena, action, "path", "/");
            fill(arena, action, "scheme", "HTTP");
        },
        "GRPCAction" => |arena, action| fill(arena, action, "service", ""),
        "ObjectFieldSelector" => |arena, selector| fill(arena, selector, "apiVersion", "v1"),
        "FileKeySelector" => |arena, selector| fill(arena, selector, "optional", false),
        _ => return None,
    };
    Some(defaulter)
}

fn pod_spec<'a>(arena: &'a Bump, spec: &mut Value<'a>) {
    fill(arena, spec, "dnsPolicy", "ClusterFirst");
    fill(arena, spec, "restartPolicy", "Always");
    fill(arena, spec, "schedulerName", "default-scheduler");
    fill(arena, spec, "securityContext", EMPTY_MAP);
    fill(arena, spec, "terminationGracePeriodSeconds", Value::Int(30));
    // The deprecated field is an alias, which counts only where the other is unset.
    if let Some(account) =
        [spec.at("serviceAccountName"), spec.at("serviceAccount")].into_iter().find(|it| !it.is_null())
    {
        set(arena, spec, "serviceAccountName", *account);
        set(arena, spec, "serviceAccount", *account);
    }
}

/// The default of the field `policy` follows from the reference in the field `image`.
#[inline]
pub(super) fn fill_pull_policy<'a>(arena: &'a Bump, holder: &mut Value<'a>, policy: &'a str, image: &str) {
    if holder.at(policy).is_null() {
        set(arena, holder, policy, pull_policy(holder.str_at(image)));
    }
}

/// `Always` for the tag `latest`, written or implied. A reference that cannot be parsed has no tag.
fn pull_policy(image: &str) -> &'static str {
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
