//! What a real API server made of the reviews that a mutating webhook gets. `recorded.jsonl` has the cases that no manifest
//! can stand for: subresources and a deletion.

use std::path::{Path, PathBuf};

use celadmit::host::{MutationOutcome, MutationTrace};
use celadmit::{MemoryCluster, Mutated, PolicySet, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use celadmit_manifest::document::read_file;
use serde_json::{Value, json};

use super::patched;

fn load(policies: PathBuf) -> PolicySet {
    let options = Options { allow: vec!["all".into()], ..Options::default() };
    let (report, set) = driver::load(&[Input::Path(policies)], &options);
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

pub(super) fn cases(text: &str) -> impl Iterator<Item = Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// `review` and `firstPass` come from two requests, which differ in their time and in the name of a token's volume.
pub(super) fn steady(value: &Value) -> Value {
    match value {
        Value::String(text) if text.starts_with("kube-api-access-") => "kube-api-access".into(),
        Value::Array(items) => items.iter().map(steady).collect(),
        Value::Object(map) => {
            let kept = map.iter().filter(|(key, _)| *key != "time" || !map.contains_key("manager"));
            kept.map(|(key, value)| (key.clone(), steady(value))).collect()
        }
        _ => value.clone(),
    }
}

/// The object after the first pass.
fn first_pass(mutated: &Mutated<'_>) -> Value {
    fn steps<'t>(trace: &MutationTrace<'t>) -> &'t [celadmit::host::MutationStep<'t>] {
        if let MutationOutcome::Ran(steps) = trace.outcome { steps } else { &[] }
    }
    let (first, second): (Vec<_>, Vec<_>) = mutated.trace().iter().partition(|trace| trace.pass == 1);
    let mut json = Vec::new();
    match (second.into_iter().flat_map(steps).next(), first.into_iter().flat_map(steps).last()) {
        (Some(step), _) => step.write_before(&mut json),
        (None, Some(step)) if !mutated.allowed() => step.write_after(&mut json),
        _ => mutated.write_object(&mut json),
    }
    serde_json::from_slice(&json).unwrap()
}

/// What was got and what was recorded. `None` where the recording depends on the order of policies.
fn compare(set: &PolicySet, cluster: &MemoryCluster, case: &Value) -> Option<(Value, Value)> {
    let (review, mut scratch) = (case["review"].to_string(), Scratch::new());
    let mutated = match set.evaluator(cluster).traced().mutate_review(review.as_bytes(), &mut scratch) {
        Ok(mutated) => mutated,
        Err(error) => return Some((error.to_string().into(), "an answer".into())),
    };
    let (given, expect) = (&case["review"]["request"]["object"], &case["expect"]);
    if mutated.allowed() {
        assert_eq!(patched(given, &mutated.patch()), mutated.object::<Value>().unwrap(), "{}", case["name"]);
    }
    let is_allowed_at_first = mutated.allowed() || mutated.trace().iter().any(|trace| trace.pass == 2);
    match (&case["firstPass"], expect["allowed"] == true) {
        (Value::Null, true) if !given.is_null() => None,
        (Value::Null, false) => {
            let recorded = json!([expect["code"], expect["reason"], expect["message"]]);
            Some((json!([mutated.code(), mutated.reason(), mutated.message()]), recorded))
        }
        (recorded, _) if is_allowed_at_first => Some((steady(&first_pass(&mutated)), steady(recorded))),
        (recorded, _) => Some((mutated.message().into(), recorded.clone())),
    }
}

#[test]
fn subresources_and_a_deletion_get_the_recorded_answer_from_both_back_ends() {
    let compiled = celadmit_macros::policies!("tests/mutation/recorded.yaml", allow = ["all"]);
    for set in [compiled, load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mutation/recorded.yaml").into())] {
        let cases = Vec::from_iter(cases(include_str!("recorded.jsonl")));
        assert_eq!(cases.len(), 7);
        for case in cases {
            let (got, recorded) = compare(&set, &set.cluster(), &case).unwrap();
            assert_eq!(got, recorded, "{}", case["name"]);
        }
    }
}

#[test]
#[ignore = "needs the corpus `mutation` under CELADMIT_CORPUS"]
fn each_review_of_the_corpus_gets_the_recorded_first_pass() {
    let corpus = Path::new(&std::env::var("CELADMIT_CORPUS").unwrap()).join("mutation");
    let (mut compared, mut differing) = (0, Vec::new());
    for suite in std::fs::read_dir(corpus.join("suites")).unwrap().map(Result::unwrap) {
        let set = load(corpus.join("policies").join(suite.file_name()).with_extension("yaml"));
        let mut cluster = set.cluster();
        for document in read_file(&suite.path().join("cluster.yaml")).documents {
            // A custom param is stored with its CRD's defaults. The set itself has no binding, so it adds only those.
            let is_custom = document.api_version().starts_with("example.com/");
            let stored = is_custom.then(|| set.mutate(&Request::create(&document.value)).unwrap().object().unwrap());
            cluster.apply(&stored.unwrap_or(document.value)).unwrap();
        }
        for case in cases(&std::fs::read_to_string(suite.path().join("cases.jsonl")).unwrap()) {
            let Some((got, recorded)) = compare(&set, &cluster, &case) else { continue };
            compared += 1;
            if got != recorded {
                differing.push(format!(
                    "{:?} {}\n  got      {got}\n  recorded {recorded}",
                    suite.file_name(),
                    case["name"]
                ));
            }
        }
    }
    assert!(differing.is_empty(), "{} of {compared} differ:\n{}", differing.len(), differing.join("\n"));
    assert!(compared > 400, "only {compared} were compared");
}
