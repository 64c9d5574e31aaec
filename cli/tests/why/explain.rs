use serde_json::json;

use super::{POD, SECRET, TRUSTED, celadmit, check, policy};

const CLAUSE: &str = "c.image.startsWith('registry.example/')";

fn three_policies() -> String {
    let others = ["one", "two"].map(|name| policy(name, "services", "false", ""));
    policy("trusted", "pods", TRUSTED, "") + &others.concat()
}

#[test]
fn the_deciding_clause_is_underlined_and_skipped_policies_share_a_line() {
    let underline = format!(" {} false\n", "^".repeat(CLAUSE.len()));
    check(&three_policies(), POD, "--explain").assert_says(
        1,
        &[
            "--> policy.yaml:6\n        |\n      6 | object.spec",
            &underline,
            "`c.image` (spec.containers[1].image) is \"nginx\"\n",
            "\n  2 policies skipped: one, two (no rule matches the request)\n",
        ],
    );
}

#[test]
fn variables_are_followed() {
    let variables = format!("variables: [{{name: trusted, expression: {TRUSTED:?}}}]");
    let run = check(&policy("p", "pods", "variables.trusted", &variables), POD, "--explain");
    run.assert_says(1, &["--> policy.yaml:7\n", "in `variables.trusted`", "is \"nginx\""]);
}

#[test]
fn it_can_be_narrowed_to_a_policy() {
    let run = check(&three_policies(), POD, "--explain=one");
    run.assert_says(1, &["  policy one: skipped: no rule matches the request\n"]);
    run.assert_hides(&["policy two", "policy trusted", "policies skipped"]);
    check(&three_policies(), POD, "--explain=trusetd").assert_says(2, &["did you mean \"trusted\"?"]);
    check(&three_policies(), POD, "--explain trusted").assert_says(2, &["write --explain=trusted"]);
}

#[test]
fn json_lists_every_policy_and_has_the_parts() {
    let explanation = &check(&three_policies(), POD, "--format json --explain").last_json()["explanation"];
    assert_eq!([0, 1, 2].map(|at| &explanation[at]["course"]), ["skipped", "ran", "skipped"]);
    let validation = &explanation[1]["validations"][0];
    assert_eq!((&validation["result"], &validation["fields"]), (&json!("fail"), &json!(["spec.containers[1].image"])));
    let parts = validation["excerpts"][0]["parts"].as_array().unwrap();
    let part = |text| parts.iter().find(|part| part["text"] == text).unwrap();
    assert_eq!((&part(CLAUSE)["decides"], &part(CLAUSE)["value"]), (&json!(true), &json!("false")));
    assert_eq!(part("c.image")["value"], "\"nginx\"");
}

#[test]
fn secrets_stay_masked_in_computed_parts() {
    let of_params = "paramKind: {apiVersion: v1, kind: Secret}";
    for (source, more) in [("object", ""), ("oldObject", ""), ("params", of_params)] {
        for expression in [
            "X.data.password == 'a'",
            "X.data.password.upperAscii() == 'a'",
            "X.data.password.substring(0, 5) == 'a'",
            "X.data.password.split('').join('-') == 'a'",
            "X.data.all(k, bytes(X.data[k]) == b'a')",
            "[X].all(x, x == null)",
            "[X].all(x, x.metadata.name == 'a')",
        ] {
            let policies = policy("p", "secrets", &expression.replace('X', source), more);
            for format in ["text", "json"] {
                let run = check(&policies, SECRET, &format!("--explain --old in.yaml --format {format}"));
                run.assert_says(1, &[if expression.contains(".data") { "[redacted]" } else { "fail" }]);
                run.assert_hides(&["aHVud", "AHVUD", "a-H-V", "hunter2", "YUhWd"]);
            }
        }
    }
    let policies = policy("p", "secrets", "object.data.password == object.metadata.name", "");
    check(&policies, SECRET, "--explain").assert_says(1, &["is \"login\"", "is [redacted]"]);
    check(&policies, SECRET, "--explain --with-object").assert_says(1, &["is \"aHVudGVyMg==\""]);
}

#[test]
fn values_are_short_and_stay_text() {
    let odd = POD.replace("nginx", &format!("\"\\e[31m\\u202e\\n::error::##[x]{}\"", "é".repeat(5000)));
    let run = check(&policy("p", "pods", &format!("'\t中' != '' &&\n  {TRUSTED}"), ""), &odd, "--explain");
    run.assert_says(1, &["é…\n", "^^^ false"]);
    run.assert_hides(&["\u{1b}", "\u{202e}", "\n::", "##[", &"é".repeat(200)]);
}

#[test]
fn a_failing_case_shows_the_same() {
    let suite = "{apiVersion: celadmit.dev/v1, kind: Suite, cases: [{name: web, object: pod.yaml, expect: allow}]}";
    let files = [("policy.yaml", &*three_policies()), ("pod.yaml", POD), ("suite.yaml", suite)];
    let run = celadmit(&["test", "--allow", "all", "--policies", "policy.yaml", "suite.yaml"], &files);
    run.assert_says(1, &["at spec.containers[1].image (pod.yaml:10)\n", "^^^ false\n", "is \"nginx\"\n"]);
}

#[test]
#[cfg(feature = "rego")]
fn a_failing_case_of_gators_shows_the_same() {
    let rego = "package t\nviolation[{\"msg\": \"refused\"}] {\n  input.review.object.spec.containers[_].image == \"nginx\"\n}";
    let cel = json!([{"engine": "K8sNativeValidation", "source": {"validations": [{"expression": TRUSTED}]}}]);
    for (key, code, shown) in [("rego", json!(rego), "spec.containers[1].image"), ("code", cel, "is \"nginx\"")] {
        let template = json!({
            "apiVersion": "templates.gatekeeper.sh/v1", "kind": "ConstraintTemplate", "metadata": {"name": "trusted"},
            "spec": {
                "crd": {"spec": {"names": {"kind": "Trusted"}}},
                "targets": [{"target": "admission.k8s.gatekeeper.sh", key: code}],
            },
        });
        let constraint = "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Trusted, metadata: {name: c}}";
        let suite = "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite, tests: [{name: t, template: t.yaml, \
                     constraint: c.yaml, cases: [{name: web, object: pod.yaml, assertions: [{violations: no}]}]}]}";
        let files = [("t.yaml", &*template.to_string()), ("c.yaml", constraint), ("pod.yaml", POD), ("s.yaml", suite)];
        celadmit(&["test", "s.yaml"], &files).assert_says(1, &["at spec.containers[1].image", shown]);
    }
}

#[test]
fn a_key_computed_from_a_secret_is_in_no_path() {
    let labelled = SECRET.replace("{name: login}", "{name: login, labels: {a: b}}");
    let of_object = policy("p", "secrets", "object.data.password.upperAscii() in object.metadata.labels", "");
    let of_params = "paramKind: {apiVersion: v1, kind: Secret}";
    let of_params = policy("p", "pods", "object.metadata.labels[?params.data.password].hasValue()", of_params);
    for (policies, manifests) in [(of_object, labelled), (of_params, format!("{SECRET}---\n{POD}"))] {
        for options in ["", "--explain", "--explain --format json", "--format sarif"] {
            let run = check(&policies, &manifests, options);
            run.assert_says(1, &["metadata.labels"]);
            run.assert_hides(&["aHVud", "AHVUD"]);
        }
    }
    let missing = policy("p", "secrets", "has(object.data.token)", "");
    check(&missing, SECRET, "").assert_says(1, &["at data.token\n"]);
}

#[test]
#[cfg(feature = "rego")]
fn a_key_that_rego_computes_from_a_secret_is_in_no_path() {
    let rules = "package kubernetes.admission\ndeny contains \"refused\" if {\n  secret := input.request.object\n  \
                 not secret.metadata.labels[upper(base64.decode(secret.data.password))]\n}";
    let run = celadmit(&["check", "--policies", "p.rego", "in.yaml"], &[("p.rego", rules), ("in.yaml", SECRET)]);
    run.assert_says(1, &["at metadata.labels, data.password\n"]);
    run.assert_hides(&["HUNTER2"]);
}

#[test]
fn a_long_chain_of_deep_variables_gets_a_verdict() {
    let link =
        |at| json!({"name": format!("v{at}"), "expression": format!("variables.v{}{}", at - 1, ".trim()".repeat(200))});
    let first = json!({"name": "v0", "expression": "object.metadata.name"});
    let variables = format!("variables: {}", json!(Vec::from_iter([first].into_iter().chain((1..=100).map(link)))));
    check(&policy("p", "pods", "variables.v100 == 'db'", &variables), POD, "--explain").assert_says(1, &["is \"web\""]);
}
