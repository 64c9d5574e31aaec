use serde_json::json;

use super::{POD, SECRET, TRUSTED, check, policy};

const ALIASED: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  initContainers:
    - &base
      name: a
      image: nginx
  containers:
    - <<: *base
      name: b
";
const JSON: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
  "spec": {"containers": [
    {"name": "a",
     "image": "nginx"}]}}"#;
const CRON_JOB: &str = "\
apiVersion: batch/v1
kind: CronJob
metadata: {name: web}
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: a
              image: nginx
";
const STATEFUL_SET: &str = "\
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  volumeClaimTemplates: [{metadata: {name: data}}]
  template:
    spec:
      containers: [{name: a, image: nginx}]
      volumes:
        - name: host
          hostPath: {path: /}
        - name: other
          emptyDir: {}
";

#[test]
fn a_violation_points_at_the_line_of_its_field() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n- {}", POD.replace('\n', "\n  "));
    let team = "'a.example/team' in object.metadata.labels";
    let labelled = POD.replace("  name: web\n", "  name: web\n  labels:\n    a.example/team: x\n");
    for (expression, manifests, field, line) in [
        (TRUSTED, POD, "spec.containers[1].image", 10),
        (TRUSTED, &format!("{SECRET}---\n{POD}"), "spec.containers[1].image", 16),
        (TRUSTED, &POD.replace('\n', "\r\n"), "spec.containers[1].image", 10),
        (TRUSTED, &list, "spec.containers[1].image", 13),
        (TRUSTED, ALIASED, "spec.containers[0].image", 8),
        (TRUSTED, JSON, "spec.containers[0].image", 4),
        (TRUSTED, CRON_JOB, "spec.containers[0].image", 13),
        ("object.spec.volumes.all(v, !has(v.hostPath))", STATEFUL_SET, "spec.volumes[1].hostPath", 11),
        ("object.spec.containers.all(c, has(c.livenessProbe))", POD, "spec.containers[0].livenessProbe", 7),
        ("object.spec.containers.all(c, c.imagePullPolicy != 'Always')", POD, "spec.containers[1].imagePullPolicy", 9),
        (&format!("!({team})"), &labelled, "metadata.labels[a.example/team]", 6),
    ] {
        let found = check(&policy("p", "pods", expression, ""), manifests, "--pods --format json").last_json();
        let violation = &found["violations"][0];
        assert_eq!((&violation["fields"][0], &violation["line"]), (&json!(field), &json!(line)), "{manifests}");
        assert!(!found["response"].to_string().contains(field), "{found}");
    }
}

#[test]
fn a_secrets_data_is_found_in_its_string_data() {
    let policies = policy("p", "secrets", "object.data.password.size() > 20", "");
    check(&policies, SECRET, "").assert_says(1, &["in.yaml:5: Secret default/login: refused [p] at data.password\n"]);
}

#[test]
fn each_format_has_the_line_and_the_field() {
    for (format, parts) in [
        ("text", ["denied: in.yaml:10: ", "refused [p] at spec.containers[1].image\n"]),
        ("junit", ["denied: in.yaml:10: ", "refused [p] at spec.containers[1].image&#10;"]),
        ("sarif", [r#""startLine":10"#, "refused (at spec.containers[1].image)"]),
        ("github", ["::error file=in.yaml,line=10,", "refused (at spec.containers[1].image)\n"]),
    ] {
        check(&policy("p", "pods", TRUSTED, ""), POD, &format!("--format {format}")).assert_says(1, &parts);
    }
}

#[test]
fn a_violation_with_no_field_stays_at_the_object() {
    let policies = policy("p", "pods", "request.userInfo.username == 'root'", "");
    check(&policies, POD, "").assert_says(1, &["denied: in.yaml:1: Pod default/web: refused [p]\n"]);
}
