//! The `celadmit` command, run as a process. A `build` that reaches cargo is slow, and is tested in `celadmit-tests`.
#![cfg(test)]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations:
    - expression: object.spec.replicas <= 5
";

const BINDING: &str = "\
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few}
spec: {policyName: few, validationActions: [Deny]}
";

/// Runs `celadmit` among a few policies, with no cargo to be found. Gives its status, output and errors.
fn celadmit(arguments: &str) -> (i32, String, String) {
    with_input(arguments, b"")
}

fn with_input(arguments: &str, input: &[u8]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let good = format!("{POLICY}{BINDING}");
    if cfg!(unix) {
        fs::create_dir(folder.path().join("odd")).unwrap();
        let text = "apiVersion: v1\nkind: \"b\\e[31m\\n::error::x\\u009b\\u202e ##[error]\"\nmetadata: {name: a}\n";
        fs::write(folder.path().join("odd/a\u{1b}[31m\n::error::injected.yaml"), text).unwrap();
    }
    fs::write(folder.path().join("unbound.yaml"), POLICY).unwrap();
    fs::write(folder.path().join("misspelt.yaml"), good.replace("replicas", "replicsa")).unwrap();
    fs::write(folder.path().join("broken.yaml"), good.replace("<= 5", "<=")).unwrap();
    fs::write(folder.path().join("good.yaml"), good).unwrap();
    fs::create_dir(folder.path().join("empty")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_celadmit"))
        .args(arguments.split(' '))
        .current_dir(folder.path())
        .env("PATH", folder.path().join("empty"))
        .env("CELADMIT_CACHE_DIR", "cache")
        .stdin(fs::File::open(folder.path().join("input")).unwrap())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn status_and_message_tell_what_happened() {
    let cases = [
        ("lint good.yaml --deny warnings --kubernetes 1.34", 0, ""),
        ("lint unbound.yaml", 0, "warning["),
        ("lint unbound.yaml --deny warnings", 1, "denied by this build"),
        ("lint unbound.yaml --deny warnings --allow missing-binding", 0, ""),
        ("expand unbound.yaml --deny missing-binding", 1, "error[missing-binding]"),
        ("build unbound.yaml --deny warnings -o admit", 1, "celadmit explain missing-binding"),
        ("lint good.yaml --deny warning", 2, "did you mean `warnings`?"),
        ("lint good.yaml --allow syntax", 2, "cannot be compiled"),
        ("explain", 0, "unguarded-read"),
        ("explain unknown-field", 0, "+    - expression: object.spec.replicas <= 5"),
        ("explain unknown-feild", 2, "did you mean `unknown-field`?"),
        ("lint misspelt.yaml", 1, "--> misspelt.yaml:8:31"),
        ("lint misspelt.yaml --allow all", 0, ""),
        ("lint broken.yaml --allow all", 1, "broken.yaml:8:"),
        ("lint empty", 1, "empty"),
        ("lint absent.yaml", 2, "absent.yaml"),
        ("lint good.yaml --allow everything", 2, "not a diagnostic that can be allowed"),
        ("lint good.yaml --kubernetes 2", 2, "--kubernetes"),
        ("expand good.yaml", 0, "object.spec.replicas <= 5"),
        ("expand misspelt.yaml", 1, "misspelt.yaml:8:31"),
        ("build misspelt.yaml -o admit", 1, "misspelt.yaml:8:31"),
        ("build good.yaml -o empty", 2, "not a regular file"),
        ("build good.yaml -o admit", 2, "needs cargo"),
        ("build good.yaml", 2, "--output"),
        ("build good.yaml --image a.tar", 2, "--server"),
        ("build good.yaml --server --image empty", 2, "not a regular file"),
        ("build good.yaml --server --image a.tar -o a.tar", 2, "the same file"),
        ("build good.yaml --server --image a.tar --tag Admit", 2, "lower-case"),
        ("check --policies good.yaml -", 2, "holds no object"),
        ("check --policies misspelt.yaml -", 2, "misspelt.yaml:8:31"),
        ("test --policies unbound.yaml --deny warnings empty", 2, "so nothing was run"),
        ("check good.yaml", 0, "only validation and Pod Security apply"),
        ("check good.yaml --no-validate", 2, "--policies <PATH>"),
        ("check good.yaml --delete", 2, "--policies <PATH>"),
        ("check --policies good.yaml --formta json -", 2, "--format"),
        ("review --policies good.yaml", 0, ""),
        ("review --policies unbound.yaml", 0, "warning[missing-binding]"),
        ("review --policies misspelt.yaml", 2, "so nothing was run"),
        ("review", 0, "only Pod Security applies"),
        ("audit", 2, if cfg!(feature = "audit") { "--policies <PATH>" } else { "--features audit" }),
        (
            "audit --policies good.yaml --kubeconfig absent",
            2,
            if cfg!(feature = "audit") { "cannot find a cluster" } else { "--features audit" },
        ),
        ("serve", 2, "unrecognized subcommand"),
        ("manifests", 2, "unrecognized subcommand"),
        ("check --help", 0, "--with-object"),
        ("check --help", 0, "--kubernetes"),
        ("test --help", 0, "--coverage"),
        ("completions bash", 0, "--with-object"),
        ("completions fish", 0, "-l policies"),
        ("new ../up", 2, "lower-case"),
        ("new Few", 2, "lower-case"),
    ];
    for (arguments, expected, message) in cases {
        let (status, output, errors) = celadmit(arguments);
        let said = output + &errors;
        assert_eq!(status, expected, "{arguments}: {said}");
        assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{arguments}: {said}");
    }
}

#[test]
fn lint_says_of_standard_input_what_it_says_of_a_file() {
    let misspelt = format!("{POLICY}{BINDING}").replace("replicas", "replicsa");
    let utf16 = format!("\u{feff}{misspelt}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [misspelt.replace('\n', "\r\n").into_bytes(), misspelt.into_bytes(), utf16] {
        for (format, name) in
            [("text", "<stdin>"), ("json", "<stdin>"), ("github", "<stdin>"), ("sarif", "%3Cstdin%3E")]
        {
            let (status, output, errors) = celadmit(&format!("lint misspelt.yaml --format {format}"));
            assert!(status == 1 && output.contains("misspelt.yaml"), "{output}");
            let expected = (status, output.replace("misspelt.yaml", name), errors);
            assert_eq!(with_input(&format!("lint - --format {format}"), &input), expected);
        }
    }
}

#[test]
fn standard_input_is_read_as_the_file_that_it_is_named() {
    let rego = "package kubernetes.admission\n\ndeny[message] {\n  message := absent\n}\n";
    let good = format!("{POLICY}{BINDING}");
    let cases = [
        ("lint - -", &*good, 0, ""),
        ("lint - unbound.yaml --deny warnings", BINDING, 0, ""),
        ("lint misspelt.yaml - --stdin-filename ./misspelt.yaml", &good, 0, ""),
        ("lint - --stdin-filename unsaved.yaml", POLICY, 0, "--> unsaved.yaml:3:"),
        ("lint -", "", 1, "`<stdin>` holds no policy"),
        ("lint good.yaml --stdin-filename a.yaml", &good, 2, "needs `-`"),
        ("lint -", rego, 1, "--stdin-filename NAME.rego"),
        #[cfg(feature = "rego")]
        ("lint - --stdin-filename a.rego", rego, 1, "--> a.rego:4:"),
    ];
    for (arguments, input, expected, message) in cases {
        let (status, output, errors) = with_input(arguments, input.as_bytes());
        let said = output + &errors;
        assert_eq!(status, expected, "{arguments}: {said}");
        assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{arguments}: {said}");
    }
}

#[test]
fn text_points_to_explain_once() {
    let (_, output, errors) = celadmit("lint misspelt.yaml broken.yaml empty");
    assert!(output.matches("error[").count() > 1, "{output}");
    assert_eq!((output + &errors).matches("celadmit explain").count(), 1);
}

#[test]
fn json_locates_the_mistake() {
    let found: Value = serde_json::from_str(&celadmit("lint misspelt.yaml --format json").1).unwrap();
    assert_eq!(
        json!(["severity", "file", "line", "column", "field"].map(|key| &found[key])),
        json!(["error", "misspelt.yaml", 8, 31, "spec.validations[0].expression"])
    );
}

#[test]
fn sarif_locates_the_mistake() {
    let log: Value = serde_json::from_str(&celadmit("lint misspelt.yaml --format sarif").1).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], log["runs"][0]["tool"]["driver"]["rules"][0]["id"]);
    let help = log["runs"][0]["tool"]["driver"]["rules"][0]["help"]["text"].as_str().unwrap();
    assert!(celadmit("explain unknown-field").1.ends_with(help));
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "misspelt.yaml"}, "region": {"startLine": 8, "startColumn": 31}})
    );
}

#[test]
fn each_sarif_rule_has_what_code_scanning_requires() {
    let log: Value = serde_json::from_str(&celadmit("lint unbound.yaml empty --format sarif").1).unwrap();
    let (rules, results) = (&log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!(results.len(), 2);
    for result in results {
        let rule = rules.as_array().unwrap().iter().find(|rule| rule["id"] == result["ruleId"]).unwrap();
        for key in ["shortDescription", "fullDescription", "help"] {
            assert!(!rule[key]["text"].as_str().unwrap().is_empty(), "{rule}");
        }
    }
}

#[test]
#[cfg(unix)]
fn names_and_text_stay_text() {
    for arguments in [
        "lint odd",
        "lint odd --format json",
        "lint odd --format sarif",
        "lint odd --format github",
        "expand odd",
        "lint absent\u{1b}[31m\n::error::injected",
        "lint odd --allow a\u{1b}[31m\n::error::injected",
        "lint odd --a\u{1b}[31m\n::error::injected",
    ] {
        let (_, output, errors) = celadmit(arguments);
        let said = output + &errors;
        assert!(said.contains("injected"), "{arguments:?}: {said:?}");
        assert!(!said.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !said.contains("##["), "{arguments:?}: {said:?}");
        assert!(said.lines().all(|line| !line.trim_start().starts_with("::error::")), "{arguments:?}: {said:?}");
    }
}

#[test]
fn a_github_annotation_is_one_line() {
    let output = celadmit("lint misspelt.yaml --format github").1;
    assert!(output.starts_with("::error file=misspelt.yaml,line=8,col=31,title="), "{output}");
    assert_eq!(output.lines().count(), 1);
}

#[test]
fn new_writes_what_lints_clean_and_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    let status = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_celadmit"));
        command.args(arguments).current_dir(folder.path()).output().unwrap().status.code().unwrap()
    };
    for name in ["few.example.com", "yes", "123"] {
        assert_eq!(status(&["new", name]), 0, "{name}");
    }
    assert_eq!(status(&["lint", "policies", "--deny", "warnings"]), 0);

    for (mine, other) in [("policies/a.yaml", "tests/a.yaml"), ("tests/a.yaml", "policies/a.yaml")] {
        let mine = folder.path().join(mine);
        fs::write(&mine, "mine").unwrap();
        assert_eq!(status(&["new", "a"]), 2);
        assert_eq!(fs::read_to_string(&mine).unwrap(), "mine");
        assert!(!folder.path().join(other).exists());
        fs::remove_file(mine).unwrap();
    }
}
