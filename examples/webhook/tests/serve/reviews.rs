//! What a review is answered with, and what is no review.

use std::thread;

use serde_json::{Value, json};

use crate::authority::Authority;
use crate::{TRUSTED, UNTRUSTED, body, plain, review, secure};

#[test]
fn both_versions_are_answered_in_kind_over_both_protocols() {
    let authority = Authority::new();
    let server = secure(&authority, &[]);
    let (mut http1, http2) = (authority.http1(&server, None), authority.http2(&server));
    for version in ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"] {
        for (image, allowed) in [(TRUSTED, true), (UNTRUSTED, false)] {
            let mut review = review(image);
            review["apiVersion"] = version.into();
            let (path, review) = ("/validate?timeout=30s", review.to_string());
            for reply in [http1.post(path, &review), http2.post(path, &review)] {
                assert_eq!(reply.allowed(), allowed);
                assert_eq!(reply.response()["uid"], "the-uid");
                assert_eq!(serde_json::from_str::<Value>(&reply.body).unwrap()["apiVersion"], version);
                assert!(reply.head.contains("application/json"));
            }
        }
    }
}

#[test]
fn concurrent_streams_each_get_their_own_answer() {
    let authority = Authority::new();
    let server = secure(&authority, &[]);
    let http2 = &authority.http2(&server);
    thread::scope(|scope| {
        for number in 0..16 {
            scope.spawn(move || {
                let mut review = review([TRUSTED, UNTRUSTED][number % 2]);
                review["request"]["uid"] = number.to_string().into();
                // From a few bytes to more than is evaluated in place.
                review["request"]["object"]["metadata"]["annotations"] = json!({ "a": "x".repeat(number * 40_000) });
                let reply = http2.post("/validate?timeout=30s", &review.to_string());
                assert_eq!((reply.allowed(), &reply.response()["uid"]), (number % 2 == 0, &review["request"]["uid"]));
            });
        }
    });
}

#[test]
fn a_denial_and_a_warning_carry_their_messages() {
    let server = plain(&[]);
    let response = server.client().post("/validate", &body("elsewhere.example.com/web")).response();
    assert_eq!(response["status"]["code"], 403);
    assert!(response["status"]["message"].as_str().unwrap().ends_with("untrusted images: elsewhere.example.com/web"));
    assert!(response["warnings"][0].as_str().unwrap().ends_with("pin each image to a version or a digest"));
}

#[test]
fn an_audit_annotation_has_a_key_that_can_follow_the_webhooks_name() {
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": { "name": "audited" },
        "spec": { "policyName": "pinned-images", "validationActions": ["Audit"] },
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("binding.json"), binding.to_string()).unwrap();
    let server = plain(&["--cluster", folder.path().to_str().unwrap()]);
    let response = server.client().post("/validate", &body("registry.example.com/web")).response();
    assert_eq!(response["allowed"], true);
    let annotations = response["auditAnnotations"].as_object().unwrap();
    assert_eq!(Vec::from_iter(annotations.keys()), ["validation.policy.admission.k8s.io_validation_failure"]);
    let failures: Value = serde_json::from_str(annotations.values().next().unwrap().as_str().unwrap()).unwrap();
    assert_eq!([&failures[0]["policy"], &failures[0]["binding"]], ["pinned-images", "audited"]);
}

#[test]
fn what_is_no_review_gets_a_400() {
    let server = plain(&[]);
    let mut bodies = ["", "{", "[]", "{}", "null", r#"{"request":{}}"#].map(String::from).to_vec();
    bodies.push(body(TRUSTED) + "x");
    for (pointer, value) in [
        ("/apiVersion", json!("admission.k8s.io/v2")),
        ("/kind", json!("Pod")),
        ("/request/operation", json!("PATCH")),
        ("/request/resource", Value::Null),
        ("/request/object", Value::Null),
    ] {
        let mut review = review(TRUSTED);
        *review.pointer_mut(pointer).unwrap() = value;
        bodies.push(review.to_string());
    }
    let mut client = server.client();
    for body in bodies {
        assert_eq!(client.post("/validate", &body).status, 400, "{body}");
    }
    assert!(client.post("/validate", &body(TRUSTED)).allowed());
}

#[test]
fn a_wrong_path_method_or_content_type_gets_a_4xx() {
    let server = plain(&[]);
    for (start, status) in [
        ("POST / HTTP/1.1", 404),
        ("POST /handlers/unknown HTTP/1.1", 404),
        ("GET /validate HTTP/1.1", 405),
        ("POST /healthz HTTP/1.1", 405),
        ("POST /validate HTTP/1.1", 415),
        ("POST /validate HTTP/1.1\r\ncontent-type: application/yaml", 415),
        ("no request line", 400),
    ] {
        let reply = server.client().send(&format!("{start}\r\nhost: localhost\r\n\r\n")).unwrap();
        assert_eq!(reply.status, status, "{start}");
    }
}

/// An HTTP error would be an allow under `failurePolicy: Ignore`.
#[test]
fn an_object_too_deep_to_read_is_denied() {
    let server = plain(&[]);
    let deep = format!("{}{}", "[".repeat(10_001), "]".repeat(10_001));
    let review = format!(r#"{{"request":{{"uid":"the-uid","object":{{"spec":{deep}}}}}}}"#);
    let response = server.client().post("/validate", &review).response();
    assert_eq!(
        json!([response["allowed"], response["uid"], response["status"]["code"]]),
        json!([false, "the-uid", 413])
    );
}
