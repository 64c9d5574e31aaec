//! `test`: its formats, its filter, files of several objects, and the warning that no policy matched.

use crate::repository::Repository;

/// A policy and its binding. `rest` goes into the policy's `spec`.
pub fn policy(name: &str, resources: &str, rest: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {name}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [{resources}]}}]
  {rest}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {name}}}
spec: {{policyName: {name}, validationActions: [Deny]}}
---
"
    )
}

pub fn suite(cases: &str) -> String {
    format!("apiVersion: celadmit.dev/v1\nkind: Suite\nmetadata: {{name: names}}\ncases:\n{cases}\n")
}

fn map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}")
}

fn with(cases: &str) -> Repository {
    let rest = "matchConditions: [{name: own, expression: \"request.name != 'exempt'\"}]
  validations: [{expression: \"request.name != 'bad'\", message: 'a <bad> name'}]";
    Repository::with(&[("p.yaml", &policy("names", "configmaps", rest)), ("t/s.yaml", &suite(cases))])
}

fn mixed() -> Repository {
    let (good, bad) = (map("good"), map("bad"));
    with(&format!(
        "- {{name: 'good (one)', object: {good}, expect: allow}}
- {{name: 'wrong & \"so\"', object: {bad}, expect: allow}}
- {{name: broken, object: {good}, expect: {{policy: absent}}}}"
    ))
}

const TEST: &str = "test --policies p.yaml t";

#[test]
fn json_has_a_line_for_each_case_and_for_what_is_outside_them() {
    let repository = mixed();
    repository.write("t/unreadable.yaml", "- [");
    repository.write("t/rules.rego", "package x\ntest_true if true\ntodo_test_later if false\n");
    let run = repository.run(&format!("{TEST} --format json --min-coverage 100"));
    run.says(2, &["1 failed"]);
    let lines = run.json_lines();
    let kinds = Vec::from_iter(lines.iter().map(|line| line["result"].as_str().or(line["type"].as_str()).unwrap()));
    assert_eq!(kinds.join(" "), "passed skipped passed failed error error coverage summary");
    assert!(lines[3]["message"].as_str().unwrap().contains("a <bad> name"));
    assert_eq!((&lines[3]["suite"], &lines[3]["line"]), (&"names".into(), &6.into()));
    assert_eq!((&lines[7]["errors"], &lines[7]["status"]), (&2.into(), &2.into()));
}

#[test]
fn junit_holds_failures_errors_and_coverage() {
    let repository = mixed();
    repository.write("t/unreadable.yaml", "- [");
    let run = repository.run(&format!("{TEST} --format junit --min-coverage 100 --filter wrong|broken"));
    run.says(
        2,
        &[
            r#"<testsuites tests="5" failures="2" errors="2" skipped="1">"#,
            r#"<testcase name="wrong &amp; &quot;so&quot;" classname="names" file="t/s.yaml" line="6"><failure"#,
            "a &lt;bad&gt; name",
            r#"<skipped message="left out by --filter"/>"#,
            r#"<testcase name="coverage" classname="celadmit test"><failure"#,
        ],
    );
    assert!(run.stdout.starts_with("<?xml") && run.stdout.ends_with("</testsuites>\n"));
}

#[test]
fn no_format_shows_a_secret() {
    let rule = "validations: [{expression: 'false', messageExpression: \"'it is ' + string(object.data.key)\"}]";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: hunter2hunter2}}";
    let cases = suite(&format!("- {{name: a, object: {secret}, expect: allow}}"));
    let repository = Repository::with(&[("p.yaml", &policy("leak", "secrets", rule)), ("t/s.yaml", &cases)]);
    for format in ["text", "json", "junit"] {
        repository.run(&format!("{TEST} --format {format}")).says(1, &["redacted"]).lacks("hunter2").lacks("aHVudGVy");
    }
}

#[test]
fn a_filter_counts_what_it_leaves_out() {
    let repository = mixed();
    for (filter, status, text) in [
        ("(one)", 0, "1 passed, 0 failed, 2 left out by --filter\n"),
        ("^good|^wrong", 1, "1 passed, 1 failed, 1 left out"),
        ("names", 2, "1 passed, 1 failed, 1 error"),
        ("absent[", 2, "matches no suite and no case"),
        ("good --min-coverage 100", 1, "the cases that --filter left out add nothing"),
    ] {
        repository.run(&format!("{TEST} --filter {filter}")).says(status, &[text]);
    }
}

#[test]
fn each_object_of_a_file_is_judged_or_some_are_picked() {
    let (good, bad) = (map("good"), map("bad"));
    let list = format!("object: {{apiVersion: v1, kind: List, items: [{good}, {bad}]}}");
    for (fields, status, text) in [
        ("object: ../two.yaml", 1, "FAILED  a [ConfigMap bad]"),
        (list.as_str(), 1, "ok      a [ConfigMap good]"),
        ("oldObject: ../two.yaml", 1, "1 passed, 1 failed"),
        ("object: ../two.yaml, select: {name: good}", 0, "1 passed, 0 failed"),
        ("object: ../two.yaml, select: {kind: Pod}", 2, "matches none of the objects: ConfigMap good, ConfigMap bad"),
        ("object: ../two.yaml, oldObject: ../reversed.yaml", 1, "1 passed, 1 failed"),
        ("object: ../one.yaml, oldObject: ../reversed.yaml", 0, "ok      a\n"),
        ("object: ../two.yaml, oldObject: ../one.yaml", 2, "`oldObject` holds no object for ConfigMap bad"),
        ("object: ../one.yaml, oldObject: ../twice.yaml", 2, "holds several objects for ConfigMap good"),
        ("object: ../twice.yaml", 0, "a [ConfigMap good #2]"),
        ("object: ../empty.yaml", 2, "holds no object"),
        ("object: {apiVersion: v1, kind: List, items: []}", 2, "holds no object"),
    ] {
        let repository = with(&format!("- {{name: a, {fields}, expect: allow}}"));
        for (name, [first, second]) in [("two", [&good, &bad]), ("reversed", [&bad, &good]), ("twice", [&good, &good])]
        {
            repository.write(&format!("{name}.yaml"), format!("---\n{first}\n---\n{second}\n---\n"));
        }
        repository.write("one.yaml", &good);
        repository.write("empty.yaml", "# nothing\n---\n");
        repository.run(TEST).says(status, &[text]);
    }
}

#[test]
fn an_allow_that_no_policy_matched_draws_a_warning() {
    let workload =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: []}}}}";
    let labels = "labels: {pod-security.kubernetes.io/warn: baseline}";
    let guarded =
        format!("{workload}, cluster: [{{apiVersion: v1, kind: Namespace, metadata: {{name: default, {labels}}}}}]");
    for (object, expect, status, text) in [
        (workload, "allow", 0, Some("no policy matched it (none has a rule for CREATE of deployments in apps/v1)")),
        (&*map("exempt"), "allow", 0, Some("(names was skipped: a match condition is false)")),
        (&*map("exempt"), "{matched: false}", 0, None),
        (&*map("good"), "allow", 0, None),
        (&*guarded, "allow", 0, None),
        (&*map("good"), "{matched: false}", 1, Some("no policy to match, and these did: names")),
        (&*map("exempt"), "{verdict: allow, matched: true}", 1, Some("a policy to match, and none did")),
        (&*map("bad"), "{verdict: deny, matched: false}", 2, Some("`matched: false` expects `allow`")),
    ] {
        let run = with(&format!("- {{name: a, object: {object}, expect: {expect}}}")).run(TEST);
        run.says(status, text.as_slice());
        if text.is_none() {
            run.lacks("no policy matched");
        }
    }
}
