//! Replays the API server's recorded answers about custom resources, through the direct back end.
#![cfg(test)]
#![cfg(feature = "direct")]

use std::fs;
use std::path::PathBuf;

use celadmit::PolicySet;
use celadmit_build::driver::{self, Input, Options};
use serde_json::{Value, json};

/// How the answer to a case differs from the recorded one, if it does.
fn difference(set: &PolicySet, case: &Value) -> Option<String> {
    let (object, expected) = (&case["manifest"], &case["expect"]);
    let (group, _) = object["apiVersion"].as_str().unwrap().split_once('/').unwrap();
    let definition = set.definition(group, object["kind"].as_str().unwrap()).unwrap();
    let report = match definition.check(object, case.get("old")) {
        Ok(report) if report.not_evaluated().is_empty() => report,
        Ok(report) => return Some(format!("  not evaluated: {:?}", report.not_evaluated())),
        Err(error) => return Some(format!("  error: {error}")),
    };
    let cause = |it: &celadmit::validation::Cause| json!({"field": it.field, "reason": it.reason.as_str(), "message": it.message});
    let mut extra: Vec<_> = report.causes().iter().map(cause).collect();
    let mut lines = Vec::new();
    for wanted in expected["causes"].as_array().into_iter().flatten() {
        match extra.iter().position(|found| found == wanted) {
            Some(at) => drop(extra.remove(at)),
            None => lines.push(format!("  missing {wanted}")),
        }
    }
    lines.extend(extra.iter().map(|found| format!("  extra   {found}")));
    // Several causes come in a random order.
    if lines.is_empty() && report.causes().len() == 1 && expected["message"] != report.message() {
        lines.push(format!("  message {:?}, not {}", report.message(), expected["message"]));
    }
    if lines.is_empty() && expected["allowed"] != report.causes().is_empty() {
        lines.push(format!("  allowed is not {}", expected["allowed"]));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// `known` names the cases that must differ, since we do not copy an upstream bug.
fn replay(corpus: &str, known: &[&str]) {
    let corpus = PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap()).join(corpus);
    let options = Options { validates_crds: true, ..Options::default() };
    let (report, set) = driver::load(&[Input::Path(corpus.join("policies"))], &options);
    let set = set.unwrap_or_else(|| panic!("{}", String::from_iter(report.diagnostics.iter().map(|it| it.render()))));

    let mut suites: Vec<_> = fs::read_dir(corpus.join("suites")).unwrap().map(|entry| entry.unwrap().path()).collect();
    suites.sort();
    let (mut count, mut differences) = (0, Vec::new());
    for suite in suites {
        for line in fs::read_to_string(suite.join("cases.jsonl")).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let name = format!("{}: {}", suite.file_name().unwrap().display(), case["name"]);
            match (difference(&set, &case), known.contains(&case["name"].as_str().unwrap())) {
                (Some(lines), false) => differences.push(format!("{name}\n{lines}\n")),
                (None, true) => differences.push(format!("{name}\n  no longer differs\n")),
                _ => {}
            }
            count += 1;
        }
    }
    assert!(count > 0 && differences.is_empty(), "{}{} of {count} differ", differences.concat(), differences.len());
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn the_projects_own_crds_answer_as_the_api_server_does() {
    // Upstream, `self + [3]` on a set changes what the node's next rule gets from the same sum.
    replay("crd", &["setUnionTwiceOnSelf: [1, 2]"]);
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn gateway_apis_crds_answer_as_the_api_server_does() {
    replay("crd-gateway", &[]);
}
