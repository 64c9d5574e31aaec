//! Pod Security, which applies only when a flag asks for it.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::Server;
use crate::{TRUSTED, plain, review};

const ENFORCE: &str = "pod-security.kubernetes.io/enforce";

fn file(folder: &TempDir, contents: &Value) -> String {
    let path = folder.path().join("file.json");
    std::fs::write(&path, contents.to_string()).unwrap();
    path.to_str().unwrap().into()
}

fn namespace(name: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

fn host_pid(namespace: &str) -> Value {
    let mut review = review(TRUSTED);
    review["request"]["namespace"] = namespace.into();
    review["request"]["object"]["spec"]["hostPID"] = true.into();
    review
}

fn answer(server: &Server, review: &Value) -> Value {
    server.client().post("/validate", &review.to_string()).response()
}

fn series(server: &Server) -> Vec<String> {
    let text = server.client().get("/metrics").body;
    let mut lines: Vec<_> = text.lines().filter(|line| line.starts_with("pod_security_")).map(Into::into).collect();
    lines.sort();
    lines
}

#[test]
fn labels_count_only_with_the_flag_and_a_level_needs_none() {
    let folder = TempDir::new().unwrap();
    let state = file(&folder, &namespace("shop", json!({ENFORCE: "baseline"})));
    for (flags, expected) in [
        (&[][..], [true, true]),
        (&["--pod-security"], [false, true]),
        (&["--pod-security", "baseline:v1.30"], [false, false]),
    ] {
        let server = plain(&[flags, &["--cluster", &state]].concat());
        assert_eq!(["shop", "other"].map(|name| answer(&server, &host_pid(name))["allowed"] == true), expected);
        assert_eq!(series(&server).is_empty(), flags.is_empty());
    }
}

#[test]
fn a_configuration_applies_by_itself_and_requests_cannot_add_series() {
    let folder = TempDir::new().unwrap();
    let configuration = json!({
        "apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration",
        "defaults": {"enforce": "baseline", "enforce-version": "v1.999"}, "exemptions": {"namespaces": ["free"]},
    });
    let server = plain(&["--admission-config", &file(&folder, &configuration)]);
    assert_eq!(answer(&server, &host_pid("free"))["allowed"], true);
    for subresource in ["one", "two"] {
        let mut review = host_pid("shop");
        review["request"]["subResource"] = subresource.into();
        assert_eq!(answer(&server, &review)["allowed"], false);
    }
    assert_eq!(
        series(&server),
        [
            r#"pod_security_evaluations_total{decision="deny",mode="enforce",policy_level="baseline",policy_version="future",request_operation="create",resource="pod",subresource="(other)"} 2"#,
            r#"pod_security_exemptions_total{request_operation="create",resource="pod",subresource=""} 1"#,
        ]
    );
}

#[test]
fn a_bad_label_is_counted_as_an_error() {
    let folder = TempDir::new().unwrap();
    let server = plain(&["--pod-security", "--cluster", &file(&folder, &namespace("shop", json!({ENFORCE: "x"})))]);
    assert_eq!(answer(&server, &review(TRUSTED))["allowed"], false);
    let error =
        r#"pod_security_errors_total{fatal="false",request_operation="create",resource="pod",subresource=""} 1"#;
    assert_eq!(series(&server)[0], error);
}

#[test]
fn a_stricter_label_warns_about_all_the_pods_of_the_files() {
    let pod = |number| {
        let mut pod = host_pid("shop")["request"]["object"].take();
        pod["metadata"]["name"] = format!("web-{number:03}").into();
        pod
    };
    let folder = TempDir::new().unwrap();
    let pods = json!({"apiVersion": "v1", "kind": "List", "items": (0..300).map(pod).collect::<Vec<_>>()});
    let server = plain(&["--pod-security", "--cluster", &file(&folder, &pods)]);
    let mut review = review(TRUSTED);
    let request = &mut review["request"];
    request["kind"]["kind"] = "Namespace".into();
    request["resource"]["resource"] = "namespaces".into();
    request["name"] = "shop".into();
    request["operation"] = "UPDATE".into();
    request["object"] = namespace("shop", json!({ENFORCE: "baseline"}));
    request["oldObject"] = namespace("shop", json!({}));
    assert_eq!(
        answer(&server, &review)["warnings"],
        json!([
            r#"existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest""#,
            "web-000 (and 299 other pods): host namespaces",
        ])
    );
}
