//! Each plain create of the outside corpora becomes the object that the API server showed to validation.

use std::path::Path;
use std::{env, fs};

use celadmit_manifest::admit::{Admitter, Context};
use celadmit_manifest::document::read_path;
use celadmit_manifest::schema::{Schemas, Version};
use serde_json::Value;

/// What a dry run fills in anew each time, or allocates from cluster state.
const ASSIGNED: &str = "uid creationTimestamp managedFields clusterIP clusterIPs nodePort healthCheckNodePort \
                        controller-uid batch.kubernetes.io/controller-uid lastPhaseTransitionTime";

/// A line for each value that is the same in every run.
fn stable(value: &Value, path: &str) -> Vec<String> {
    let inner = match value {
        Value::Object(members) => (members.iter())
            .filter(|(key, value)| !ASSIGNED.split(' ').any(|it| it == *key) || *value == "None" || value[0] == "None")
            .flat_map(|(key, value)| stable(value, &format!("{path}.{key}")))
            .collect(),
        Value::Array(items) => {
            items.iter().zip(0..).flat_map(|(it, at)| stable(it, &format!("{path}[{at}]"))).collect()
        }
        Value::String(text) if text.starts_with("kube-api-access-") => vec![format!("{path}: the token")],
        _ => vec![format!("{path}: {value}")],
    };
    if inner.is_empty() { vec![format!("{path}: {}", if value.is_array() { "[]" } else { "{}" })] } else { inner }
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn plain_creates_become_the_recorded_objects() {
    let (mut cases, mut differing) = (0, 0);
    for name in ["manifests", "kubescape", "kyverno", "bench", "pod-security"] {
        let corpus = Path::new(&env::var("CELADMIT_CORPUS").unwrap()).join(name);
        let policies = read_path(&corpus.join("policies")).documents;
        for suite in fs::read_dir(corpus.join("suites")).unwrap().map(|entry| entry.unwrap().path()) {
            let mut schemas = Schemas::new(Version::default());
            let state = read_path(&suite.join("cluster.yaml")).documents;
            for document in policies.iter().chain(&state) {
                if document.kind() == "CustomResourceDefinition" {
                    schemas.add_crd(&document.value).unwrap();
                }
            }
            let mut admitter = Admitter::new(&schemas);
            state.iter().for_each(|document| admitter.learn(&document.value));
            for line in fs::read_to_string(suite.join("cases.jsonl")).unwrap().lines() {
                let case: Value = serde_json::from_str(line).unwrap();
                if case["manifest"]["metadata"]["name"].is_null() || !case["old"].is_null() || !case["user"].is_null() {
                    continue;
                }
                let want = stable(&case["review"]["request"]["object"], "");
                let got = match admitter.admit_value(&case["manifest"], &Context::default()) {
                    Ok(admitted) => stable(&admitted.object, ""),
                    Err(problems) => problems.iter().map(ToString::to_string).collect(),
                };
                if want != got {
                    println!("{}: {}", suite.display(), case["name"]);
                    want.iter().filter(|line| !got.contains(line)).take(8).for_each(|line| println!("  want {line}"));
                    got.iter().filter(|line| !want.contains(line)).take(8).for_each(|line| println!("  got  {line}"));
                    differing += 1;
                }
                cases += 1;
            }
        }
    }
    assert_eq!((differing, cases), (0, 3944), "the objects that differ, and all that were compared");
}
