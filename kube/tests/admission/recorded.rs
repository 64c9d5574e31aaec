//! The reviews that a real API server sent.

use std::fs;
use std::path::{Path, PathBuf};

use celadmit::{Evaluator, PolicySet};
use celadmit_manifest::document::read_path;
use celadmit_manifest::schema::Schemas;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube_core::DynamicObject;
use serde_json::Value;

use super::{load, mutated, reviewed};

fn corpus(name: &str) -> PathBuf {
    Path::new(&std::env::var("CELADMIT_CORPUS").unwrap()).join(name)
}

fn suites(corpus: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(corpus.join("suites")).unwrap().map(|suite| suite.unwrap().path())
}

/// Visits each review of a suite, with the suite's cluster state.
fn replay(set: &PolicySet, suite: &Path, mut visit: impl FnMut(Evaluator<'_>, &Value)) {
    let (mut cluster, program) = (set.cluster(), set.program());
    let schemas = Schemas::embedded(&program.kubernetes(), program.definitions);
    for document in read_path(&suite.join("cluster.yaml")).documents {
        cluster.apply(&celadmit_manifest::stored(&document, &schemas)).unwrap();
    }
    for line in fs::read_to_string(suite.join("cases.jsonl")).unwrap().lines() {
        visit(set.evaluator(&cluster), &serde_json::from_str::<Value>(line).unwrap()["review"]);
    }
}

#[test]
#[ignore = "needs the corpora `semantics` and `kubescape` under CELADMIT_CORPUS"]
fn each_recorded_review_gets_the_answer_of_review() {
    for corpus in ["semantics", "kubescape"].map(corpus) {
        let (set, mut all, mut typed, mut denied) = (load(corpus.join("policies")), 0, 0, 0);
        for suite in suites(&corpus) {
            replay(&set, &suite, |evaluator, review| {
                all += 1;
                denied += usize::from(!reviewed::<DynamicObject>(evaluator, review).allowed);
                let kind = &review["request"]["kind"];
                match (kind["group"].as_str().unwrap(), kind["kind"].as_str().unwrap()) {
                    ("", "Pod") => reviewed::<Pod>(evaluator, review),
                    ("", "ConfigMap") => reviewed::<ConfigMap>(evaluator, review),
                    ("apps", "Deployment") => reviewed::<Deployment>(evaluator, review),
                    _ => return,
                };
                typed += 1;
            });
        }
        println!("{}: {all} reviews, {typed} also as structs, {denied} denied", corpus.display());
        assert!(all > 200 && typed > 50 && denied > 50);
    }
}

#[test]
#[ignore = "needs the corpus `mutation` under CELADMIT_CORPUS"]
fn each_recorded_review_gets_the_answer_of_mutate_review() {
    let (corpus, mut all, mut patched, mut denied) = (corpus("mutation"), 0, 0, 0);
    for suite in suites(&corpus) {
        let set = load(corpus.join("policies").join(suite.file_name().unwrap()).with_extension("yaml"));
        replay(&set, &suite, |evaluator, review| {
            let (response, object) = mutated(evaluator, review);
            all += 1;
            patched += usize::from(object.is_some());
            denied += usize::from(!response.allowed);
        });
    }
    println!("{all} reviews, {patched} patched, {denied} denied");
    assert!(all > 400 && patched > 100 && denied > 20);
}
