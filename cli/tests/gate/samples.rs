//! Small policies and manifests for the tests that compare two runs.

use serde_json::{Value, json};

pub const PINNED: &str = "object.spec.containers.all(c, !c.image.endsWith(':latest'))";

/// A policy for every resource whose name is given, and its binding.
pub fn policy(name: &str, resources: &str, actions: &[&str], validations: Value) -> String {
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": [resources]});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": validations});
    document("ValidatingAdmissionPolicy", name, spec)
        + &document("ValidatingAdmissionPolicyBinding", name, json!({"policyName": name, "validationActions": actions}))
}

pub fn document(kind: &str, name: &str, spec: Value) -> String {
    let version = "admissionregistration.k8s.io/v1";
    yaml(json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}))
}

pub fn yaml(object: Value) -> String {
    format!("---\n{object}\n")
}

pub fn pinned(action: &str) -> String {
    policy("pinned", "pods", &[action], json!([{"expression": PINNED, "message": "pin each image"}]))
}

/// Each image gives its container the name before the colon.
pub fn containers(images: &str) -> Value {
    images.split_whitespace().map(|image| json!({"name": image.split(':').next(), "image": image})).collect()
}

pub fn pod(name: &str, images: &str) -> String {
    pod_with(name, json!({"containers": containers(images)}))
}

pub fn pod_with(name: &str, spec: Value) -> String {
    yaml(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}))
}
