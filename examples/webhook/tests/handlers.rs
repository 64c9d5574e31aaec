//! What `serve` answers for this binary's handlers.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

#[allow(dead_code, reason = "the other tests of `serve` use the rest")]
#[path = "serve/client.rs"]
mod client;
#[allow(dead_code, reason = "the other tests of `serve` use the rest")]
#[path = "serve/process.rs"]
mod process;

use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::process::Server;

const BINARY: &str = env!("CARGO_BIN_EXE_webhook");

impl Server {
    fn ask(&self, handler: &str, review: &Value) -> Value {
        let reply = self.client().post(&format!("/handlers/{handler}"), &review.to_string());
        assert_eq!(reply.status, 200, "{}", reply.body);
        let answer: Value = serde_json::from_str(&reply.body).unwrap();
        assert_eq!([&answer["apiVersion"], &answer["kind"]], [&review["apiVersion"], &review["kind"]]);
        assert_eq!(answer["response"]["uid"], "7");
        answer["response"].clone()
    }
}

/// A create, with `changes` made to its request.
fn review(object: Value, changes: Value) -> Value {
    let kind = json!({"group": "", "version": "v1", "kind": object["kind"]});
    let mut request = json!({"uid": "7", "kind": kind, "operation": "CREATE", "object": object});
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

fn config_map(text: impl Into<Value>) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a.json": text.into(), "b.txt": "{"}})
}

fn pod(defaults: &str) -> Value {
    let containers = json!([
        {"name": "a", "future": 1, "env": [{"name": "OWN", "future": 2}]},
        {"name": "b", "args": null},
        {"name": "c", "env": [{"name": "TZ", "value": "CET"}]},
    ]);
    let metadata = json!({"creationTimestamp": null, "annotations": {"example.com/default-env": defaults}});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": containers, "future": 3}})
}

#[test]
fn a_validating_handler_allows_denies_and_warns_in_both_versions() {
    let server = Server::start(BINARY, &[]);
    let message = "a.json is not JSON: EOF while parsing an object at line 1 column 1";
    let status = json!({"status": "Failure", "code": 403, "reason": "Forbidden", "message": message});
    let update = |old| json!({"operation": "UPDATE", "oldObject": config_map(old)});
    for (text, changes, expected) in [
        ("{}", json!({}), json!({"uid": "7", "allowed": true, "status": {}})),
        ("{", json!({}), json!({"uid": "7", "allowed": false, "status": status})),
        ("{", update("{}"), json!({"uid": "7", "allowed": false, "status": status})),
        ("{", update("{"), json!({"uid": "7", "allowed": true, "status": {}, "warnings": [message]})),
    ] {
        let mut review = review(config_map(text), changes);
        assert_eq!(server.ask("valid-json", &review), expected);
        review["apiVersion"] = "admission.k8s.io/v1beta1".into();
        assert_eq!(server.ask("valid-json", &review), expected);
    }
}

#[test]
fn a_mutating_handler_is_answered_with_just_its_changes() {
    let server = Server::start(BINARY, &[]);
    let variable = json!({"name": "TZ", "value": "UTC"});
    let warnings = json!(["the container a would get TZ", "the container b would get TZ"]);
    for (dry_run, warnings) in [(false, Value::Null), (true, warnings)] {
        let response = server.ask("default-env", &review(pod(r#"{"TZ": "UTC"}"#), json!({"dryRun": dry_run})));
        let patch: Value =
            serde_json::from_slice(&STANDARD.decode(response["patch"].as_str().unwrap()).unwrap()).unwrap();
        let expected = json!([
            {"op": "add", "path": "/spec/containers/0/env/0", "value": variable},
            {"op": "add", "path": "/spec/containers/1/env", "value": [variable]},
        ]);
        assert_eq!(patch, expected);
        assert_eq!([&response["allowed"], &response["patchType"]], [&json!(true), &json!("JSONPatch")]);
        assert_eq!(response["warnings"], warnings);
    }
}

#[test]
fn there_is_no_patch_without_a_change_for_a_denial_or_for_another_operation() {
    let server = Server::start(BINARY, &[]);
    let update = json!({"operation": "UPDATE", "oldObject": pod("{}")});
    for (defaults, changes, allowed) in
        [("{}", json!({}), true), ("[", json!({}), false), (r#"{"A": ""}"#, update, true)]
    {
        let response = server.ask("default-env", &review(pod(defaults), changes));
        assert_eq!(response["allowed"], allowed);
        assert_eq!([response.get("patch"), response.get("patchType")], [None, None]);
    }
}

#[test]
fn a_request_that_cannot_be_read_is_denied_with_the_cause() {
    let server = Server::start(BINARY, &[]);
    let other_kind = "it takes v1 ConfigMap, and was sent v1 Pod";
    for (object, changes, cause) in [
        (pod("{}"), json!({}), other_kind),
        (pod("{}"), json!({"operation": "DELETE"}), other_kind),
        (config_map("{}"), json!({"object": pod("{}")}), other_kind),
        (config_map(1), json!({}), "request.object is not a valid ConfigMap: invalid type: integer `1`"),
        (config_map("{}"), json!({"object": null}), "request.object is missing"),
        (config_map("{}"), json!({"operation": "UPDATE"}), "request.oldObject is missing"),
        (config_map("{}"), json!({"operation": "CONNECT"}), "request.operation is not"),
        (config_map("{}"), json!({"dryRun": "yes"}), "request.dryRun has the wrong type"),
    ] {
        let response = server.ask("valid-json", &review(object, changes));
        assert_eq!(response["allowed"], false, "{cause}");
        let message = response["status"]["message"].as_str().unwrap();
        assert!(message.starts_with(&format!("the handler valid-json failed: {cause}")), "{message}");
    }
}

#[test]
fn what_is_no_review_is_a_bad_request() {
    let server = Server::start(BINARY, &[]);
    for body in ["", "[]", "{}", r#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": 1}"#] {
        assert_eq!(server.client().post("/handlers/valid-json", body).status, 400, "{body}");
    }
}

#[test]
fn an_offline_command_says_that_it_runs_no_handler() {
    let output = Command::new(BINARY).arg("review").stdin(Stdio::null()).output().unwrap();
    let note = "note: only `serve` runs handlers, so this leaves out valid-json, default-env";
    assert_eq!(String::from_utf8_lossy(&output.stderr).lines().next(), Some(note));
}
