//! Each corpus, compiled in two halves and joined, answers as it does when it is compiled whole.

use std::path::{Path, PathBuf};

use celadmit::MemoryCluster;
use celadmit_manifest::document::read_path;

use super::*;

fn documents(path: &Path) -> Vec<Value> {
    read_path(path).documents.into_iter().map(|document| document.value).collect()
}

/// What it validates and mutates, and at which cost.
fn answers(set: &PolicySet, cluster: &MemoryCluster, review: &[u8]) -> [(String, u64); 2] {
    let (mut scratch, mut out) = (Scratch::new(), [Vec::new(), Vec::new()]);
    let evaluator = set.evaluator(cluster);
    let validated = evaluator.review(review, &mut scratch).map(|it| (it.write_review(&mut out[0]), it.cost()).1);
    let mutated = evaluator.mutate_review(review, &mut scratch).map(|it| (it.write_review(&mut out[1]), it.cost()).1);
    [(validated, &out[0]), (mutated, &out[1])].map(|(cost, out)| match cost {
        Ok(cost) => (String::from_utf8_lossy(out).into_owned(), cost),
        Err(error) => (error.to_string(), 0),
    })
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn two_halves_answer_as_the_whole() {
    for name in ["kubescape", "kyverno", "mutation", "gatekeeper"] {
        let corpus = PathBuf::from(std::env::var_os("CELADMIT_CORPUS").unwrap()).join(name);
        let all = documents(&corpus.join("policies"));
        // Alternate ones, so that the two programs' policies take turns. Both need the CRDs.
        let half = |parity| {
            let is_own = |(at, it): &(usize, &Value)| at % 2 == parity || it["kind"] == "CustomResourceDefinition";
            compile(&Vec::from_iter(all.iter().enumerate().filter(is_own).map(|(_, it)| it.clone())))
        };
        let sets = [compile(&all), half(1).join(&half(0)).unwrap()];
        assert!(sets[0].names().eq(sets[1].names()));
        let suites = Vec::from_iter(std::fs::read_dir(corpus.join("suites")).unwrap().map(|it| it.unwrap().path()));
        // With every suite's bindings at once, many policies of both halves meet each request.
        let state = Vec::from_iter(suites.iter().flat_map(|suite| documents(&suite.join("cluster.yaml"))));
        let [together, joined] = sets.each_ref().map(|set| {
            let mut cluster = set.cluster();
            state.iter().for_each(|object| drop(cluster.apply(object)));
            cluster
        });
        let (mut compared, mut denied) = (0, 0);
        for suite in &suites {
            for line in std::fs::read_to_string(suite.join("cases.jsonl")).unwrap().lines() {
                let case: Value = serde_json::from_str(line).unwrap();
                let Some(review) = case.get("review").map(Value::to_string) else { continue };
                let wanted = answers(&sets[0], &together, review.as_bytes());
                assert_eq!(answers(&sets[1], &joined, review.as_bytes()), wanted, "{name}: {}", case["name"]);
                compared += 1;
                denied += usize::from(wanted.iter().any(|(answer, _)| answer.contains(r#""allowed":false"#)));
            }
        }
        println!("{name}: {compared} reviews compared, {denied} denied");
        assert!(denied > 0);
    }
}
