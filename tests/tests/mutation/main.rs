//! MutatingAdmissionPolicies from Rust.
#![cfg(test)]

mod admit;
mod admit_recorded;
mod api;
mod limits;
mod outcomes;
mod recorded;
mod state;

use std::sync::LazyLock;

use celadmit::PolicySet;
use serde_json::{Value, json};

static POLICIES: LazyLock<PolicySet> =
    LazyLock::new(|| celadmit_macros::policies!("tests/mutation/policies.yaml", allow = ["all"]));

fn object(api_version: &str, kind: &str, mut rest: Value) -> Value {
    rest["apiVersion"] = api_version.into();
    rest["kind"] = kind.into();
    rest["metadata"] = json!({"name": "x", "namespace": "shop"});
    rest
}

fn pod() -> Value {
    object("v1", "Pod", json!({"spec": {"containers": [{"name": "app", "image": "app:1"}]}}))
}

/// A review that creates an object whose resource is its kind's regular plural.
fn review(object: &Value) -> Vec<u8> {
    let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let request = json!({
        "uid": "7",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "name": "x",
        "namespace": "shop",
        "operation": "CREATE",
        "object": object,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string().into_bytes()
}

/// Applies a JSON Patch of the operations that a diff has.
fn patched(object: &Value, patch: &str) -> Value {
    let mut object = object.clone();
    for operation in serde_json::from_str::<Vec<Value>>(patch).unwrap() {
        let (parent, last) = operation["path"].as_str().unwrap().rsplit_once('/').unwrap();
        let (key, value) = (last.replace("~1", "/").replace("~0", "~"), operation["value"].clone());
        match (object.pointer_mut(parent).unwrap(), operation["op"].as_str().unwrap()) {
            (Value::Array(items), "add") => items.insert(key.parse().unwrap_or(items.len()), value),
            (Value::Array(items), "replace") => items[key.parse::<usize>().unwrap()] = value,
            (Value::Array(items), "remove") => drop(items.remove(key.parse().unwrap())),
            (Value::Object(map), "add") => drop(map.insert(key, value)),
            (Value::Object(map), "replace") => *map.get_mut(&key).unwrap() = value,
            (Value::Object(map), "remove") => drop(map.remove(&key).unwrap()),
            other => panic!("{operation} does not apply to {other:?}"),
        }
    }
    object
}
