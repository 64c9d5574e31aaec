//! The time that Rego sees: the system's, or the one that a test sets.
#![cfg(test)]

mod process;

use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use celadmit::{PolicySet, Scratch};
use serde_json::json;

fn policies() -> PolicySet {
    celadmit_macros::policies!("clock/policies")
}

/// The messages of both constraints for an object that expired in 1960.
fn messages(now: Option<SystemTime>, scratch: &mut Scratch) -> Vec<String> {
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "u",
        "kind": {"group": "", "version": "v1", "kind": "ConfigMap"},
        "resource": {"group": "", "version": "v1", "resource": "configmaps"},
        "operation": "CREATE",
        "object": {"metadata": {"name": "a", "annotations": {"expires": "1960-01-01T00:00:00Z"}}},
    }});
    let (policies, review) = (policies(), review.to_string());
    let cluster = policies.cluster();
    let evaluator = policies.evaluator(&cluster);
    let decision = now.map_or(evaluator, |now| evaluator.at(now)).review(review.as_bytes(), scratch).unwrap();
    decision.violations().iter().map(|violation| violation.message.to_owned()).collect()
}

#[track_caller]
fn assert_test(arguments: &[&str], status: i32, part: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_celadmit-tests-clock"));
    process::Run::of(command.arg("test").args(arguments), "").assert(status, &[part]);
}

#[test]
fn a_request_has_one_time_and_the_next_has_its_own() {
    let (scratch, second) = (&mut Scratch::new(), Duration::from_secs(1));
    assert_eq!(messages(Some(UNIX_EPOCH - second), scratch), ["expired at 1969-12-31T23:59:59Z"; 2]);
    assert_eq!(messages(Some(UNIX_EPOCH + second), scratch), ["expired at 1970-01-01T00:00:01Z"; 2]);
    let found = messages(None, scratch);
    assert!(found[0] == found[1] && found[0].starts_with("expired at 2"), "{found:?}");
}

#[test]
fn a_time_that_rego_cannot_hold_is_an_error() {
    let found = messages(Some(UNIX_EPOCH + Duration::from_secs(1 << 34)), &mut Scratch::new());
    assert!(found[0].contains("the clock is outside the years"), "{found:?}");
}

#[test]
fn suites_and_test_rules_run_at_the_time_that_is_set() {
    let paths = ["clock/suites", "clock/policies/year_test.rego"];
    assert_test(&[&paths[..], &["--now", "2100-01-01T00:00:00Z"]].concat(), 0, "9 passed, 0 failed");
    assert_test(&paths, 1, "6 passed, 3 failed");
}

#[test]
fn what_is_no_time_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let suite = folder.path().join("suite.yaml");
    for time in ["soon", "2030-01-01", "2030-01-01T00:00:00", "9999-01-01T00:00:00Z", "5"] {
        assert_test(&["clock/suites", "--now", time], 2, "expected a time such as");
        std::fs::write(&suite, format!("apiVersion: celadmit.dev/v1\nkind: Suite\nnow: {time}\ncases: [{{}}]\n"))
            .unwrap();
        assert_test(&[suite.to_str().unwrap()], 2, "suite.yaml:3: `now` must be a time such as");
    }
}
