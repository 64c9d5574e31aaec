//! `check` and `test` show policies the object that the API server would: in their version, and with its requester.
#![cfg(test)]

mod process;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/corpus/conversion");

/// The exit status and all output of a run in a new folder that holds `files`.
fn run(arguments: &str, files: &[(&str, String)]) -> (i32, String) {
    let run = process::run_in(env!("CARGO_BIN_EXE_celadmit-tests-versions"), arguments, files, "");
    (run.status, run.all())
}

fn custom(kind: &str, version: &str, size: u8) -> Value {
    json!({"apiVersion": format!("example.com/{version}"), "kind": kind, "metadata": {"name": "a"}, "spec": {"size": size}})
}

fn crd(kind: &str, plural: &str, strategy: &str) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions =
        ["v1", "v1beta1"].map(|name| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema}));
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.com")},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                 "conversion": {"strategy": strategy}, "versions": versions},
    })
}

fn suite(cluster: &[Value], cases: &Value) -> String {
    json!({"apiVersion": "celadmit.dev/v1", "kind": "Suite", "cluster": cluster, "cases": cases}).to_string()
}

#[test]
fn manifests_get_the_recorded_answers_with_their_crds_from_the_cluster() {
    let (read, mut compared) = (|path: &Path| fs::read_to_string(path).unwrap(), 0);
    let definitions = read(&Path::new(CORPUS).join("policies/definitions.yaml"));
    for suite in fs::read_dir(Path::new(CORPUS).join("suites")).unwrap().map(|entry| entry.unwrap().path()) {
        let cluster = format!("{}---\n{definitions}", read(&suite.join("cluster.yaml")));
        let cases = read(&suite.join("cases.jsonl"));
        let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        // `check` makes no request for a subresource.
        for case in cases.filter(|case| case["subresource"].is_null()) {
            let arguments = match case["operation"].as_str() {
                Some("UPDATE") => "--old old.json new.json",
                Some("DELETE") => "--delete old.json",
                _ => "new.json",
            };
            let (new, old) = (case["manifest"].to_string(), case["old"].to_string());
            let files = [("cluster.yaml", cluster.clone()), ("new.json", new), ("old.json", old)];
            let (status, output) = run(&format!("check --format json --cluster cluster.yaml {arguments}"), &files);
            assert_eq!(status, 0, "{}: {output}", case["name"]);
            let result: Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
            let (got, want) = (&result["response"]["auditAnnotations"], &case["expect"]["auditAnnotations"]);
            assert_eq!(got, want, "{}: {}", suite.display(), case["name"]);
            compared += 1;
        }
    }
    assert_eq!(compared, 41);
}

#[test]
fn a_crd_converts_from_the_input_and_from_a_suite() {
    let definition = crd("Box", "boxes", "None");
    for (size, status, verdict) in [(3, 0, "allow"), (6, 1, "deny")] {
        let object = custom("Box", "v1beta1", size);
        let cases = json!([
            {"name": "create", "object": object, "expect": verdict},
            {"name": "update", "object": object, "oldObject": custom("Box", "v1", 1), "expect": verdict},
        ]);
        let suite = suite(std::slice::from_ref(&definition), &cases);
        let files = [("all.yaml", format!("{object}\n---\n{definition}")), ("suite.json", suite)];
        assert_eq!(run("check all.yaml", &files).0, status);
        let (status, output) = run("test suite.json", &files);
        assert!(status == 0 && output.contains("2 passed"), "{output}");
    }
}

#[test]
fn what_cannot_be_converted_is_not_checked_whatever_the_failure_policy() {
    for (kind, plural) in [("Box", "boxes"), ("Jar", "jars")] {
        let with_webhook = vec![crd(kind, plural, "Webhook")];
        for (cluster, advice) in [(with_webhook, "conversion webhook"), (vec![], "give its CustomResourceDefinition")] {
            let object = custom(kind, "v1beta1", 3);
            let cases = ["allow", "deny"].map(|verdict| json!({"name": verdict, "object": object, "expect": verdict}));
            let all = cluster.iter().chain([&object]).map(|it| format!("---\n{it}\n")).collect::<Vec<_>>().concat();
            let files = [("all.yaml", all), ("suite.json", suite(&cluster, &json!(cases)))];
            for format in ["text", "json", "junit", "sarif", "github"] {
                let (status, output) = run(&format!("check --format {format} all.yaml"), &files);
                assert!(status == 2 && output.contains("cannot convert") && output.contains(advice), "{output}");
            }
            let (status, output) = run("test suite.json", &files);
            assert!(status == 2 && output.contains("0 passed, 0 failed, 2 errors"), "{output}");
        }
    }
}

#[test]
fn an_unconvertible_param_or_old_object_and_a_doubtful_exclusion_are_not_checked() {
    let binding = |policy| {
        let param = json!({"name": "a", "parameterNotFoundAction": "Allow"});
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding",
               "metadata": {"name": policy}, "spec": {"policyName": policy, "validationActions": ["Deny"], "paramRef": param}})
    };
    let (webhook, beta) = (crd("Crate", "crates", "Webhook"), custom("Crate", "v1beta1", 1));
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}});
    for (held, object, cause) in [
        (
            format!("{}\n---\n{webhook}\n---\n{beta}", binding("crate-param-v1")),
            &config_map,
            "cannot convert the param",
        ),
        (format!("{webhook}\n---\n{}", custom("Crate", "v1", 1)), &beta, "must be given as example.com/v1beta1"),
        (binding("crate-but-v2").to_string(), &beta, "not known whether Crate has that version"),
    ] {
        let files = [("held.yaml", format!("---\n{held}")), ("new.json", object.to_string())];
        let (status, output) = run("check --old held.yaml new.json", &files);
        assert!(status == 2 && output.contains(cause), "{output}");
    }
}

#[test]
fn a_signing_request_has_its_requester_and_an_update_keeps_it() {
    let by = |username| {
        json!({"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest", "metadata": {"name": "a"},
               "spec": {"signerName": "example.com/signer", "username": username}})
    };
    let cases = json!([
        {"name": "admin", "object": by("dev"), "expect": "deny"},
        {"name": "dev", "object": by("admin"), "user": {"username": "dev"}, "expect": "allow"},
    ]);
    let files = [
        ("dev.json", by("dev").to_string()),
        ("admin.json", by("admin").to_string()),
        ("suite.json", suite(&[], &cases)),
    ];
    for (arguments, expected) in [
        ("check dev.json", 1),
        ("check --as dev admin.json", 0),
        ("check --old dev.json admin.json", 0),
        ("check --as dev --old admin.json dev.json", 1),
        ("test suite.json", 0),
    ] {
        let (status, output) = run(arguments, &files);
        assert_eq!(status, expected, "{arguments}: {output}");
    }
}

#[test]
fn an_unchanged_update_of_a_stored_pod_keeps_its_generation() {
    let selector = json!({"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": "web", "uid": "u", "generation": 1, "resourceVersion": "7", "labels": {"app": "web"}},
        "spec": {"containers": [{"name": "web", "image": "web:1"}], "tolerations": [{"operator": "Exists"}],
                 "topologySpreadConstraints": [{"matchLabelKeys": ["app"], "labelSelector": selector}]},
    });
    for arguments in ["--delete", "--old pod.json"] {
        let arguments = format!("check --format json --with-object {arguments} pod.json");
        let output = run(&arguments, &[("pod.json", pod.to_string())]).1;
        let object = &serde_json::from_str::<Value>(output.lines().next().unwrap()).unwrap()["object"];
        assert_eq!(object["spec"]["topologySpreadConstraints"][0]["labelSelector"], selector);
        assert_eq!(
            (&object["metadata"]["generation"], &object["metadata"]["resourceVersion"]),
            (&json!(1), &json!("7"))
        );
    }
}
