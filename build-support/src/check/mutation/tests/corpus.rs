//! Holds the checks against what a real API server made of each policy in the corpus `mutation`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use celadmit_manifest::document::read_text;
use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::driver::{Input, Options, lint};

/// Policies whose mistake the API server lets pass: it drops the field later, or another mutation fills in the key.
const PASS_BY_ACCIDENT: &[&str] =
    &["item-without-its-key-new-item", "jsonpatch-with-undeclared-field", "jsonpatch-with-unknown-metadata-field"];

fn diagnostics(suite: &str) -> (Vec<Diagnostic>, String, String) {
    let root = PathBuf::from(env::var_os("CELADMIT_CORPUS").unwrap()).join("mutation");
    let paths = [root.join(format!("policies/{suite}.yaml")), root.join(format!("suites/{suite}/cluster.yaml"))];
    let policies = fs::read_to_string(&paths[0]).unwrap();
    let cases = fs::read_to_string(root.join(format!("suites/{suite}/cases.jsonl"))).unwrap();
    let mut found = lint(&paths.map(Input::Path), &Options::default()).diagnostics;
    found.retain(|found| found.field.as_ref().is_some_and(|field| field.starts_with("spec.mutations")));
    (found, policies, cases)
}

#[test]
#[ignore = "needs CELADMIT_CORPUS"]
fn realistic_policies_draw_nothing() {
    let (mut found, ..) = diagnostics("realistic");
    found.retain(|found| found.code != Code::UnguardedRead);
    assert!(found.is_empty(), "{}", Vec::from_iter(found.iter().map(Diagnostic::render)).join("\n"));
}

#[test]
#[ignore = "needs CELADMIT_CORPUS"]
fn no_policy_that_works_draws_an_error() {
    let suites = PathBuf::from(env::var_os("CELADMIT_CORPUS").unwrap()).join("mutation/suites");
    let (mut flagged, mut working) = (BTreeSet::new(), 0);
    for suite in fs::read_dir(suites).unwrap() {
        let (found, policies, cases) = diagnostics(suite.unwrap().file_name().to_str().unwrap());
        let cases: Vec<Value> = cases.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut start = 1;
        for text in policies.split("\n---\n") {
            let lines = start..start + text.lines().count();
            start = lines.end + 1;
            let policy = read_text("policy.yaml", text).documents.remove(0);
            let own = cases.iter().filter(|case| case["manifest"]["metadata"]["labels"]["check"] == policy.name());
            let is_denied = Vec::from_iter(own.map(|case| case["expect"]["allowed"] != true));
            if is_denied.contains(&false) && policy.value["spec"]["failurePolicy"] != "Ignore" {
                working += 1;
                let is_own = |found: &Diagnostic| found.line.is_some_and(|line| lines.contains(&line));
                if found.iter().any(|found| found.severity == Severity::Error && is_own(found)) {
                    flagged.insert(policy.name().to_owned());
                }
            }
        }
    }
    assert!(working > 100, "only {working} policies have a case that passes");
    assert_eq!(Vec::from_iter(flagged), PASS_BY_ACCIDENT);
}
