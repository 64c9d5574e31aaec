//! The suites of `gator verify` and the `test_` rules of `.rego` files, under the `test` command.
#![cfg(test)]

mod process;

use std::fs;

use process::{GATEKEEPER, run_in};

const POLICIES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/rego-binary/policies");
const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: temp}}";
const TWO_LABELS: &str = "parameters: {labels: [team, tier]}";

fn constraint(kind: &str, spec: &str) -> String {
    format!("{{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: {kind}, metadata: {{name: c}}, spec: {{{spec}}}}}")
}

fn suite(template: &str, rest: &str) -> String {
    let test = format!("name: t, template: {template}.yaml, constraint: constraint.yaml, {rest}");
    format!("apiVersion: test.gatekeeper.sh/v1alpha1\nkind: Suite\ntests:\n- {{{test}}}\n")
}

fn case(rest: &str) -> String {
    format!("cases: [{{name: a, object: object.yaml, {rest}}}]")
}

fn policy(name: &str) -> String {
    fs::read_to_string(format!("{POLICIES}/{name}")).unwrap()
}

/// Tests a folder of the files, and of the compiled templates unless the files replace them.
#[track_caller]
fn assert_run(files: &[(&str, &str)], status: i32, parts: &[&str]) {
    let mut all = ["labels.yaml", "hosts.yaml", "echo.yaml"].map(|name| (name, policy(name))).to_vec();
    all.extend(files.iter().map(|&(name, text)| (name, text.to_owned())));
    run_in(GATEKEEPER, "test . --coverage", &all, "").assert(status, parts);
}

#[track_caller]
fn assert_labels(spec: &str, rest: &str, status: i32, part: &str) {
    let (suite, constraint) = (suite("labels", rest), constraint("NeedLabels", spec));
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {a: b}}}";
    let object = SETTINGS.replace("temp", "temp, namespace: shop");
    let files =
        [("suite.yaml", &*suite), ("constraint.yaml", &constraint), ("object.yaml", &object), ("ns.yaml", namespace)];
    assert_run(&files, status, &[part]);
}

#[test]
fn an_assertion_counts_the_violations_of_the_tests_constraint_alone() {
    for (assertions, status, part) in [
        ("{violations: 2}", 0, "1 passed"),
        ("{violations: yes}, {violations: 'yes'}, {}", 0, "ok      t/a"),
        ("{Violations: 3}", 1, "actual: 2 violations"),
        ("{violations: no, message: y}", 0, "1 passed"),
        ("{violations: 3}", 1, "actual: 2 violations"),
        ("{violations: no}", 1, "): 0 violations"),
        ("{violations: 1, message: 't[e]am$'}, {violations: 'no', message: owner}", 0, "1 passed"),
        ("{violations: 2}, {message: '^team'}", 1, "at least 1 violation matching \"^team\""),
        ("{violations: no, message: '('}", 2, "must be a regular expression"),
        ("{violations: -1}", 2, "`yes`, `no` or a count"),
        ("{violation: no}", 0, "warning: ./suite.yaml:4: unknown field `violation`"),
        ("", 2, "the case asserts nothing"),
    ] {
        assert_labels(TWO_LABELS, &case(&format!("assertions: [{assertions}]")), status, part);
    }
}

#[test]
fn a_violation_counts_once_whatever_its_actions_at_gators_point() {
    let scoped = |point| {
        let action = |name| format!("{{action: {name}, enforcementPoints: [{{name: {point}.gatekeeper.sh}}]}}");
        format!(
            "{TWO_LABELS}, enforcementAction: scoped, scopedEnforcementActions: [{}, {}]",
            action("warn"),
            action("deny")
        )
    };
    assert_labels(&scoped("gator"), &case("assertions: [{violations: 2}]"), 0, "1 passed");
    assert_labels(&scoped("validation"), &case("assertions: [{}]"), 1, "no action at this enforcement point");
}

#[test]
fn skipped_invalid_and_expanded_tests_are_told_apart() {
    let failing = case("assertions: [{violations: no}]");
    assert_labels(TWO_LABELS, &format!("skip: true, {failing}"), 0, "0 passed, 0 failed, 1 skipped");
    assert_labels(TWO_LABELS, &case("skip: true"), 0, "skipped t/a");
    assert_labels("parameters: {labels: 1}", "invalid: true", 0, "1 passed");
    assert_labels("parameters: {labels: 1}", &format!("invalid: true, {failing}"), 0, "1 passed, 0 failed, 1 skipped");
    assert_labels("paramters: {labels: 1}", "invalid: true", 1, "paramters");
    assert_labels(TWO_LABELS, "invalid: true", 1, "actual: it is valid");
    assert_labels("parameters: {labels: 1}", &failing, 2, "spec.parameters.labels");
    assert_labels("parameters: {label: [a]}", "invalid: true", 1, "is not in the template's schema");
    assert_labels(TWO_LABELS, &format!("expansion: ns.yaml, {failing}"), 2, "holds only ExpansionTemplates");
}

#[test]
fn a_suite_that_passes_under_gator_passes() {
    let templates =
        celadmit_macros::policies!("gator-suites/templates", allow = ["missing-binding", "undeclared-field"]);
    celadmit_app::assert_suites(&templates, "gator-suites/suite.yaml");
}

#[test]
fn a_constraint_that_gatekeeper_refuses_is_an_error_unless_that_is_allowed() {
    let suite = suite("labels", &case("assertions: [{violations: no}]"));
    for (refused, part) in [
        (constraint("NeedLabels", "parameters: {label: [a]}"), "`spec.parameters.label` is not in the template's"),
        (constraint("NeedLabels", "").replace("v1beta1", "v1"), "use `constraints.gatekeeper.sh/v1beta1`"),
    ] {
        let allowed = refused.replace("name: c", "name: c, annotations: {celadmit.dev/allow: gatekeeper-refuses}");
        for (constraint, status, part) in [(&refused, 2, part), (&allowed, 0, "1 passed")] {
            let files = [("suite.yaml", &*suite), ("constraint.yaml", constraint), ("object.yaml", SETTINGS)];
            assert_run(&files, status, &[part]);
        }
    }
}

#[test]
fn what_only_one_of_gator_and_a_cluster_takes_draws_a_warning() {
    let two = case("assertions: [{violations: 2}]");
    assert_labels(&format!("{TWO_LABELS}, match: null"), &two, 0, "`spec.match` is null, so gator refuses it");
    assert_labels(&format!("{TWO_LABELS}, enforcementAction: block"), &two, 0, "`spec.enforcementAction` cannot be");
    let empty = "{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite}";
    assert_run(&[("suite.yaml", empty)], 0, &["the suite has no test", "1 skipped"]);
}

#[test]
fn expansions_that_form_a_cycle_are_an_error() {
    let expansion = "{apiVersion: expansion.gatekeeper.sh/v1beta1, kind: ExpansionTemplate, metadata: {name: e}, spec: \
        {applyTo: [{groups: [''], versions: [v1], kinds: [ConfigMap]}], templateSource: metadata, \
        generatedGVK: {version: v1, kind: ConfigMap}}}";
    let suite = suite("labels", &format!("expansion: e.yaml, {}", case("assertions: [{}]")));
    let constraint = constraint("NeedLabels", "");
    let files =
        [("suite.yaml", &*suite), ("constraint.yaml", &constraint), ("object.yaml", SETTINGS), ("e.yaml", expansion)];
    assert_run(&files, 2, &["form a cycle"]);
}

#[test]
fn an_evaluation_error_is_shown_where_it_counts_as_a_violation() {
    let spec = format!("{TWO_LABELS}, match: {{namespaceSelector: {{matchLabels: {{a: b}}}}}}");
    assert_labels(&spec, &case("assertions: [{}]"), 0, "an evaluation error counts as a violation");
    assert_labels(&spec, &case("assertions: [{violations: no}]"), 1, "missing Namespace");
    assert_labels(&spec, &case("inventory: [ns.yaml], assertions: [{violations: 2}]"), 0, "1 passed");
}

#[test]
fn the_template_must_be_the_compiled_one() {
    let (suite, constraint) = (suite("labels", &case("assertions: [{}]")), constraint("NeedLabels", TWO_LABELS));
    for (from, to, status, part) in [
        ("spec:", "# A comment.\nspec:", 0, "1 passed"),
        ("no label", "lacks", 2, "differs from the one that was compiled"),
        ("NeedLabels", "Other", 2, "is not compiled in"),
    ] {
        let template = policy("labels.yaml").replacen(from, to, 1);
        let files = [
            ("suite.yaml", &*suite),
            ("constraint.yaml", &constraint),
            ("object.yaml", SETTINGS),
            ("labels.yaml", &template),
        ];
        assert_run(&files, status, &[part]);
    }
}

#[test]
fn an_object_is_reviewed_as_it_is_written() {
    let review =
        |request| format!("{{apiVersion: admission.k8s.io/v1beta1, kind: AdmissionReview, request: {{{request}}}}}");
    for (object, operation, status, part) in [
        (SETTINGS.to_owned(), "", 0, "1 passed"),
        (review(&format!("operation: UPDATE, object: {SETTINGS}")), "UPDATE", 0, "1 passed"),
        (review(&format!("operation: DELETE, oldObject: {SETTINGS}")), "DELETE", 0, "1 passed"),
        (review(&format!("operation: DELETE, object: {SETTINGS}")), "", 2, "needs an `oldObject`"),
        (review(&format!("kind: {{kind: Pod}}, object: {SETTINGS}")), "", 0, "the object's is \"ConfigMap\""),
        (review(&format!("objekt: {SETTINGS}")), "", 2, "unknown field `request.objekt`"),
    ] {
        let suite = suite("echo", &case(&format!("assertions: [{{violations: 1}}, {{message: '<{operation}>'}}]")));
        let files = [("suite.yaml", &*suite), ("constraint.yaml", &constraint("Echo", "")), ("object.yaml", &object)];
        assert_run(&files, status, &[part]);
    }
}

#[test]
fn a_review_is_matched_by_the_group_of_its_object() {
    let spec = format!("{TWO_LABELS}, match: {{kinds: [{{apiGroups: [apps], kinds: [Deployment]}}]}}");
    let object = "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {kind: {kind: Deployment}, \
        object: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}}}";
    let (suite, constraint) =
        (suite("labels", &case("assertions: [{violations: 2}]")), constraint("NeedLabels", &spec));
    assert_run(&[("suite.yaml", &suite), ("constraint.yaml", &constraint), ("object.yaml", object)], 0, &["1 passed"]);
}

#[test]
fn a_suite_with_a_slip_in_its_first_lines_is_refused() {
    let good = suite("labels", "skip: true");
    for slip in [good.replace("Suite", "suite"), good.replace("apiVersion", "#")] {
        assert_run(&[("good.yaml", &good), ("slip.yaml", &slip)], 2, &["a suite of gator's has"]);
    }
}

#[test]
fn each_case_has_its_own_inventory() {
    let ingress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a, namespace: shop}, spec: {rules: [{host: h}]}}";
    let cases = "cases: [{name: taken, object: o.yaml, inventory: [o.yaml], assertions: [{message: h belongs to shop/a}]}, \
        {name: free, object: o.yaml, assertions: [{violations: no}]}]";
    let files =
        [("suite.yaml", &*suite("hosts", cases)), ("constraint.yaml", &constraint("OneHost", "")), ("o.yaml", ingress)];
    assert_run(&files, 0, &["2 passed", "coverage: 1 of 5", "  needlabels never seen passing or failing\n"]);
}

#[test]
fn our_own_suites_name_templates_and_see_the_embedded_constraints() {
    let expect = "{verdict: deny, policy: needlabels, message: no label owner}";
    let cases = format!(
        "- {{name: a, object: {SETTINGS}, expect: {expect}}}\n- {{name: b, oldObject: {SETTINGS}, expect: allow}}"
    );
    let own = format!("apiVersion: celadmit.dev/v1\nkind: Suite\ncases:\n{cases}");
    assert_run(&[("own.yaml", &own)], 0, &["2 passed", "needlabels never seen passing\n"]);
}

#[test]
fn test_rules_run_if_their_file_is_the_compiled_one() {
    let (rules, tests) = (policy("services.rego"), policy("services_test.rego"));
    let passed = ["ok      data.kubernetes.admission.test_allows", "3 passed, 0 failed, 1 skipped"];
    assert_run(&[("a.rego", &rules), ("b.rego", &format!("\u{feff}{tests}"))], 0, &passed);
    assert_run(&[("a.rego", &tests.replace("shop", "bank"))], 2, &["./a.rego is not compiled in, or has changed"]);
    assert_run(&[("a.rego", &rules)], 2, &["no rule whose name starts with `test_`"]);
}

#[test]
fn a_test_rule_passes_only_if_each_definition_and_each_case_is_true() {
    let failed = [
        "FAILED  data.failing.test_false (./a.rego:3)",
        "an evaluation error",
        "ok      data.failing.test_namesake\n",
        "FAILED  data.failing.test_namesake#01 (./a.rego:11)",
        r#"the case ["three"] is false or undefined"#,
        r#"the case ["b"][1] is false or undefined"#,
        "the rule has no case",
        "the rule is set(), where only true passes",
        "the rule is 0, where only true passes",
        "FAILED  data.failing.group.test_inner",
        "1 passed, 9 failed",
    ];
    assert_run(&[("a.rego", &policy("failing_test.rego"))], 1, &failed);
}
