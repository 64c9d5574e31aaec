//! What `check`, `test` and `review` show of mutating policies.

use serde_json::json;

use super::{POD, Run, SECRET, TRUSTED, celadmit, check, policy};

const SIDECAR_FIRST: &str =
    "[JSONPatch{op: 'add', path: '/spec/containers/0', value: {'name': 'proxy', 'image': 'envoy'}}]";
const LABEL: &str = "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}";
const BROKEN: &str = "Object{metadata: Object.metadata{labels: {'team': object.metadata.labels.missing}}}";

/// A mutating policy for a resource of the core group, and its binding.
fn mutating(name: &str, resource: &str, expression: &str, more: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": [resource]});
    let mutation = match expression.starts_with('[') {
        true => json!({"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}),
        false => json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}),
    };
    let params = match more.contains("paramKind") {
        true => ", paramRef: {name: login, namespace: default, parameterNotFoundAction: Allow}",
        false => "",
    };
    format!(
        "apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {{name: {name}}}
spec:
  matchConstraints: {{resourceRules: [{rule}]}}
  reinvocationPolicy: Never
  mutations: [{mutation}]
  {more}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {{name: {name}}}
spec: {{policyName: {name}{params}}}
---
"
    )
}

fn test(policies: &str, expect: &str, options: &[&str]) -> Run {
    let suite =
        format!("apiVersion: celadmit.dev/v1\nkind: Suite\ncases: [{{name: a, object: pod.yaml, expect: {expect}}}]");
    let arguments = [&["test", "--allow", "all", "--policies", "policy.yaml", "suite.yaml"], options].concat();
    celadmit(&arguments, &[("policy.yaml", policies), ("suite.yaml", &suite), ("pod.yaml", POD)])
}

#[test]
fn validation_sees_the_mutated_object() {
    let needs_team = policy("needs-team", "pods", "object.metadata.?labels.team.hasValue()", "");
    check(&needs_team, POD, "").assert_says(1, &["denied"]);
    let both = mutating("team", "pods", LABEL, "") + &needs_team;
    check(&both, POD, "").assert_says(0, &["1 passed, 0 denied; 1 mutated"]);
    let answer = check(&both, POD, "--format json --with-object").last_json();
    assert_eq!((&answer["mutated"], &answer["object"]["metadata"]["labels"]), (&json!(true), &json!({"team": "shop"})));
    check(&both, POD, "--explain=team").assert_says(0, &["mutating policy team: matched", "changed: Object{"]);
}

/// Each outcome is kube-apiserver v1.34.3's.
#[test]
fn a_json_patch_departs_from_the_rfc_as_the_api_servers_does() {
    const MARKED: &str = r#""subdomain":"marked""#;
    for (operations, status, expected) in [
        ("JSONPatch{op: 'test', path: '/spec/securityContext', value: null}", 0, MARKED),
        (
            "JSONPatch{op: 'add', path: '/spec/hostname', value: null}, \
             JSONPatch{op: 'test', path: '/spec/hostname', value: null}",
            0,
            MARKED,
        ),
        ("JSONPatch{op: 'replace', path: '', value: 3}", 0, MARKED),
        ("JSONPatch{op: 'add', path: '/spec/containers/-1/workingDir', value: '/a'}", 0, r#""workingDir":"/a""#),
        ("JSONPatch{op: 'remove', path: ''}", 1, "remove operation does not apply: doc is missing path"),
        (
            "JSONPatch{op: 'move', from: '/spec/containers/9', path: '/spec/hostname'}",
            1,
            "error in move for path: '9': Unable to access invalid index: 9: invalid index referenced",
        ),
        (
            "JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {1: 'a'}}",
            1,
            "could not marshal to JSON: unsupported type conversion from 'int' to string",
        ),
    ] {
        let patch = format!("[{operations}, JSONPatch{{op: 'add', path: '/spec/subdomain', value: 'marked'}}]");
        check(&mutating("patch", "pods", &patch, ""), POD, "--format json --with-object")
            .assert_says(status, &[expected]);
    }
}

#[test]
fn the_diff_names_each_policy_and_the_plugins() {
    let policies = mutating("sidecar", "pods", SIDECAR_FIRST, "") + &mutating("team", "pods", LABEL, "");
    check(&policies, POD, "--diff").assert_says(
        0,
        &[
            "mutated: in.yaml:1: Pod default/web [sidecar]\n  + spec.containers[0]: {\"image\":\"envoy\",",
            "[team]\n  + metadata.labels: {\"team\":\"shop\"}\n",
            "[the stock admission plugins] in the second pass\n  + spec.containers[0].volumeMounts: ",
        ],
    );
    let change =
        json!({"op": "add", "field": "metadata.labels", "pointer": "/metadata/labels", "after": {"team": "shop"}});
    assert_eq!(
        check(&policies, POD, "--diff --format json").last_json()["mutations"][1],
        json!({"policy": "team", "binding": "team", "pass": 1, "mutation": 0, "changes": [change]})
    );
}

#[test]
fn a_finding_points_at_where_its_field_is_written() {
    let sidecar = mutating("sidecar", "pods", SIDECAR_FIRST, "");
    let no_nginx = policy("no-nginx", "pods", "object.spec.containers.all(c, c.image != 'nginx')", "");
    let moved = check(&(sidecar.clone() + &no_nginx), POD, "");
    moved.assert_says(1, &["denied: in.yaml:10: ", "at spec.containers[2].image\n"]);
    let policies = sidecar + &policy("trusted", "pods", TRUSTED, "");
    check(&policies, POD, "").assert_says(1, &["denied: in.yaml:6: ", ", set by the mutating policy sidecar"]);
    assert_eq!(check(&policies, POD, "--format json").last_json()["violations"][0]["setBy"], "sidecar");
}

#[test]
fn the_pod_of_a_workload_is_mutated() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  template:\n    spec:\n      restartPolicy: Never
      containers:\n        - name: a\n          image: nginx\n";
    let no_nginx = policy("no-nginx", "pods", "object.spec.containers.all(c, c.image != 'nginx')", "");
    check(&(mutating("sidecar", "pods", SIDECAR_FIRST, "") + &no_nginx), job, "--pods --diff")
        .assert_says(1, &["Pod of Job default/a [sidecar]", "denied: in.yaml:10: Pod of Job"]);
}

#[test]
fn every_format_tells_of_a_denial_and_of_an_ignored_mutation() {
    for format in ["text", "json", "junit", "sarif", "github"] {
        let run = |more| check(&mutating("broken", "pods", BROKEN, more), POD, &format!("--format {format}"));
        let (denied, ignored) = (run(""), run("failurePolicy: Ignore"));
        assert_eq!((denied.status, ignored.status), (1, 0), "{format}");
        assert!(denied.output.contains("no such key: labels"), "{}", denied.output);
        assert!(ignored.output.contains("left out under failurePolicy: Ignore"), "{}", ignored.output);
    }
}

#[test]
fn a_diff_shows_no_value_of_a_secret() {
    let copy = "[JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}, \
                JSONPatch{op: 'move', from: '/data/password', path: '/metadata/annotations/copy'}]";
    let computed = |source: &str| {
        format!(
            "Object{{metadata: Object.metadata{{labels: {{'x': {source}.data.password.upperAscii().substring(0, 7)}}}}}}"
        )
    };
    let from_params = mutating("a", "pods", &computed("params"), "paramKind: {apiVersion: v1, kind: Secret}") + SECRET;
    for (policies, manifest) in [
        (mutating("a", "secrets", copy, ""), SECRET),
        (mutating("a", "secrets", &computed("object"), ""), SECRET),
        (from_params, POD),
    ] {
        for format in ["text", "json"] {
            let run = check(&policies, manifest, &format!("--diff --format {format}"));
            run.assert_says(0, &["[redacted]"]);
            run.assert_hides(&["hunter2", "aHVudGVyMg", "AHVUDGV"]);
        }
    }
    check(&mutating("a", "secrets", LABEL, ""), SECRET, "--diff").assert_says(0, &[r#"{"team":"shop"}"#]);
}

#[test]
fn what_did_not_run_is_noted() {
    let other = mutating("other", "pods", LABEL, "");
    let unbound = other.split("---").next().unwrap();
    check(unbound, POD, "").assert_says(0, &["did not run (--bind-unbound tries them): other"]);
    check(&other, SECRET, "").assert_says(0, &["mutating policies that matched nothing (--explain says why): other"]);
    let with_params = mutating("team", "pods", LABEL, "paramKind: {apiVersion: v1, kind: ConfigMap}");
    check(&with_params, POD, "").assert_says(0, &["no ConfigMap was given that team takes as its params"]);
    check(&with_params, &format!("{unbound}---\n{POD}"), "").assert_says(0, &["and so changed no object: other"]);
    celadmit(&["check", "--cluster", "other.yaml", "pod.yaml"], &[("other.yaml", unbound), ("pod.yaml", POD)])
        .assert_says(0, &["the MutatingAdmissionPolicy \"other\" is not compiled in"]);
}

#[test]
fn a_case_expects_an_object_some_fields_or_no_change() {
    let sidecar = mutating("sidecar", "pods", SIDECAR_FIRST, "");
    let whole = |image: &str| {
        format!(
            "{{object: {{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{containers: [{{name: proxy, \
             image: {image}}}, {{name: a, image: 'registry.example/a:1'}}, {{name: b, image: nginx}}]}}}}}}"
        )
    };
    for (expect, status, says) in [
        (whole("envoy").as_str(), 0, "1 passed"),
        (whole("other").as_str(), 1, r#"~ spec.containers[0].image: "other" -> "envoy""#),
        ("{fields: {'spec.containers[name=proxy].image': envoy, spec.hostPID: null}}", 0, "1 passed"),
        ("{fields: {'spec.containers[0].name': a}}", 1, r#"spec.containers[0].name: expected "a", found "proxy""#),
        ("{mutated: true}", 0, "1 passed"),
        ("{mutated: false}", 1, "note: sidecar changed:"),
        ("{fields: {'a..b': 1}}", 2, "must be a path"),
        ("{fields: {}}", 2, "at least one path"),
    ] {
        test(&sidecar, expect, &[]).assert_says(status, &[says]);
    }
    let denied = sidecar + &policy("trusted", "pods", TRUSTED, "");
    test(&denied, "{mutated: true}", &[]).assert_says(1, &["actual: deny"]);
    test(&denied, "{verdict: deny, mutated: true}", &[]).assert_says(0, &["1 passed"]);
}

#[test]
fn a_path_that_must_be_absent_is_one_that_the_kind_can_have() {
    let team = mutating("team", "pods", LABEL, "");
    for (path, status, says) in [
        ("spec.hostNetwork", 0, "1 passed"),
        ("spec.containers[name=absent].env[0].value", 0, "1 passed"),
        ("metadata.labels[a.b/c]", 0, "1 passed"),
        ("metadata.labels['team']", 1, "expected no such field, found \"shop\""),
        ("spec.hostNetwrk", 2, "no Pod has `spec.hostNetwrk`: there is no field `hostNetwrk`"),
        ("spec.containers.image", 2, "`image` follows a list"),
        ("spec.containers[nme=a]", 2, "there is no field `nme`"),
        ("metadata.labels.a.b/c", 2, "a key with a dot goes in brackets"),
    ] {
        test(&team, &format!("{{fields: {{\"{path}\": null}}}}"), &[]).assert_says(status, &[says]);
    }
}

#[test]
fn what_is_computed_from_a_secret_is_masked_as_a_key_and_as_a_name() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {key: aHVudGVyMnNlY3JldA==}}";
    let shouted = "object.data.key.upperAscii()";
    for (field, says) in [
        (format!("labels: {{{shouted}: 'a'}}"), "+ metadata.labels: {\"[redacted]\":"),
        (format!("labels: {{'a': {shouted}}}"), "Invalid value: \"[redacted]\""),
        (format!("name: {shouted}"), "Secret default/[redacted]"),
    ] {
        let policy = mutating("shout", "secrets", &format!("Object{{metadata: Object.metadata{{{field}}}}}"), "");
        check(&policy, secret, "--diff").assert_says(1, &[says]);
    }
}

#[test]
fn a_v1_policy_among_the_manifests_names_the_way_forward() {
    let team = mutating("team", "pods", LABEL, "");
    check(&team, &team.replace("v1beta1", "v1"), "").assert_says(2, &["out of the manifests", "--kubernetes 1.36"]);
}

#[test]
fn a_failed_mutation_counts_only_as_an_error() {
    let broken = mutating("broken", "pods", BROKEN, "");
    test(&broken, "{verdict: deny, policy: broken, error: true}", &[]).assert_says(0, &["1 passed"]);
    for expect in ["allow", "deny", "{mutated: false}"] {
        test(&broken, expect, &[]).assert_says(1, &["Deny by broken, on an evaluation error"]);
    }
}

#[test]
fn coverage_counts_the_mutations_that_changed_an_object() {
    let policies = mutating("team", "pods", LABEL, "") + &mutating("unused", "secrets", LABEL, "");
    test(&policies, "allow", &["--min-coverage", "100"]).assert_says(
        1,
        &["coverage: 1 of 2 mutations seen changing an object (50%)", "unused mutations[0] never seen changing"],
    );
}

#[test]
fn review_gives_a_patch_only_when_asked() {
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "1", "operation": "CREATE", "name": "a", "namespace": "default", "userInfo": {},
        "kind": {"group": "", "version": "v1", "kind": "ConfigMap"},
        "resource": {"group": "", "version": "v1", "resource": "configmaps"},
        "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "default"}},
    }});
    let (policies, review) = (mutating("team", "configmaps", LABEL, ""), review.to_string());
    let patch_type = |flags: &[&str]| {
        let arguments = [&["review", "--policies", "policy.yaml"], flags].concat();
        celadmit(&arguments, &[("policy.yaml", &policies), ("-", &review)]).last_json()["response"]["patchType"].take()
    };
    assert_eq!((patch_type(&[]), patch_type(&["--mutating"])), (json!(null), json!("JSONPatch")));
}
