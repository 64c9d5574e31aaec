//! Outcomes as Rust values: errors for `?`, text, copies and JSON.

use std::error::Error;

use celadmit::pod_security::Configuration;
use celadmit::{Denied, PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

use super::{POLICIES, object, pod, review};

const WARNING: &str = "Validation failed for ValidatingAdmissionPolicy 'team' with binding 'team': name a team";

fn back_ends() -> [PolicySet; 2] {
    let file = Input::Path(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mutation/outcomes.yaml").into());
    let direct = driver::load(&[file], &Options::default()).1.unwrap();
    [celadmit_macros::policies!("tests/mutation/outcomes.yaml", allow = ["all"]), direct]
}

fn pod_with(field: &str, value: Value) -> Value {
    let mut pod = pod();
    pod["spec"][field] = value;
    pod
}

/// The error outlives the scratch that the decision borrowed.
fn denied(policies: &PolicySet, pod: &Value) -> Denied {
    let (cluster, mut scratch) = (policies.cluster(), Scratch::new());
    policies.evaluator(&cluster).validate(&Request::create(pod), &mut scratch).unwrap().into_result().unwrap_err()
}

#[test]
fn a_denial_is_an_error_that_owns_its_violations() {
    let pod = pod_with("initContainers", json!([{"name": "init", "image": "init:latest"}]));
    for policies in back_ends() {
        let error: Box<dyn Error + Send + Sync> = denied(&policies, &pod).into();
        let denied = error.downcast_ref::<Denied>().unwrap().clone();
        let message = r#"ValidatingAdmissionPolicy 'images' with binding 'images' denied request: pin the "image""#;
        assert_eq!((denied.code(), denied.reason(), &*error.to_string()), (403, "Forbidden", message));
        assert_eq!(Vec::from_iter(denied.warnings().map(ToString::to_string)), [WARNING]);
        let json = json!(denied);
        let first = json!({
            "policy": "images", "binding": "images", "validation": 1,
            "expression": "object.kind != 'Pod' || variables.containers.all(c, !c.image.endsWith(':latest'))",
            "fields": ["spec.containers[*].image", "spec.initContainers[*].image"],
            "message": r#"pin the "image""#, "action": "Deny", "reason": "Forbidden", "isError": false,
        });
        assert_eq!((&json["violations"][0], &json["message"]), (&first, &json!(message)));
        assert_eq!(json["violations"][1]["fields"], json!(["metadata.labels[example.com/team]"]));
    }
}

#[test]
fn an_error_has_an_index_only_if_it_is_a_validations() {
    let cases = [("priority", json!(0), Some(0), vec!["spec.priority"]), ("hostname", json!("a"), None, vec![])];
    for policies in back_ends() {
        for (field, value, index, fields) in &cases {
            let denied = denied(&policies, &pod_with(field, value.clone()));
            let first = denied.violations()[0];
            assert_eq!((first.is_error, first.validation, &Vec::from_iter(first.fields())), (true, *index, fields));
        }
    }
}

#[test]
fn a_decision_that_allows_keeps_its_warnings() {
    let [policies, _] = back_ends();
    let decision = policies.validate(&Request::create(&pod())).unwrap().into_result().unwrap().clone();
    assert_eq!(decision.to_string(), format!("allowed, with warnings: {WARNING}"));
    let expected = json!({
        "allowed": true, "code": 200, "reason": null, "message": null, "violations": decision.violations(),
        "warnings": [WARNING], "auditAnnotations": {"team/name": "x"},
    });
    assert_eq!(json!(decision), expected);
}

#[test]
fn pod_security_names_the_very_fields() {
    let policies = PolicySet::empty().with_pod_security(Configuration::default());
    let (mut cluster, mut scratch) = (policies.cluster(), Scratch::new());
    let metadata = json!({"name": "shop", "labels": {"pod-security.kubernetes.io/enforce": "baseline"}});
    cluster.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).unwrap();
    let mut pod = pod_with("hostPID", json!(true));
    pod["spec"]["containers"][0]["securityContext"] = json!({"privileged": true});
    let decision = policies.evaluator(&cluster).validate(&Request::create(&pod), &mut scratch).unwrap();
    let fields = Vec::from_iter(decision.denial().unwrap().fields());
    assert_eq!(fields, ["spec.hostPID", "spec.containers[0].securityContext.privileged"]);
}

#[test]
fn a_mutations_denial_is_the_same_error() {
    let secret = object("v1", "Secret", json!({"data": {"password": "aHVudGVyMg=="}}));
    let mutated = POLICIES.mutate_review(&review(&secret)).unwrap();
    let denied = mutated.clone().into_result().unwrap_err();
    assert_eq!((denied.code(), denied.reason(), denied.to_string()), (403, "Forbidden", mutated.to_string()));
    assert!(matches!(denied.violations(), [only] if only.policy == "region" && only.is_error));
    assert_eq!(json!(mutated)["violations"], json!(denied)["violations"]);
    assert!(!json!(mutated).to_string().contains("aHVudGVyMg"));
}

#[test]
fn a_copy_of_a_mutation_has_the_patch_and_can_write_it_for_kube() {
    let mutated = POLICIES.mutate_review(&review(&pod())).unwrap().into_result().unwrap();
    assert_eq!((&*mutated.to_string(), &json!(mutated)["changed"]), ("changed", &json!(true)));
    let mut answer = Vec::new();
    mutated.clone().write_kube_review(&mut answer);
    let answer: Value = serde_json::from_slice(&answer).unwrap();
    assert_eq!(answer["response"]["patch"], json!(mutated.patch().as_bytes()));
}
