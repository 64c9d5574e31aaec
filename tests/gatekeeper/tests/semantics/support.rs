//! The policy sets, and short ways to write objects and reviews.

use std::sync::LazyLock;

use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::{Cluster, MemoryCluster, PolicySet, Scratch};
use serde_json::{Value, json};

pub const CONSTRAINTS: &str = "constraints.gatekeeper.sh/v1beta1";

/// Templates with no constraints.
pub static TEMPLATES: LazyLock<PolicySet> = LazyLock::new(|| {
    crate::policies!("templates/rego.yaml", "templates/cel.yaml", "templates/both.yaml", allow = ["all"])
});
pub static MIXED: LazyLock<PolicySet> =
    LazyLock::new(|| crate::policies!("templates/mixed.yaml", "templates/mixed.rego", allow = ["all"]));

pub const NONE: [&str; 0] = [];

pub fn constraint(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": CONSTRAINTS, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn config(process: &str, glob: &str) -> Value {
    json!({"apiVersion": "config.gatekeeper.sh/v1alpha1", "kind": "Config",
           "metadata": {"name": "config", "namespace": "gatekeeper-system"},
           "spec": {"match": [{"processes": [process], "excludedNamespaces": [glob]}]}})
}

/// `place` is `name` or `namespace/name`.
pub fn object(api_version: &str, kind: &str, place: &str, spec: Value) -> Value {
    let metadata = match place.split_once('/') {
        Some((namespace, name)) => json!({"name": name, "namespace": namespace}),
        None => json!({"name": place}),
    };
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

pub fn widget(place: &str, spec: Value) -> Value {
    object("example.com/v1", "Widget", place, spec)
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", name, json!({}))
}

pub fn labelled(mut object: Value, labels: Value) -> Value {
    object["metadata"]["labels"] = labels;
    object
}

pub fn holding(objects: &[Value]) -> MemoryCluster {
    let mut cluster = TEMPLATES.cluster();
    for object in objects {
        assert!(cluster.apply(object).unwrap(), "{object}");
    }
    cluster
}

/// Its keys are in the API server's order. The operation follows from which object is null.
pub fn review(new: &Value, old: &Value) -> String {
    let (operation, either) = match (new, old) {
        (_, Value::Null) => ("CREATE", new),
        (Value::Null, _) => ("DELETE", old),
        _ => ("UPDATE", new),
    };
    let (api_version, kind) = (either["apiVersion"].as_str().unwrap(), either["kind"].as_str().unwrap());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let name = &either["metadata"]["name"];
    let home = if kind == "Namespace" { name } else { &either["metadata"]["namespace"] };
    let resource = json!({"group": group, "version": version, "resource": kind.to_lowercase() + "s"});
    let kind = json!({"group": group, "version": version, "kind": kind});
    format!(
        r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{{"uid":"1","kind":{kind},
        "resource":{resource},"name":{name},"namespace":{home},"operation":"{operation}",
        "userInfo":{{"username":"builder"}},"object":{new},"oldObject":{old}}}}}"#
    )
}

pub fn create(object: &Value) -> String {
    review(object, &Value::Null)
}

/// The `response` of the answering review.
pub fn answer(policies: &PolicySet, cluster: &dyn Cluster, review: &str) -> Value {
    let mut written = Vec::new();
    policies.evaluator(cluster).review(review.as_bytes(), &mut Scratch::new()).unwrap().write_review(&mut written);
    serde_json::from_slice::<Value>(&written).unwrap()["response"].take()
}

/// The messages of the violations. An error's starts with `error: `.
pub fn messages(cluster: &dyn Cluster, review: &str) -> Vec<String> {
    messages_at(EnforcementPoint::Webhook, cluster, review)
}

pub fn messages_at(point: EnforcementPoint, cluster: &dyn Cluster, review: &str) -> Vec<String> {
    let mut scratch = Scratch::new();
    let decision = TEMPLATES
        .evaluator(cluster)
        .gatekeeper_options(ReviewOptions::new(point))
        .review(review.as_bytes(), &mut scratch)
        .unwrap();
    let all = decision.violations().iter();
    all.map(|found| format!("{}{}", if found.is_error { "error: " } else { "" }, found.message)).collect()
}
