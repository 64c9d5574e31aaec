//! The macro compiles a CRD, and one call validates a struct of its kind.
#![cfg(test)]

use celadmit::{PolicySet, Request};
use celadmit_macros::policies;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Queue {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata,
    spec: Spec,
}

#[derive(Serialize)]
struct Metadata {
    name: &'static str,
}

#[derive(Serialize)]
struct Spec {
    workers: u32,
    region: &'static str,
}

fn queue(workers: u32, region: &'static str) -> Queue {
    let metadata = Metadata { name: "mail" };
    Queue { api_version: "example.com/v1", kind: "Queue", metadata, spec: Spec { workers, region } }
}

fn causes(request: &Request<'_, Queue>) -> Vec<String> {
    let set: PolicySet = policies!("tests/custom_resources/crd.yaml", validate_crds = true);
    let report = set.validate_custom(request).unwrap();
    assert!(report.not_evaluated().is_empty(), "{report:?}");
    report.causes().iter().map(|cause| format!("{}: {}", cause.field, cause.message)).collect()
}

#[test]
fn a_new_object_is_held_to_the_schema_and_the_rules() {
    assert_eq!(causes(&Request::create(&queue(8, "north"))), [""; 0]);
    assert_eq!(
        causes(&Request::create(&queue(0, "north"))),
        ["spec.workers: Invalid value: 0: spec.workers in body should be greater than or equal to 1"]
    );
    assert_eq!(
        causes(&Request::create(&queue(9, "north"))),
        [r#"spec.workers: Invalid value: "object": at most 8 workers"#]
    );
}

#[test]
fn an_update_is_held_to_the_transition_rules() {
    let old = queue(1, "north");
    assert_eq!(causes(&Request::update(&queue(2, "north"), &old)), [""; 0]);
    assert_eq!(
        causes(&Request::update(&queue(1, "south"), &old)),
        [r#"spec.region: Invalid value: "string": the region cannot change"#]
    );
}

#[test]
fn a_set_that_was_not_asked_to_validate_says_so() {
    let set: PolicySet = policies!("tests/custom_resources/crd.yaml");
    assert!(set.validate_custom(&Request::create(&queue(9, "north"))).is_err());
}
