//! Which subresources templates and OPA's rules are asked about.

use celadmit::host::gatekeeper::ReviewOptions;
use celadmit::{PolicySet, Scratch};
use celadmit_build::Code;
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

use crate::support::*;

/// The messages from a webhook, and then from the library. `path` is a resource, or `resource/subresource`.
fn verdicts(policies: &PolicySet, operation: &str, path: &str) -> [String; 2] {
    let mut review: Value = serde_json::from_str(&create(&widget("shop/a", json!({})))).unwrap();
    let (resource, subresource) = path.split_once('/').unwrap_or((path, ""));
    review["request"]["resource"]["resource"] = resource.into();
    review["request"]["subResource"] = subresource.into();
    review["request"]["operation"] = operation.into();
    let mut cluster = policies.cluster();
    cluster.apply(&constraint("Always", "c", json!({}))).unwrap();
    [true, false].map(|as_registered| {
        let evaluator =
            policies.evaluator(&cluster).gatekeeper_options(ReviewOptions::default().as_registered(as_registered));
        let decision = evaluator.review(review.to_string().as_bytes(), &mut Scratch::new()).unwrap().into_owned();
        decision.violations().iter().map(|found| found.message).collect::<Vec<_>>().join(", ")
    })
}

#[test]
fn a_rule_about_every_object_meets_no_subresource_in_a_webhook() {
    let policies = crate::policies!("templates/rego.yaml", "templates/blanket.rego", allow = ["all"]);
    for (operation, path, expected) in [
        ("CREATE", "pods", ["matched, no owner"; 2]),
        ("CREATE", "pods/binding", ["matched", "matched, no owner"]),
        ("CREATE", "pods/eviction", ["matched", "matched, no owner"]),
        ("UPDATE", "deployments/scale", ["matched", "matched, no owner"]),
        ("UPDATE", "services/status", ["matched", "matched, no owner"]),
        ("UPDATE", "pods/status", ["", "matched, no owner"]),
        ("CONNECT", "pods/exec", ["", "matched, no owner"]),
    ] {
        assert_eq!(verdicts(&policies, operation, path), expected, "{operation} {path}");
    }
}

#[test]
fn rules_that_name_them_meet_connections_and_in_the_library_any_subresource() {
    let policies = crate::policies!("templates/subresources.rego", allow = ["all"]);
    assert_eq!(verdicts(&policies, "CONNECT", "pods/exec"), ["no connections"; 2]);
    assert_eq!(verdicts(&policies, "UPDATE", "deployments/scale"), ["", "no scaling"]);
}

#[test]
fn a_rule_for_a_subresource_that_is_never_sent_draws_a_warning() {
    for (test, warns) in [
        (r#"input.request.subResource == "ephemeralcontainers""#, true),
        (r#"input.request.kind.kind == "Scale""#, true),
        ("input.request.object.spec.ephemeralContainers", true),
        (r#"input.request.kind.kind == "PodExecOptions""#, true),
        (r#"input.request.operation == "CONNECT"; input.request.subResource == "exec""#, false),
        (r#"input.request.kind.kind != "Scale""#, false),
        ("input.request.object.status", false),
    ] {
        let text = format!("package kubernetes.admission\ndeny contains \"no\" if {{ {test} }}");
        let found = driver::lint(&[Input::Inline { name: "a.rego".into(), text }], &Options::default()).diagnostics;
        let codes: Vec<_> = found.iter().map(|one| one.code).collect();
        assert_eq!(codes, Vec::from_iter(warns.then_some(Code::UnusedObject)), "{test}");
    }
}
