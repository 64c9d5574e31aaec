//! `check` and `test` show a policy and its generated rules as one policy.

use serde_json::{Value, json};

use super::verdicts::{pod, policy, refusing, stream};
use crate::repository::Repository;

fn deployment(is_at_fault: bool) -> Value {
    let mut spec = pod()["spec"].take();
    spec["hostNetwork"] = json!(is_at_fault);
    let labels = json!({"app": "web"});
    let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
}

fn repository() -> Repository {
    let validation = json!({"expression": "!object.spec.?hostNetwork.orValue(false)", "message": "no host network"});
    Repository::with(&[
        ("p.yaml", &stream(&[policy("network", json!({"validations": [validation]}))])),
        ("bad.yaml", &stream(&[deployment(true)])),
        ("good.yaml", &stream(&[deployment(false)])),
    ])
}

#[test]
fn a_fault_in_a_workload_is_reported_once() {
    for flags in ["", "--pods", "--bind-unbound", "--policy network"] {
        let run = repository().run(&format!("check --policies p.yaml bad.yaml {flags}"));
        run.says(1, &["[network]"]).lacks("add --pods").lacks("no binding").lacks("matched nothing");
        assert_eq!(run.stdout.matches("no host network").count(), 1, "{}", run.stdout);
    }
    let run = repository().run("check --policies p.yaml good.yaml --explain");
    assert_eq!(run.says(0, &[]).stdout.matches("policy network: matched").count(), 1, "{}", run.stdout);
}

#[test]
fn a_baseline_knows_a_generated_rules_violation() {
    let repository = repository();
    repository.run("check --policies p.yaml bad.yaml --write-baseline known.yaml").says(0, &[]);
    repository.run("check --policies p.yaml bad.yaml --baseline known.yaml").says(0, &[]);
}

#[test]
fn a_policy_among_the_manifests_is_said_not_to_be_enforced() {
    let repository = repository();
    repository.write("other.yaml", stream(&[refusing("other")]));
    let run = repository.run("check --policies p.yaml good.yaml other.yaml p.yaml");
    run.says(0, &["not compiled in, and so were not enforced: other\n"]);
}

#[test]
fn coverage_counts_a_generated_rule_as_its_policy() {
    let repository = repository();
    let cases = json!([
        {"name": "good", "object": pod(), "expect": "allow"},
        {"name": "bad", "object": "bad.yaml", "expect": {"verdict": "deny", "policy": "network", "message": "no host network"}},
    ]);
    repository
        .write("suite.yaml", stream(&[json!({"apiVersion": "celadmit.dev/v1", "kind": "Suite", "cases": cases})]));
    repository.run("test --policies p.yaml suite.yaml --coverage").says(0, &["1 of 1 validations"]);
}
