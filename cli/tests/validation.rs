//! `check` and `test` refuse what the API server's own validation refuses.
#![cfg(test)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: self.min <= self.max, message: min is over max, fieldPath: .min}]
              properties:
                min: {type: integer, default: 1}
                max: {type: integer, default: 5, maximum: 10}
";

/// `min` is in line 6.
fn pool(min: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Pool\nmetadata: {{name: a}}\nspec:\n  max: 5\n  min: {min}\n")
}

/// The image is in line 12.
fn deployment(label: &str, image: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web}}\nspec:\n  replicas: 9\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web, tier: {label}}}}}\n    \
         spec:\n      containers:\n        - name: c\n          image: {image}\n"
    )
}

/// Runs among `files`, `crd.yaml` and `few.yaml`. Gives the status, the output, and the output with the errors.
fn celadmit(arguments: &str, files: &[(&str, &str)]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("crd.yaml", CRD), ("few.yaml", include_str!("policies/few.yaml"))].iter().chain(files) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let run =
        Command::new(env!("CARGO_BIN_EXE_celadmit")).args(arguments.split(' ')).current_dir(&folder).output().unwrap();
    let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (run.status.code().unwrap(), output.clone(), output + &errors)
}

#[track_caller]
fn assert_says(arguments: &str, files: &[(&str, &str)], status: i32, parts: &[&str]) -> String {
    let (found, _, said) = celadmit(arguments, files);
    assert!(found == status && parts.iter().all(|part| said.contains(part)), "{arguments}: status {found}\n{said}");
    said
}

fn records(arguments: &str, files: &[(&str, &str)]) -> Vec<Value> {
    let (_, output, _) = celadmit(&format!("check --format json {arguments}"), files);
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_rules_of_a_crd_run_wherever_it_comes_from() {
    let message = r#"invalid: a.yaml:6: Pool default/a: spec.min: Invalid value: "object": min is over max"#;
    for source in ["--policies crd.yaml", "--cluster crd.yaml", "crd.yaml"] {
        let arguments = format!("check a.yaml {source}");
        assert_says(&arguments, &[("a.yaml", &pool("7"))], 1, &[message, "1 denied (1 as invalid)"]);
        assert!(!assert_says(&arguments, &[("a.yaml", &pool("2"))], 0, &[]).contains("warning"));
    }
}

#[test]
fn each_format_points_at_the_line_of_a_cause() {
    for (format, part) in [
        ("json", r#""field":"spec.min","line":6"#),
        ("sarif", r#""startLine":6"#),
        ("github", "::error file=a.yaml,line=6,title=celadmit/invalid::"),
        ("junit", r#"<failure type="celadmit/invalid""#),
        ("junit", "invalid: a.yaml:6:"),
    ] {
        assert_says(
            &format!("check --policies crd.yaml --format {format} a.yaml"),
            &[("a.yaml", &pool("7"))],
            1,
            &[part],
        );
    }
}

#[test]
fn the_response_is_the_422_and_the_policies_findings_are_listed() {
    let record = &records("--policies few.yaml a.yaml", &[("a.yaml", &deployment("'a b'", "web"))])[0];
    let status = &record["response"]["status"];
    assert_eq!(
        (&status["code"], &status["reason"], &record["passed"]),
        (&json!(422), &json!("Invalid"), &json!(false))
    );
    assert_eq!(status["details"]["causes"][0]["field"], "spec.template.labels");
    assert_eq!((&record["causes"][0]["line"], &record["violations"][0]["policy"]), (&json!(8), &json!("few")));
}

#[test]
fn a_cause_finds_its_line_where_the_servers_path_is_not_the_files() {
    let set = deployment("a", "web").replace("Deployment", "StatefulSet")
        + "      volumes:\n        - {name: a}\n        - {name: B}\n  volumeClaimTemplates:\n    - metadata: {name: c}\n      \
           spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: 80}]\n  clusterIP: x\n";
    let crd = CRD.replace("maximum: 10", "not: {enum: [5]}");
    for (manifest, field, line) in [
        (&*set, "spec.template.spec.volumes[2].name", 15),
        (service, "spec.clusterIPs[0]", 6),
        (&pool("1"), "<nil>", 5),
    ] {
        let cause = &records("--cluster crd.yaml a.yaml", &[("a.yaml", manifest), ("crd.yaml", &crd)])[0]["causes"][0];
        assert_eq!((&cause["field"], &cause["line"]), (&json!(field), &json!(line)));
    }
}

#[test]
fn a_wrong_type_is_a_cause_unless_validation_is_off() {
    let files = [("a.yaml", &*pool("many"))];
    assert_eq!(records("--policies crd.yaml a.yaml", &files)[0]["causes"][0]["reason"], "FieldValueTypeInvalid");
    assert_says("check --policies crd.yaml --no-validate a.yaml", &files, 2, &["must be an integer"]);
}

#[test]
fn nothing_is_validated_for_a_delete_or_when_asked() {
    for flag in ["--no-validate", "--delete"] {
        assert_says(&format!("check --policies crd.yaml {flag} a.yaml"), &[("a.yaml", &pool("7"))], 0, &["1 passed"]);
    }
}

#[test]
fn a_rule_that_fails_on_an_unchanged_value_is_a_warning() {
    let (files, arguments) = ([("a.yaml", &*pool("7"))], "--policies crd.yaml --old a.yaml a.yaml");
    assert_says(&format!("check {arguments}"), &files, 0, &["warning: a.yaml:6:", "(1 with warnings)"]);
    let record = &records(arguments, &files)[0];
    assert_eq!(record["response"]["warnings"], json!([r#"spec.min: Invalid value: "object": min is over max"#]));
}

#[test]
fn a_broken_rule_is_reported_once_for_its_crd_and_on_each_record() {
    let (crd, pools) = (CRD.replace("self.max", "self.most"), [pool("7"), pool("8")].join("---\n"));
    let files = [("crd.yaml", &*crd), ("a.yaml", &*pools)];
    let said = assert_says("check --cluster crd.yaml a.yaml", &files, 0, &["crd.yaml:18: ", "concerns 2 objects"]);
    assert_eq!(said.matches("were not evaluated").count(), 1);
    let records = records("--cluster crd.yaml a.yaml", &files);
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["notEvaluated"]["crd"])), ["pools.example.com"; 2]);
    assert_eq!(records[0]["response"].get("warnings"), None);
}

#[test]
fn the_pod_of_a_workload_adds_only_faults_of_its_own() {
    let said = assert_says("check --pods a.yaml", &[("a.yaml", &deployment("a", "''"))], 1, &["a.yaml:12: Deployment"]);
    assert_eq!(said.matches("invalid: ").count(), 1);
    assert_says("check --pods a.yaml", &[("a.yaml", &deployment("a", "'web '"))], 1, &["a.yaml:12: Pod of Deployment"]);
    let long = deployment("a", "web").replace("{name: web}", &format!("{{name: {}}}", "a".repeat(253)));
    assert_says("check --pods a.yaml", &[("a.yaml", &long)], 0, &["2 passed"]);
}

#[test]
fn a_cause_does_not_show_a_secrets_value() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {b: 'hunter 2000'}}, stringData: {c: 'hunter 2000'}}";
    for format in ["text", "json"] {
        let said = assert_says(&format!("check --format {format} a.yaml"), &[("a.yaml", secret)], 1, &["[redacted]"]);
        assert!(!said.contains("hunter"), "{said}");
    }
    let advised = "{apiVersion: v1, kind: Secret, metadata: {name: a}, type: kubernetes.io/basic-auth, stringData: {c: password}}";
    assert!(!assert_says("check a.yaml", &[("a.yaml", advised)], 1, &["password"]).contains("[redacted]"));
}

#[test]
fn a_suite_validates_only_where_it_asks() {
    let broken = CRD.replace("self.max", "self.most");
    for (suite, case, status, part) in [
        ("", "object: bad.yaml, expect: allow", 0, "1 passed"),
        ("validate: true,", "object: bad.yaml, validate: false, expect: allow", 0, "1 passed"),
        ("validate: true,", "object: bad.yaml, expect: allow", 1, "FieldValueInvalid at spec.min"),
        ("", "object: bad.yaml, validate: true, expect: deny", 0, "1 passed"),
        (
            "validate: true,",
            "object: bad.yaml, expect: {cause: {field: spec.min, messageContains: over}}",
            0,
            "1 passed",
        ),
        ("validate: true,", "object: bad.yaml, expect: {cause: {reason: FieldValueRequired}}", 1, "cause.reason"),
        ("validate: true,", "object: good.yaml, expect: {cause: {field: spec.min}}", 1, "found no fault"),
        ("validate: true,", "object: bad.yaml, expect: {verdict: deny, policy: few}", 1, "no policy sees"),
        (
            "validate: true,",
            "object: bad.yaml, oldObject: bad.yaml, expect: {verdict: warn, messageContains: over}",
            0,
            "1 passed",
        ),
        ("validate: true,", "object: bad.yaml, oldObject: bad.yaml, expect: allow", 1, "Warn by validation"),
        ("validate: true,", "object: good.yaml, cluster: [broken.yaml], expect: allow", 2, "were not evaluated"),
        ("", "object: bad.yaml, expect: {cause: {field: spec.min}}", 2, "`validate: true`"),
        ("validate: true,", "object: bad.yaml, expect: {cause: {reason: Invalid}}", 2, "`FieldValueInvalid`"),
        ("validate: true,", "object: bad.yaml, expect: {verdict: allow, cause: {}}", 2, "beside `cause`"),
    ] {
        let text = format!(
            "{{apiVersion: celadmit.dev/v1, kind: Suite, {suite} cluster: [crd.yaml], cases: [{{name: a, {case}}}]}}"
        );
        let files = [("s.yaml", &*text), ("bad.yaml", &pool("7")), ("good.yaml", &pool("2")), ("broken.yaml", &broken)];
        assert_says("test --policies few.yaml s.yaml", &files, status, &[part]);
    }
}
