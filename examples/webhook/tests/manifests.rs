//! What `manifests` prints for this binary's policies and handlers.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(flags: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_webhook")).arg("manifests").args(flags).output().unwrap()
}

fn printed(flags: &[&str]) -> Vec<Value> {
    let output = run(flags);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    text.split("\n---\n").map(|document| serde_yaml::from_str(document).unwrap()).collect()
}

fn find<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap()
}

fn webhooks(objects: &[Value]) -> Vec<&Value> {
    objects.iter().filter_map(|object| object["webhooks"].as_array()).flatten().collect()
}

#[test]
fn objects_come_in_the_order_to_apply_them() {
    let (access, workload) =
        ("ServiceAccount ClusterRole ClusterRoleBinding", "Deployment Service PodDisruptionBudget");
    let cases: [(&[&str], String); 5] = [
        (&[], format!("Namespace {access} Secret {workload}")),
        (&["--namespace", "kube-system"], format!("{access} Secret {workload}")),
        (&["--namespace", "default"], format!("{access} Secret {workload}")),
        (&["--url", "https://127.0.0.1:8443"], format!("Namespace {access} Secret")),
        (
            &["--certificates", "cert-manager"],
            format!("Namespace {access} Issuer Certificate Issuer Certificate {workload}"),
        ),
    ];
    for (flags, expected) in cases {
        let objects = printed(flags);
        let kinds: Vec<_> = objects.iter().map(|object| object["kind"].as_str().unwrap()).collect();
        assert_eq!(kinds.join(" "), expected + " ValidatingWebhookConfiguration MutatingWebhookConfiguration");
    }
}

#[test]
fn the_policies_share_one_entry_and_each_handler_has_its_own() {
    let objects = printed(&[]);
    let [policies, validating, mutating] = webhooks(&objects).try_into().unwrap();
    assert_eq!(policies["clientConfig"]["service"]["path"], "/validate");
    let rule = json!({
        "apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "scope": "*",
    });
    assert_eq!(policies["rules"], json!([rule]));
    assert_eq!([&policies["failurePolicy"], &policies["sideEffects"]], ["Fail", "None"]);
    assert_eq!(policies.get("matchConditions"), None);
    for handler in [validating, mutating] {
        assert!(handler["clientConfig"]["service"]["path"].as_str().unwrap().starts_with("/handlers/"));
        assert_eq!(handler["sideEffects"], "NoneOnDryRun");
    }
}

#[test]
fn every_entry_leaves_out_the_excluded_namespaces() {
    let cases: [(&[&str], &[&str]); 3] = [
        (&[], &["celadmit-system", "kube-system"]),
        (&["--include-kube-system", "--exclude-namespace", "a"], &["a", "celadmit-system"]),
        (&["--include-kube-system", "--namespace", "kube-system"], &["kube-system"]),
    ];
    for (flags, expected) in cases {
        let requirement = json!({ "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": expected });
        for webhook in webhooks(&printed(flags)) {
            assert_eq!(webhook["namespaceSelector"], json!({ "matchExpressions": [requirement] }));
        }
    }
}

#[test]
fn the_role_only_reads_what_the_policies_need() {
    let objects = printed(&[]);
    let rules = find(&objects, "ClusterRole")["rules"].as_array().unwrap();
    assert!(rules.contains(&json!({ "apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "watch"] })));
    for word in ["*", "secrets", "create"] {
        assert!(!json!(rules).to_string().contains(word), "{word}");
    }
}

#[test]
fn a_url_takes_the_place_of_the_service() {
    let objects = printed(&["--url", "https://[::1]:8443/", "--timeout", "3"]);
    assert_eq!(webhooks(&objects)[0]["clientConfig"]["url"], "https://[::1]:8443/validate");
    assert_eq!(webhooks(&objects)[0]["timeoutSeconds"], 3);
}

#[test]
fn an_update_keeps_the_ca_and_prints_no_secret() {
    use base64::Engine;

    let first = printed(&[]);
    let decoded = |key| {
        base64::engine::general_purpose::STANDARD.decode(find(&first, "Secret")["data"][key].as_str().unwrap()).unwrap()
    };
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/manifests-ca.crt");
    std::fs::write(path, decoded("ca.crt")).unwrap();
    let kept: Vec<_> = first.iter().filter(|object| object["kind"] != "Secret").cloned().collect();
    assert_eq!(printed(&["--ca-bundle", path]), kept);

    std::fs::write(path, [decoded("ca.crt"), decoded("tls.key")].concat()).unwrap();
    assert!(String::from_utf8_lossy(&run(&["--ca-bundle", path]).stderr).contains("it holds a private key"));
}

#[test]
fn notes_go_to_standard_error_and_into_comments() {
    let output = run(&[]);
    let text = String::from_utf8(output.stdout).unwrap();
    let comments: String = text.lines().filter(|line| line.starts_with('#')).collect();
    for words in ["placeholder", "private key", "kube-system, which narrows", "pinned-images"] {
        assert!(comments.contains(words) && String::from_utf8_lossy(&output.stderr).contains(words), "{words}");
    }
}

#[test]
fn names_that_yaml_1_1_would_misread_are_quoted() {
    for name in ["no", "on", "y", "null", "012", "1e3", "2024-01-01"] {
        let text = String::from_utf8(run(&["--namespace", name]).stdout).unwrap();
        assert!(text.contains(&format!("namespace: \"{name}\"\n")), "{name}");
    }
}

#[test]
fn bad_flags_print_nothing() {
    let cases: [&[&str]; 13] = [
        &["--name", "Upper"],
        &["--name", "1st"],
        &["--namespace", "a.b"],
        &["--exclude-namespace", ""],
        &["--image", ""],
        &["--replicas", "0"],
        &["--timeout", "31"],
        &["--url", "http://localhost"],
        &["--url", "https://localhost/path"],
        &["--url", "https://localhost:99999"],
        &["--url", "https://localhost", "--replicas", "3"],
        &["--ca-bundle", "Cargo.toml"],
        &["--ca-bundle", "missing.crt"],
    ];
    for flags in cases {
        let output = run(flags);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{flags:?}");
    }
}

#[test]
fn pod_security_is_registered_granted_and_configured_only_when_asked() {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("configuration.json");
    let with = |level| {
        let configuration = json!({
            "apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration",
            "defaults": {"warn": level},
        });
        std::fs::write(&path, configuration.to_string()).unwrap();
        let objects = printed(&["--pod-security", "baseline", "--admission-config", path.to_str().unwrap()]);
        assert_eq!(find(&objects, "ConfigMap")["data"]["configuration.json"], configuration.to_string());
        objects
    };
    let (objects, changed, without) = (with("restricted"), with("baseline"), printed(&[]));
    let template = |objects| find(objects, "Deployment")["spec"]["template"].clone();
    assert_ne!(template(&objects)["metadata"], template(&changed)["metadata"]);
    let pod = &template(&objects)["spec"];
    let flags = json!(["--pod-security", "baseline:latest", "--admission-config", "/pod-security/configuration.json"]);
    assert!(pod["containers"][0]["args"].as_array().unwrap().ends_with(flags.as_array().unwrap()));
    assert_eq!(pod["containers"][0]["volumeMounts"][1]["mountPath"], "/pod-security");
    assert_eq!(pod["volumes"][1]["configMap"]["name"], find(&objects, "ConfigMap")["metadata"]["name"]);

    let list_pods = json!({"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]});
    for (objects, expected) in [(&objects, true), (&without, false)] {
        assert_eq!(find(objects, "ClusterRole")["rules"].as_array().unwrap().contains(&list_pods), expected);
        for resource in ["pods/ephemeralcontainers", "namespaces", "cronjobs", "deployments", "podtemplates"] {
            assert_eq!(webhooks(objects)[0]["rules"].to_string().contains(resource), expected, "{resource}");
        }
    }
}
