//! `check`, `test` and `review` give their verdicts with no toolchain and no home, and leave nothing behind.
#![cfg(test)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

const PRIVILEGED: &str =
    "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostPID: true, containers: [{name: a}]}}";

fn example(path: &str) -> String {
    format!("{}/../examples/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Starts `celadmit` with `folder` as all that it knows of the machine. `@` in an argument is the folder of examples.
fn start(folder: &Path, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_celadmit"));
    command.args(arguments.split(' ').map(|word| word.strip_prefix('@').map_or(word.into(), example)));
    command.current_dir(folder).env_clear();
    command.envs(["PATH", "HOME", "TMPDIR", "CELADMIT_CACHE_DIR"].map(|name| (name, folder)));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn assert_says(arguments: &str, input: &str, status: i32, message: &str) {
    let folder = tempfile::tempdir().unwrap();
    let mut child = start(folder.path(), arguments);
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(status) && said.contains(message), "{arguments}: {}\n{said}", output.status);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "{arguments}");
}

#[test]
fn cel_and_pod_security_run_from_nothing() {
    assert_says("check --policies @shop/policies @shop/manifests", "", 0, "needs at least 2 replicas");
    assert_says("test --policies @shop/policies @shop/tests --min-coverage 100", "", 0, " 0 failed");
    assert_says("test @shop/tests", "", 2, "only Pod Security applies");
    assert_says("check --pod-security baseline -", PRIVILEGED, 1, "hostPID=true");
    assert_says("review --policies @admission-binary/policies", "{", 2, "\"allowed\":false");
}

#[test]
#[cfg(feature = "rego")]
fn rego_runs_from_nothing() {
    assert_says("test --policies @gatekeeper/policies @gatekeeper/tests/suites", "", 0, " 0 failed");
}

#[test]
#[cfg(feature = "rego")]
fn a_gator_suite_brings_its_templates() {
    assert_says("test @../tests/gator-suites/suite.yaml", "", 0, " 0 failed");
}

#[test]
#[cfg(unix)]
fn policies_or_a_suite_may_come_from_a_pipe() {
    let policy = fs::read_to_string(example("shop/policies/redundant-replicas.yaml")).unwrap();
    assert_says("check --policies /dev/stdin @shop/manifests", &policy, 0, "needs at least 2 replicas");
    let suite = format!(
        "{{apiVersion: celadmit.dev/v1, kind: Suite, cases: [{{name: a, object: {PRIVILEGED}, expect: allow}}]}}"
    );
    assert_says("test --policies @shop/policies /dev/stdin", &suite, 0, "1 passed, 0 failed");
}

#[test]
fn review_answers_each_request_before_the_next_comes() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = start(folder.path(), "review --policies @admission-binary/policies");
    let (mut requests, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (name, allowed) in [("denied", false), ("allowed", true)] {
        requests.write_all(&fs::read(example(&format!("admission-binary/reviews/{name}.json"))).unwrap()).unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["response"]["allowed"], allowed);
    }
    drop(requests);
    assert!(child.wait().unwrap().success());
}
