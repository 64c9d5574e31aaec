//! Pod Security under `check` and `test`, beside the example's policies.
#![cfg(test)]

mod process;

use process::{EXAMPLE, Run, run_in};
use serde_json::{Value, json};

const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: app
    image: docker.io/nginx:1.27
  hostPID: true
";
const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostPID: true
      containers:
      - name: app
        image: registry.k8s.io/pause:3.10
        ports:
        - {containerPort: 80, hostPort: 80}
";
const CONFIGURATION: &str = "apiVersion: pod-security.admission.config.k8s.io/v1, kind: PodSecurityConfiguration";

fn namespace(mode: &str) -> String {
    let labels = format!("{{pod-security.kubernetes.io/{mode}: baseline}}");
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: {labels}}}}}")
}

/// Runs in a folder that holds `object.yaml` and `other.yaml`.
fn run(arguments: &str, object: &str, other: &str, status: i32) -> Run {
    let run = run_in(EXAMPLE, arguments, &[("object.yaml", object), ("other.yaml", other)], "");
    run.assert(status, &[]);
    run
}

/// The `action`, `line` and `fields` of each of Pod Security's violations, and the number of the policies' own.
fn check(options: &str, object: &str, other: &str, status: i32) -> (Value, usize) {
    let Run { output, .. } = run(&format!("check --format json {options} object.yaml"), object, other, status);
    let result: Value = serde_json::from_str(&output).unwrap();
    let (own, others): (Vec<_>, Vec<_>) =
        result["violations"].as_array().unwrap().iter().partition(|found| found["policy"] == "PodSecurity");
    (own.iter().map(|found| json!([found["action"], found["line"], found["fields"]])).collect(), others.len())
}

#[test]
fn a_floor_denies_a_template_at_the_line_of_each_field() {
    let expected = json!([
        ["Deny", 9, ["spec.template.spec.hostPID"]],
        ["Deny", 14, ["spec.template.spec.containers[0].ports[0].hostPort"]],
    ]);
    assert_eq!(check("--pod-security baseline", DEPLOYMENT, "", 1), (expected, 0));
}

#[test]
fn a_denial_skips_the_policies_and_a_warning_does_not() {
    let denied = check("--cluster other.yaml", POD, &namespace("enforce"), 1);
    assert_eq!(denied, (json!([["Deny", 8, ["spec.hostPID"]]]), 0));
    let (warned, others) = check("--cluster other.yaml", POD, &namespace("warn"), 1);
    assert_eq!(warned, json!([["Warn", 8, ["spec.hostPID"]]]));
    assert!(others > 0);
}

#[test]
fn an_exemption_lifts_the_floor_and_not_the_policies() {
    let file = format!("{{{CONFIGURATION}, exemptions: {{namespaces: [default]}}}}");
    let (own, others) = check("--pod-security restricted --admission-config other.yaml", POD, &file, 1);
    assert_eq!(own, json!([]));
    assert!(others > 0);
}

#[test]
fn a_malformed_admission_configuration_stops_the_command() {
    let inline = format!("configuration: {{{CONFIGURATION}, defaults: {{enforce: strict}}}}");
    for (rest, field) in [(&*inline, "plugins[0].configuration: defaults.enforce"), ("file: a", "plugins[0].file")] {
        let head = "apiVersion: apiserver.config.k8s.io/v1, kind: AdmissionConfiguration";
        let file = format!("{{{head}, plugins: [{{name: PodSecurity, {rest}}}]}}");
        let Run { errors, .. } = run("check --admission-config other.yaml object.yaml", POD, &file, 2);
        assert!(errors.contains(field), "{errors}");
    }
}

#[test]
fn a_suite_can_expect_pod_security() {
    for (mode, status) in [("enforce", 0), ("audit", 1)] {
        let expect = "{verdict: deny, policy: PodSecurity, messageContains: hostPID=true}";
        let case = format!("{{name: a, object: object.yaml, cluster: [{}], expect: {expect}}}", namespace(mode));
        run("test other.yaml", POD, &format!("apiVersion: celadmit.dev/v1\nkind: Suite\ncases: [{case}]\n"), status);
    }
}
