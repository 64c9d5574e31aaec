//! The `test` command of an admission binary, run as a process, and `assert_suites`.
#![cfg(test)]

mod process;

use process::{EXAMPLE, folder, run_in};

const HEAD: &str = "apiVersion: celadmit.dev/v1\nkind: Suite\n";
const TRUSTED: &str = "image: 'registry.k8s.io/pause:3.10'";
const UNPINNED: &str = "image: 'registry.k8s.io/pause'";
const UNTRUSTED: &str = "image: 'docker.io/nginx:1.27'";
const PRIVILEGED: &str = "image: 'registry.k8s.io/pause:3.10', securityContext: {privileged: true}";

fn pod(container: &str) -> String {
    format!("{{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{containers: [{{name: c, {container}}}]}}}}")
}

fn registries(list: &str) -> String {
    let metadata = "metadata: {name: trusted-registries, namespace: policy}";
    format!("{{apiVersion: v1, kind: ConfigMap, {metadata}, data: {{registries: '{list}'}}}}")
}

/// A case of three lines and those of `rest`. As the first of `suite`, it starts at line 4 and `rest` at line 6.
fn case(name: &str, container: &str, rest: &str) -> String {
    format!("- name: {name}\n  object: {}\n  {rest}\n", pod(container))
}

fn suite(cases: &str) -> String {
    format!("{HEAD}cases:\n{cases}")
}

#[track_caller]
fn assert_run(files: &[(&str, &str)], arguments: &str, status: i32, parts: &[&str]) {
    run_in(EXAMPLE, &format!("test {arguments}"), files, "").assert(status, parts);
}

/// Tests one suite, as `s.yaml`.
#[track_caller]
fn assert_suite(text: &str, status: i32, parts: &[&str]) {
    assert_run(&[("s.yaml", text)], "s.yaml", status, parts);
}

#[test]
fn an_expectation_holds_only_for_the_answer_that_it_describes() {
    for (container, expect, status) in [
        (TRUSTED, "allow", 0),
        (TRUSTED, "warn", 1),
        (TRUSTED, "deny", 1),
        (TRUSTED, "{policy: no-privileged}", 1),
        (UNPINNED, "warn", 0),
        (UNPINNED, "allow", 1),
        (UNPINNED, "deny", 1),
        (PRIVILEGED, "{verdict: deny, policy: no-privileged, message: containers must not be privileged}", 0),
        (PRIVILEGED, "{verdict: deny, policy: trusted-registries}", 1),
        (PRIVILEGED, "{message: must not}", 1),
        (PRIVILEGED, "{messageContains: must not}", 0),
        (PRIVILEGED, "{messageContains: may not}", 1),
        (PRIVILEGED, "{verdict: deny, error: true}", 1),
        // One policy denies this and another warns.
        ("image: nginx", "warn", 1),
        ("image: nginx", "{verdict: deny, policy: pinned-images}", 1),
        ("image: nginx", "{policy: pinned-images, messageContains: untrusted}", 1),
        // With no image, the expressions cannot be evaluated.
        ("tty: true", "deny", 1),
        ("tty: true", "{messageContains: no such key}", 1),
        ("tty: true", "{verdict: deny, error: true, messageContains: no such key}", 0),
    ] {
        assert_suite(&suite(&case("a", container, &format!("expect: {expect}"))), status, &[]);
    }
}

#[test]
fn a_failure_shows_both_sides_with_file_and_line() {
    let parts = [
        "FAILED  a (s.yaml:4)",
        "expected (s.yaml:6): allow",
        "actual: deny",
        "Deny by no-privileged: \"containers must not be privileged\"",
        "0 passed, 1 failed",
    ];
    assert_suite(&suite(&case("a", PRIVILEGED, "expect: allow")), 1, &parts);
    let exempt = suite(&case("a", PRIVILEGED, "expect: deny\n  namespace: kube-system"));
    assert_suite(&exempt, 1, &["note: no-privileged was skipped"]);
}

#[test]
fn a_mistake_in_a_suite_is_an_error_at_its_line() {
    let with = |rest| suite(&case("a", TRUSTED, rest));
    let good = with("expect: allow");
    for (text, message) in [
        (
            format!("{HEAD}cases: [{{name: a, object: {{apiVersion: v1, kind: Pdo}}, expect: allow}}]"),
            "has no kind \"Pdo\" in version \"v1\"",
        ),
        (good.replace("dev/v1", "dev/v2"), "s.yaml:1: unknown suite version \"celadmit.dev/v2\""),
        (good.replace("apiVersion: celadmit.dev/v1\n", ""), "unknown suite version \"\""),
        (good.replace("Suite", "Suit"), "s.yaml:2: unknown kind"),
        (good.replace("cases", "tests"), "s.yaml:3: unknown field `tests`"),
        (suite("  []"), "s.yaml:3: the suite has no case"),
        (suite("- {name: a, expect: allow}"), "s.yaml:4: a case needs an `object`"),
        (suite("- {name: a, object: absent.yaml, expect: allow}"), "s.yaml:4: absent.yaml: cannot be read"),
        (suite("- {name: a, object: {kind: Pod}, expect: allow}"), "s.yaml:4: an object needs `apiVersion`"),
        (suite("- ["), "invalid YAML"),
        (format!("{good}{}", case("a", TRUSTED, "expect: allow")), "s.yaml:7: an earlier case is also named"),
        (with("namespace: x"), "s.yaml:4: the case expects nothing"),
        (with("expect: {}"), "s.yaml:6: the case expects nothing"),
        (with("expect: {error: false, annotations: {}}"), "s.yaml:6: the case expects nothing"),
        (with("expect: pass"), "s.yaml:6: `cases[0].expect` must be `allow`, `warn` or `deny`"),
        (with("expect:\n    mesage: x"), "s.yaml:7: unknown field `mesage`"),
        (with("expect: {messageContains: ''}"), "must be a string that is not empty"),
        (with("expect: {policy: absent}"), "s.yaml:6: no compiled policy is named \"absent\""),
        (with("expect: deny\n  expect: allow"), "duplicate field"),
        (with("expect: allow\n  user: {name: x}"), "s.yaml:7: unknown field `name`"),
        (with("expect: allow\n  operation: UPDATE"), "s.yaml:7: UPDATE takes an `object` and an `oldObject`"),
        (with(&format!("expect: allow\n  oldObject: {}", pod(TRUSTED).replace("web", "db"))), "must have the same"),
        (suite(&case("a", "image: [1]", "expect: deny")), "error: s.yaml:5: "),
        (pod(TRUSTED), "s.yaml holds no suite"),
        (String::new(), "s.yaml holds no suite"),
    ] {
        assert_suite(&text, 2, &[message]);
    }
}

#[test]
fn suites_are_found_among_other_files_and_a_broken_one_hides_no_other() {
    let text = suite("- {name: a, object: objects/pod.yaml, expect: deny}");
    let files = [("t/s.yaml", &*text), ("t/objects/pod.yaml", &pod(PRIVILEGED)), ("broken.yaml", HEAD)];
    assert_run(&files, "t t/s.yaml", 0, &["1 passed, 0 failed\n"]);
    assert_run(&files, ".", 2, &["1 passed, 0 failed, 1 error"]);
    assert_run(&files, "t t/objects", 2, &["t/objects holds no suite"]);
}

#[test]
fn a_misspelt_field_of_an_object_is_mentioned() {
    let text = suite(&case("a", &PRIVILEGED.replace("privileged", "priviliged"), "expect: allow"));
    assert_suite(&text, 0, &["warning: s.yaml:5: unknown field"]);
}

#[test]
fn state_is_layered_and_a_cases_own_does_not_outlast_it() {
    let own = case("own", UNTRUSTED, &format!("expect: deny\n  params: [{}]", registries("quay.io")));
    let text = suite(&(own + &case("next", UNTRUSTED, "expect: allow")));
    let (docker, quay) = (registries("docker.io"), registries("quay.io"));
    let files = [
        ("s.yaml", &*text),
        ("p.yaml", &format!("{text}params: [docker.yaml]")),
        ("docker.yaml", &docker),
        ("quay.yaml", &quay),
    ];
    assert_run(&files, "s.yaml", 1, &["1 passed, 1 failed"]);
    assert_run(&files, "s.yaml --cluster docker.yaml", 0, &["2 passed"]);
    assert_run(&files, "p.yaml --cluster quay.yaml", 0, &["2 passed"]);
    assert_run(&files, "p.yaml s.yaml", 1, &["3 passed, 1 failed"]);
}

#[test]
fn coverage_needs_a_pass_and_a_failure_that_is_no_error() {
    let cases = [
        case("a", TRUSTED, "expect: allow"),
        case("b", PRIVILEGED, "expect: deny"),
        case("c", "tty: true", "expect: {error: true}"),
    ];
    let text = suite(&cases.concat());
    let files = [("s.yaml", &*text)];
    let parts = ["1 of 3 validations", "(33.3%)", "pinned-images validations[0] never seen failing"];
    assert_run(&files, "s.yaml --coverage", 0, &parts);
    assert_run(&files, "s.yaml --min-coverage 33", 0, &parts);
    assert_run(&files, "s.yaml --min-coverage 34", 1, &["below the minimum of 34%"]);
    assert_run(&files, "s.yaml --min-coverage NaN", 2, &["from 0 to 100"]);
    let whole = text.clone() + &case("d", "image: nginx", "expect: deny");
    assert_run(&[("s.yaml", &whole)], "s.yaml --min-coverage 100", 0, &["3 of 3"]);
}

#[test]
fn a_suite_beside_its_policy_runs_under_cargo_test() {
    celadmit_app::assert_suites(&celadmit_macros::policies!("suites"), "suites");
}

#[test]
fn assert_suites_panics_with_the_report() {
    let annotation = "expect: {annotations: {scaling/replicas: '1'}}";
    for (text, part) in [(suite(&case("a", TRUSTED, annotation)), "0 passed, 1 failed"), (String::new(), "no suite")] {
        let folder = folder(&[("s.yaml", &text)]);
        let run = || celadmit_app::assert_suites(&celadmit::PolicySet::empty(), folder.path());
        let report = std::panic::catch_unwind(run).unwrap_err().downcast::<String>().unwrap();
        assert!(report.contains(part), "{report}");
    }
}
