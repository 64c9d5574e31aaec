//! What goes into a request, and what comes out in its answer.

use std::sync::LazyLock;

use celadmit::PolicySet;
use celadmit_kube::AdmissionExt;
use k8s_openapi::api::core::v1::Pod;
use kube_core::DynamicObject;
use kube_core::admission::AdmissionReview;
use serde_json::{Value, json};

use super::{load, mutated, parsed, read, reviewed};

static POLICIES: LazyLock<PolicySet> =
    LazyLock::new(|| load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/admission/policies.yaml").into()));

fn pod() -> Value {
    let spec = json!({"nodeName": "n1", "containers": [{"name": "app", "image": "app:1"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec})
}

/// A review that creates a pod, with some fields of its request replaced.
fn review(name: &str, changes: Value) -> Value {
    let mut request = json!({
        "uid": "7",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "name": name,
        "namespace": "shop",
        "operation": "CREATE",
        "userInfo": {"username": "jane", "groups": ["developers"], "extra": {"scopes": ["view"]}},
        "object": pod(),
        "oldObject": null,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
    });
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

fn widget_review(spec: Value) -> Value {
    let metadata = json!({"name": "w", "namespace": "shop", "creationTimestamp": null, "newerThanKube": 1});
    let changes = json!({
        "kind": {"group": "example.com", "version": "v1", "kind": "Widget"},
        "resource": {"group": "example.com", "version": "v1", "resource": "widgets"},
        "object": {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec},
    });
    review("w", changes)
}

#[test]
fn a_policy_sees_each_part_of_the_request() {
    let exec = json!({
        "operation": "CONNECT",
        "subResource": "exec",
        "kind": {"group": "", "version": "v1", "kind": "PodExecOptions"},
        "object": {"apiVersion": "v1", "kind": "PodExecOptions", "command": ["sh"]},
    });
    let cases = [
        (json!({"dryRun": true}), "CREATE - Pod jane view true CreateOptions true -"),
        (
            json!({"operation": "UPDATE", "subResource": "status", "oldObject": pod(), "options": {"kind": "UpdateOptions"}}),
            "UPDATE status Pod jane view false UpdateOptions true n1",
        ),
        (
            json!({"operation": "DELETE", "object": null, "oldObject": pod(), "options": {"kind": "DeleteOptions"}}),
            "DELETE - Pod jane view false DeleteOptions - n1",
        ),
        (exec, "CONNECT exec PodExecOptions jane view false CreateOptions false -"),
    ];
    let cluster = POLICIES.cluster();
    for (changes, seen) in cases {
        let review = review("echo", changes);
        let response = reviewed::<DynamicObject>(POLICIES.evaluator(&cluster), &review);
        let message = format!("ValidatingAdmissionPolicy 'echo' with binding 'echo' denied request: {seen}");
        assert_eq!((response.allowed, &*response.uid, &response.result.message), (false, "7", &message));
        assert_eq!((response.result.code, &*response.result.reason), (403, "Forbidden"));
        if review["request"]["kind"]["kind"] == "Pod" {
            assert_eq!(POLICIES.review_request(&read::<Pod>(&review)), response);
        }
    }
}

#[test]
fn an_allowing_answer_has_the_warnings_and_a_webhooks_annotation_keys() {
    let cluster = POLICIES.cluster();
    let plain = reviewed::<Pod>(POLICIES.evaluator(&cluster), &review("web", json!({})));
    assert!(plain.allowed && plain.warnings.is_none() && plain.audit_annotations.is_empty());
    let advised = reviewed::<Pod>(POLICIES.evaluator(&cluster), &review("advised", json!({})));
    assert!(advised.allowed);
    let warning = r#"Validation failed for ValidatingAdmissionPolicy 'advice' with binding 'advice': say "when""#;
    assert_eq!(advised.warnings.unwrap(), [warning]);
    assert_eq!(advised.audit_annotations["advice_node"], "n1");
}

#[test]
fn an_error_denies_and_names_its_cause() {
    let (cluster, review) = (POLICIES.cluster(), review("web", json!({"object": null})));
    let evaluator = POLICIES.evaluator(&cluster);
    for response in [reviewed::<Pod>(evaluator, &review), mutated(evaluator, &review).0] {
        assert_eq!((response.allowed, &*response.uid, response.result.code), (false, "7", 400));
        assert_eq!(response.result.message, "a CREATE request needs request.object");
    }
    let mut answer = Vec::new();
    POLICIES.review(b"{").unwrap_err().write_review(&mut answer);
    assert!(!parsed(&answer).allowed);
}

#[test]
fn a_struct_of_another_version_than_the_request_is_denied() {
    let review = review("web", json!({"kind": {"group": "", "version": "v2", "kind": "Pod"}}));
    let response = POLICIES.review_request(&read::<Pod>(&review));
    let cause = "the request is for Pod in v2, but its object was read as Pod in v1: read it as a DynamicObject";
    assert_eq!((response.allowed, &*response.result.message), (false, cause));
}

#[test]
fn the_answer_has_the_version_of_the_review_or_else_v1() {
    let mut review = review("web", json!({}));
    review["apiVersion"] = "admission.k8s.io/v1beta1".into();
    assert_eq!(POLICIES.review_request(&read::<Pod>(&review)).types.api_version, "admission.k8s.io/v1beta1");
    let bare = serde_json::from_value::<AdmissionReview<Pod>>(review).unwrap().request.unwrap();
    assert_eq!(POLICIES.review_request(&bare).types.api_version, "admission.k8s.io/v1");
}

#[test]
fn a_patch_keeps_the_fields_that_kube_does_not_know() {
    let (cluster, review) = (POLICIES.cluster(), widget_review(json!({"parts": [{"size": 1, "colour": null}]})));
    let (response, patched) = mutated(POLICIES.evaluator(&cluster), &review);
    let mut expected = review["request"]["object"].clone();
    expected["metadata"]["labels"] = json!({"team": "shop"});
    expected["spec"]["parts"][0]["size"] = 2.into();
    assert_eq!(patched, Some(expected));
    assert_eq!(serde_json::to_value(response).unwrap()["patchType"], "JSONPatch");
}

#[test]
fn an_unchanged_or_denied_object_has_no_patch() {
    let cluster = POLICIES.cluster();
    for (review, allowed) in [(review("web", json!({})), true), (widget_review(json!({})), false)] {
        let (response, patched) = mutated(POLICIES.evaluator(&cluster), &review);
        assert_eq!((response.allowed, response.result.message.is_empty(), patched), (allowed, allowed, None));
    }
}
