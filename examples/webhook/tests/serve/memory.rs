//! The memory budget.

use std::process::Command;

use serde_json::{Value, json};

use crate::{BINARY, TRUSTED, UNTRUSTED, body, plain, review};

const UNHURRIED: &str = "/validate?timeout=30s";

/// A Pod with this many containers. Its keys are sorted, so the `uid` comes after the object.
fn pod(image: &str, containers: usize) -> String {
    let mut review = review(image);
    review["request"]["object"]["spec"]["containers"] = vec![json!({"name": "a", "image": image}); containers].into();
    review.to_string()
}

fn assert_out_of_memory(response: &Value) {
    let message = response["status"]["message"].as_str().unwrap();
    assert!(message.contains("more than 10Mi of memory") && message.contains("--memory-budget 16Mi"), "{message}");
    assert_eq!((&response["allowed"], &response["uid"]), (&json!(false), &json!("the-uid")));
}

#[test]
fn greedy_requests_are_denied_while_small_ones_get_their_verdicts() {
    let server = plain(&["--memory-budget", "16Mi"]);
    let greedy = pod(TRUSTED, 60_000);
    std::thread::scope(|scope| {
        for path in [UNHURRIED, UNHURRIED, UNHURRIED, "/handlers/default-env?timeout=30s"] {
            let (server, greedy) = (&server, &greedy);
            scope.spawn(move || assert_out_of_memory(&server.client().post(path, greedy).response()));
        }
        for _ in 0..20 {
            assert!(server.client().post(UNHURRIED, &body(TRUSTED)).allowed());
            assert!(server.client().post("/handlers/default-env", &body(TRUSTED)).allowed());
            let denial = server.client().post(UNHURRIED, &body(UNTRUSTED)).response();
            assert!(denial["status"]["message"].as_str().unwrap().contains("untrusted images"), "{denial}");
        }
    });
}

#[test]
fn a_request_that_outgrows_its_share_gets_the_rest_of_the_budget() {
    let server = plain(&["--memory-budget", "16Mi"]);
    assert!(server.client().post(UNHURRIED, &pod(TRUSTED, 6000)).allowed());
    assert!(server.client().post("/handlers/default-env?timeout=30s", &pod(TRUSTED, 500)).allowed());
}

#[test]
fn the_reports_of_pod_security_count() {
    let server = plain(&["--memory-budget", "16Mi", "--pod-security", "restricted"]);
    assert_out_of_memory(&server.client().post(UNHURRIED, &pod(TRUSTED, 10_000)).response());
}

#[test]
fn a_large_answer_counts_as_buffered() {
    // Four checks name the container.
    let review = body(TRUSTED).replace(r#""web"}]"#, &format!(r#""{}"}}]"#, "a".repeat(10_000)));
    let limit = review.len().to_string();
    let server = plain(&["--max-buffered-bytes", &limit, "--pod-security", "restricted"]);
    let response = server.client().post(UNHURRIED, &review).response();
    assert_eq!(response["allowed"], false);
    assert!(response["status"]["message"].as_str().unwrap().contains("--max-buffered-bytes"));
}

#[test]
fn manifests_keeps_the_budget_and_the_containers_limit_in_step() {
    for (flags, budget, limit) in [
        (&[][..], "256Mi", "512Mi"),
        (&["--memory-budget", "64Mi"], "64Mi", "320Mi"),
        (&["--memory-budget", "2Gi"], "2Gi", "3Gi"),
    ] {
        let printed = String::from_utf8(Command::new(BINARY).arg("manifests").args(flags).output().unwrap().stdout);
        let objects = printed.unwrap();
        let deployment = objects.split("\n---\n").find(|object| object.contains("kind: Deployment")).unwrap();
        let deployment: Value = serde_yaml::from_str(deployment).unwrap();
        let container = &deployment["spec"]["template"]["spec"]["containers"][0];
        assert!(container["args"].as_array().unwrap().windows(2).any(|pair| pair == ["--memory-budget", budget]));
        assert_eq!(container["resources"]["limits"]["memory"], limit);
    }
}
