//! A rule that compares every host of a request with every stored one, under a small memory budget.
#![cfg(test)]

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

/// The response to an update of the Ingress `name`, where `stored` has the same hosts.
fn update(name: &str, host: &str, rules: usize) -> Value {
    let ingress = |name| {
        json!({
            "apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": name, "namespace": "default"},
            "spec": {"rules": vec![json!({"host": host}); rules]},
        })
    };
    let request = json!({
        "uid": "u", "name": name, "namespace": "default", "operation": "UPDATE", "userInfo": {"username": "a"},
        "kind": {"group": "networking.k8s.io", "version": "v1", "kind": "Ingress"},
        "resource": {"group": "networking.k8s.io", "version": "v1", "resource": "ingresses"},
        "object": ingress(name), "oldObject": ingress(name),
    });
    let folder = tempfile::tempdir().unwrap();
    let (stored, review) = (folder.path().join("stored.json"), folder.path().join("review.json"));
    fs::write(&stored, ingress("stored").to_string()).unwrap();
    fs::write(&review, json!({"request": request}).to_string()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatekeeper"));
    command.args(["review", "--memory-budget", "16Mi", "--cluster"]).arg(stored).stdin(File::open(review).unwrap());
    serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()["response"].take()
}

#[test]
fn arrays_that_are_only_compared_take_no_memory() {
    assert_eq!(update("stored", "a.example.com", 600)["allowed"], true);
}

#[test]
fn results_past_the_budget_are_a_denial_that_names_the_flag() {
    for (host, rules, expected) in [
        ("a.example.com", 10, "belongs to the Ingress default/stored"),
        ("a.example.com", 600, "--memory-budget 16Mi"),
        (&"a".repeat(50_000), 30, "--memory-budget 16Mi"),
    ] {
        let response = update("other", host, rules);
        assert_eq!((&response["allowed"], &response["uid"]), (&json!(false), &json!("u")));
        assert!(response["status"]["message"].as_str().unwrap().contains(expected), "{rules}: {response}");
    }
}
