//! ServiceAccount: a pod gets an account, its token and its pull secrets. An account that is not known is a plain one.

use bumpalo::Bump;

use super::State;
use crate::scheme::edit::{annotation, append, boolean, copy, each_container, exactly, fill, formatted, list, within};
use crate::scheme::stand_in;
use crate::values::Value;

const MOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const VOLUME_PREFIX: &str = "kube-api-access-";

fn is_mirror(pod: &Value<'_>) -> bool {
    annotation(pod, "kubernetes.io/config.mirror").as_str().is_some()
}

pub(super) fn apply<'a>(arena: &'a Bump, pod: &mut Value<'a>, state: &'a State, namespace: &str) {
    if is_mirror(pod) {
        return;
    }
    let given = *pod;
    let name = pod.at("spec").at("serviceAccountName").as_str().unwrap_or("default");
    let account = state.get("ServiceAccount", namespace, name).unwrap_or(&Value::Null);
    within(arena, pod, "spec", |spec| {
        fill(arena, spec, "serviceAccountName", "default");
        fill(arena, spec, "serviceAccount", "default");
        let automount = |holder: &Value<'_>| boolean(holder.at("automountServiceAccountToken"));
        if automount(spec).or(automount(account)).unwrap_or(true) {
            mount_token(arena, spec, &given);
        }
        if spec.at("imagePullSecrets").is_null() {
            copy(arena, spec, "imagePullSecrets", account);
        }
    });
}

/// A mutation that makes a mirror pod of another leaves it the account that the first run gave it.
pub(super) fn check(pod: &Value<'_>) -> Result<(), String> {
    if is_mirror(pod) && !pod.at("spec").str_at("serviceAccountName").is_empty() {
        return Err("a mirror pod may not reference service accounts".to_owned());
    }
    Ok(())
}

fn mount_token<'a>(arena: &'a Bump, spec: &mut Value<'a>, pod: &Value<'a>) {
    let mut volumes = spec.at("volumes").items().iter().map(|volume| volume.str_at("name"));
    let given = volumes.find(|name| name.starts_with(VOLUME_PREFIX));
    let mut mounted = None;
    each_container(arena, spec, |container| {
        if !container.at("volumeMounts").items().iter().any(|mount| mount.str_at("mountPath") == MOUNT_PATH) {
            let name = *mounted.get_or_insert_with(|| given.unwrap_or_else(|| volume_name(arena, pod)));
            let mount = [("name", name.into()), ("readOnly", true.into()), ("mountPath", MOUNT_PATH.into())];
            append(arena, container, "volumeMounts", [exactly(arena, mount)]);
        }
    });
    if let (Some(name), None) = (mounted, given) {
        append(arena, spec, "volumes", [token_volume(arena, name)]);
    }
}

/// It follows from the name that the pod will have.
fn volume_name<'a>(arena: &'a Bump, pod: &Value<'a>) -> &'a str {
    let ([kind, namespace, name, prefix], generated) = (stand_in::identity(pod), stand_in::generated_name(pod));
    let seed = stand_in::seed([kind, namespace, generated.as_deref().unwrap_or(name), prefix]);
    formatted(arena, VOLUME_PREFIX.chars().chain(stand_in::suffix(seed)).collect::<String>())
}

fn token_volume<'a>(arena: &'a Bump, name: &'a str) -> Value<'a> {
    let token = exactly(arena, [("expirationSeconds", Value::Int(3607)), ("path", "token".into())]);
    let certificate = exactly(arena, [("key", "ca.crt".into()), ("path", "ca.crt".into())]);
    let authority = exactly(arena, [("name", "kube-root-ca.crt".into()), ("items", list(arena, [certificate]))]);
    let field = exactly(arena, [("apiVersion", "v1".into()), ("fieldPath", "metadata.namespace".into())]);
    let namespace = exactly(arena, [("path", "namespace".into()), ("fieldRef", field)]);
    let downward = exactly(arena, [("items", list(arena, [namespace]))]);
    let sources = [("serviceAccountToken", token), ("configMap", authority), ("downwardAPI", downward)];
    let sources = list(arena, sources.map(|source| exactly(arena, [source])));
    let projected = exactly(arena, [("sources", sources), ("defaultMode", Value::Int(0o644))]);
    exactly(arena, [("name", name.into()), ("projected", projected)])
}
