//! What `check` says where a verdict rests on something that it was not given.
#![cfg(test)]

mod process;

use process::{GATEKEEPER, Run, run_in};
use serde_json::{Value, json};

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {team: null}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1.0
          resources:
            limits:
              memory:
";
const NOT_GIVEN: &str = "namespace \"shop\" was not given";

fn object(kind: &str, namespace: &str, rest: &str) -> String {
    format!("{{apiVersion: v1, kind: {kind}, metadata: {{name: a, namespace: {namespace}}}, {rest}}}\n---\n")
}

fn pod(namespace: &str, fields: &str) -> String {
    object("Pod", namespace, &format!("spec: {{containers: [{{name: c, image: i}}], {fields}}}"))
}

fn shop(labels: &str) -> String {
    format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: shop, labels: {{{labels}}}}}}}\n---\n")
}

/// Runs a command on `a.yaml`, with `state.yaml` as `--cluster`.
fn run(arguments: &str, input: &str, state: &str) -> Run {
    run_with(env!("CARGO_BIN_EXE_celadmit-tests-assumptions"), arguments, input, state)
}

fn run_with(binary: &str, arguments: &str, input: &str, state: &str) -> Run {
    let files = [("a.yaml", input), ("state.yaml", state)];
    run_in(binary, &format!("{arguments} a.yaml --cluster state.yaml"), &files, "")
}

#[test]
fn a_null_that_apply_would_be_denied_for_is_named() {
    let Run { status, output, .. } = run("check", DEPLOYMENT, "");
    let warning = "warning: a.yaml:14: the null at spec.template.spec.containers[0].resources.limits.memory was kept, \
                   as by `kubectl create` and `kubectl apply --server-side`, but `kubectl apply` drops it, and then the \
                   object is denied by memory-limit (each container needs a memory limit); give the field a value, or \
                   remove it";
    assert_eq!((status, output.lines().next()), (0, Some(warning)));
}

#[test]
fn each_assumption_is_said_where_a_verdict_rests_on_it_and_nowhere_else() {
    let (settings, none) = (object("ConfigMap", "shop", ""), String::new);
    let locked = shop("pod-security.kubernetes.io/enforce: restricted");
    let params = object("ConfigMap", "policy", "").replace("name: a", "name: quotas");
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, \
                   roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}}";
    let account = object("ServiceAccount", "shop", "");
    let signing = "{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, metadata: {name: a}, \
                   spec: {request: YQ==, signerName: a.io/closed, usages: [client auth]}}";
    for (options, input, state, status, warning) in [
        ("", signing.into(), none(), 0, Some("for an ordinary user the object is denied by requesters")),
        ("", signing.replace("closed", "open"), none(), 0, None),
        ("--as dev", signing.into(), none(), 1, None),
        ("", DEPLOYMENT.replace("memory:", "memory: 1Gi"), none(), 0, None),
        ("--delete", DEPLOYMENT.into(), none(), 0, None),
        ("", settings.replace("name: a", "name: a, labels: {owner: null}"), shop("env: prod"), 0, Some("labels.owner")),
        ("", object("Secret", "shop", "data: {key: null}"), none(), 1, Some("passes a validation of no-key")),
        ("", settings.clone(), none(), 0, Some(NOT_GIVEN)),
        ("", settings.clone(), shop(""), 0, None),
        ("", settings.clone() + &shop("env: prod"), none(), 1, None),
        ("--isolated", settings.clone() + &shop("env: prod"), none(), 0, Some("was set aside by --isolated")),
        ("", object("ConfigMap", "kube-system", ""), none(), 0, None),
        ("", object("Service", "shop", "spec: {ports: [{port: 80}]}"), none(), 0, Some("reads namespaceObject")),
        ("", object("Endpoints", "shop", ""), none(), 0, None),
        ("", pod("default", ""), none(), 0, None),
        ("", pod("default", "hostPID: true"), none(), 0, Some("Pod Security assumed")),
        ("", pod("shop", ""), none(), 0, Some(NOT_GIVEN)),
        ("--pod-security baseline", pod("shop", ""), none(), 0, None),
        ("--pod-security baseline", pod("shop", "hostPID: true"), none(), 1, None),
        ("--isolated", locked + &pod("shop", "hostPID: true"), none(), 0, Some("--isolated, so Pod Security")),
        ("", object("ResourceQuota", "shop", ""), none(), 0, Some("no ConfigMap was given that quotas takes")),
        ("", object("ResourceQuota", "shop", ""), params, 0, None),
        ("", account.clone(), none(), 0, Some("for an ordinary user the object is denied by accounts")),
        ("--as dev", account.clone(), none(), 1, Some("no role binding was given")),
        ("--as dev", account, binding.into(), 1, None),
    ] {
        let Run { status: found, output, errors } = run(&format!("check {options}"), &input, &state);
        let warnings: Vec<_> = output.lines().filter(|line| line.starts_with("warning:")).collect();
        let is_right = warnings.len() == warning.iter().len() && output.contains(warning.unwrap_or_default());
        assert!(found == status && is_right, "{options} {input}: {found} {output} {errors}");
    }
}

#[test]
fn every_format_says_it_once() {
    let input = object("ConfigMap", "shop", "").repeat(1000);
    for (format, opening) in [
        ("text", "warning: a.yaml:1: namespace"),
        ("junit", "<system-out>warning: a.yaml:1: namespace"),
        ("sarif", r#""ruleId":"celadmit/assumption""#),
        ("github", "::warning file=a.yaml,line=1,title=celadmit/assumption::namespace"),
    ] {
        let Run { status, output, .. } = run(&format!("check --format {format}"), &input, "");
        let counts = [opening, "this concerns 1000 objects"].map(|part| output.matches(part).count());
        assert_eq!((status, counts), (0, [1, 1]), "{format}");
        assert!(format != "sarif" || serde_json::from_str::<Value>(&output).is_ok());
    }
    let Run { output, errors, .. } = run("check --format json", &input, "");
    let first: Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
    assert_eq!(first["assumptions"], json!([{"topic": "namespace", "name": "shop", "line": 1}]));
    assert_eq!((&first["response"]["warnings"], errors.matches(NOT_GIVEN).count()), (&Value::Null, 1));
}

#[test]
fn explain_says_it_under_the_object() {
    let Run { output, .. } = run("check --explain", &object("ConfigMap", "shop", ""), "");
    assert!(output.contains(&format!("\n  assumed: {NOT_GIVEN}")), "{output}");
}

#[test]
fn a_secret_is_masked_in_failed_tests_and_in_errors_of_state() {
    let secret = |data| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s}}, {data}}}");
    let good = secret("stringData: {key: hunter2000}");
    let case = format!("{{name: a, object: {good}, expect: {{message: hunter2000}}}}");
    let mut runs = vec![run("test", &format!("{{apiVersion: celadmit.dev/v1, kind: Suite, cases: [{case}]}}"), "")];
    assert!(runs[0].output.contains("holds [redacted]"), "{runs:?}");
    for data in
        ["data: {key: !!int hunter2000}", "data: {key: *hunter2000}", "data: hunter2000", "data: {key: 20002000}"]
    {
        runs.push(run("check --old state.yaml", &good, &secret(data)));
    }
    for Run { status, output, errors } in runs {
        let all = output + &errors;
        assert!(status != 0 && !all.contains("2000") && !all.contains("aHVudGVy"), "{all}");
    }
}

#[test]
fn what_a_constraint_assumes_of_the_cluster_is_said() {
    let check = |input: &str, state: &str| run_with(GATEKEEPER, "check", input, state).output;
    let selecting = |labels| {
        let head = "apiVersion: constraints.gatekeeper.sh/v1beta1, kind: NeedLabels, metadata: {name: owned}";
        let spec = format!("match: {{namespaceSelector: {{matchLabels: {{{labels}}}}}}}, parameters: {{labels: [a]}}");
        check(&object("ConfigMap", "shop", ""), &format!("{{{head}, spec: {{{spec}}}}}"))
    };
    assert!(selecting("env: prod").contains(NOT_GIVEN));
    assert!(!selecting("kubernetes.io/metadata.name: other").contains("assumed"));
    let ingress = object("Ingress", "shop", "spec: {rules: [{host: h}]}").replace("v1", "networking.k8s.io/v1");
    assert!(check(&ingress, "").contains("onehost looks up objects of kind Ingress"));
    assert!(!check(&ingress, &ingress).contains("assumed"));
}

#[test]
fn a_secret_is_masked_in_a_failed_case_of_gators() {
    let case = "{name: a, object: secret.yaml, assertions: [{violations: 0}]}";
    let test = format!("{{name: t, template: template.yaml, constraint: constraint.yaml, cases: [{case}]}}");
    let files = [
        ("suite.yaml", &*format!("{{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{test}]}}")),
        ("template.yaml", include_str!("../rego-binary/policies/echo.yaml")),
        ("constraint.yaml", "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: Echo\nmetadata: {name: e}\n"),
        ("secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {key: aHVudGVyMjAwMA==}\n"),
    ];
    let all = run_in(GATEKEEPER, "test suite.yaml", &files, "").all();
    assert!(all.contains("holds [redacted]") && !all.contains("aHVudGVy"), "{all}");
}

#[test]
fn rego_that_looks_up_namespaces_needs_the_object_s_own() {
    let (binary, settings) = (env!("CARGO_BIN_EXE_celadmit-tests-namespaces"), object("ConfigMap", "shop", ""));
    for (state, status, is_said) in [
        (String::new(), 0, true),
        (shop("").replace("shop", "other"), 0, true),
        (shop(""), 0, false),
        (shop("env: prod"), 1, false),
    ] {
        let Run { status: found, output, .. } = run_with(binary, "check", &settings, &state);
        assert_eq!((found, output.contains(NOT_GIVEN)), (status, is_said), "{state} {output}");
    }
}
