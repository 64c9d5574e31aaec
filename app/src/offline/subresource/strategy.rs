//! What each subresource keeps of the object that is sent to it, and what it takes from the stored one.

use celadmit_manifest::admit::{Admitted, Problem};
use celadmit_manifest::schema::Origin;
use serde_json::{Value, json};

/// A token's audience unless it names one. It is the API server's issuer, here the one that kubeadm sets.
const AUDIENCE: &str = "https://kubernetes.default.svc.cluster.local";
/// What no update changes.
const FIXED: [&str; 7] = [
    "name",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// The object that validating admission sees.
pub(super) fn prepare(name: &str, stored: &Admitted, origin: Origin, mut sent: Value) -> Result<Value, Problem> {
    let old = &stored.object;
    match name {
        "status" if origin != Origin::BuiltIn => return Ok(with(old, &["status"], &sent)),
        "ephemeralcontainers" => return Ok(counted(with(old, &["spec", "ephemeralContainers"], &sent), old)),
        "resize" => return resized(old, &sent).map(|pod| counted(pod, old)),
        "status" => status(stored, &mut sent),
        "finalize" => copy(&mut sent, &["status"], old),
        "approval" => {
            let conditions = with(old, &["status", "conditions"], &sent);
            copy(&mut sent, &["status"], &conditions);
            copy(&mut sent, &["spec"], old);
        }
        "token" => {
            for key in ["name", "uid", "creationTimestamp"] {
                copy(&mut sent, &["metadata", key], old);
            }
            if at(&sent, &["spec", "audiences"]).as_array().is_none_or(Vec::is_empty) {
                set(&mut sent, &["spec", "audiences"], json!([AUDIENCE]));
            }
            set(&mut sent, &["status"], json!({"token": "", "expirationTimestamp": null}));
            return Ok(sent);
        }
        _ => return Ok(sent),
    }
    for key in FIXED {
        copy(&mut sent, &["metadata", key], old);
    }
    Ok(sent)
}

/// Of most built-in kinds, a write to `status` can change the metadata too.
fn status(stored: &Admitted, sent: &mut Value) {
    let old = &stored.object;
    copy(sent, &["spec"], old);
    let kept: &[&str] = match (stored.group.as_str(), stored.kind.as_str()) {
        ("", "Pod") => {
            fill(sent, &["status", "qosClass"], old["status"]["qosClass"].clone());
            &["ownerReferences"]
        }
        ("apps", "Deployment") => &["labels"],
        ("apps", "DaemonSet") => {
            // Inside the API server, this annotation is a field of the spec.
            copy(sent, &["metadata", "annotations", "deprecated.daemonset.template.generation"], old);
            &[]
        }
        ("certificates.k8s.io", "CertificateSigningRequest") => {
            // Only `approval` approves or denies.
            let conditions = |request: &Value, wanted: bool| {
                let all = request["status"]["conditions"].as_array().into_iter().flatten();
                Vec::from_iter(
                    all.filter(|own| (own["type"] == "Approved" || own["type"] == "Denied") == wanted).cloned(),
                )
            };
            let all = [conditions(sent, false), conditions(old, true)].concat();
            set(sent, &["status", "conditions"], if all.is_empty() { Value::Null } else { all.into() });
            &[]
        }
        (
            "admissionregistration.k8s.io"
            | "apiregistration.k8s.io"
            | "flowcontrol.apiserver.k8s.io"
            | "internal.apiserver.k8s.io"
            | "resource.k8s.io",
            _,
        )
        | ("networking.k8s.io", "ServiceCIDR")
        | ("storage.k8s.io", "VolumeAttachment") => &["labels", "annotations", "finalizers", "ownerReferences"],
        _ => &[],
    };
    for key in kept {
        copy(sent, &["metadata", key], old);
    }
}

/// The stored pod, with the resources that were sent for its containers.
fn resized(old: &Value, sent: &Value) -> Result<Value, Problem> {
    let mut pod = old.clone();
    for list in ["containers", "initContainers"] {
        let given = sent["spec"][list].as_array().map_or(&[][..], Vec::as_slice);
        let own = pod.pointer_mut(&format!("/spec/{list}")).and_then(Value::as_array_mut);
        let own = own.map(Vec::as_mut_slice).unwrap_or_default();
        if !own.iter().map(|container| &container["name"]).eq(given.iter().map(|container| &container["name"])) {
            let why = "a resize cannot add, remove, rename or reorder containers".to_owned();
            return Err(Problem::new(&format!("spec.{list}"), why));
        }
        for (own, given) in own.iter_mut().zip(given) {
            copy(own, &["resources"], given);
            copy(own, &["resizePolicy"], given);
        }
    }
    Ok(pod)
}

/// Counts a generation if the pod's spec has changed.
fn counted(mut pod: Value, old: &Value) -> Value {
    if let Some(generation) = old["metadata"]["generation"].as_i64().filter(|_| pod["spec"] != old["spec"]) {
        set(&mut pod, &["metadata", "generation"], generation.saturating_add(1).into());
    }
    pod
}

fn with(old: &Value, path: &[&str], from: &Value) -> Value {
    let mut object = old.clone();
    copy(&mut object, path, from);
    object
}

fn at<'v>(object: &'v Value, path: &[&str]) -> &'v Value {
    path.iter().fold(object, |value, key| &value[key])
}

/// Sets a field to another object's, or removes it if that has none.
pub(super) fn copy(object: &mut Value, path: &[&str], from: &Value) {
    set(object, path, at(from, path).clone());
}

/// Sets a field that is absent.
pub(super) fn fill(object: &mut Value, path: &[&str], value: Value) {
    if at(object, path).is_null() {
        set(object, path, value);
    }
}

/// Null removes the field. A parent that is no map is left for the decoder to refuse.
fn set(object: &mut Value, path: &[&str], value: Value) {
    if object.is_null() && !value.is_null() {
        *object = json!({});
    }
    let (Some(map), Some((key, rest))) = (object.as_object_mut(), path.split_first()) else { return };
    match (rest.is_empty(), value.is_null()) {
        (true, true) => _ = map.remove(*key),
        (true, false) => _ = map.insert((*key).into(), value),
        (false, true) => map.get_mut(*key).into_iter().for_each(|inner| set(inner, rest, Value::Null)),
        (false, false) => set(map.entry(*key).or_insert(Value::Null), rest, value),
    }
}
