//! The workload with other bindings, and with larger objects.

use std::path::Path;

use celadmit::{MemoryCluster, PolicySet};
use celadmit_bench::workload::Failure;
use celadmit_manifest::document::read_path;
use serde_json::Value;

const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// The workload's policies, bindings and params.
pub fn documents() -> Vec<Value> {
    let paths = match option_env!("CELADMIT_CORPUS").map(Path::new) {
        Some(corpus) => vec![corpus.join("kubescape/policies"), corpus.join("bench/suites/all/cluster.yaml")],
        None => vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/admission-binary/policies")],
    };
    paths.iter().flat_map(|path| read_path(path).documents).map(|read| read.value).collect()
}

/// A cluster in which each policy has as many copies of its bindings as `copies` says.
pub fn cluster(set: &PolicySet, documents: &[Value], copies: impl Fn(&str) -> usize) -> Result<MemoryCluster, Failure> {
    let mut cluster = set.cluster();
    for document in documents {
        cluster.apply(document)?;
        if document["kind"] != BINDING {
            continue;
        }
        let wanted = copies(document["spec"]["policyName"].as_str().unwrap_or_default());
        let mut copy = document.clone();
        if wanted == 0 {
            // A compiled-in binding can be replaced, but not removed.
            copy["spec"]["policyName"] = "no-such-policy".into();
            cluster.apply(&copy)?;
        }
        for n in 1..wanted {
            copy["metadata"] = renamed(&document["metadata"], n);
            cluster.apply(&copy)?;
        }
    }
    Ok(cluster)
}

/// The review with its containers, volumes and managed fields repeated until the object has ten times the bytes.
pub fn enlarged(review: &[u8]) -> Result<Vec<u8>, Failure> {
    let mut review: Value = serde_json::from_slice(review)?;
    let original = review["request"]["object"].take();
    let size = original.to_string().len();
    let mut object = original.clone();
    for n in 1..1000 {
        append(&mut object, &original, n);
        if object.to_string().len() >= 10 * size {
            review["request"]["object"] = object;
            return Ok(serde_json::to_vec(&review)?);
        }
    }
    Err("an object has no containers to repeat".into())
}

fn append(object: &mut Value, original: &Value, n: usize) {
    for (key, value) in original.as_object().into_iter().flatten() {
        match (key.as_str(), &mut object[key], value) {
            ("containers" | "initContainers" | "volumes" | "managedFields", Value::Array(all), Value::Array(items)) => {
                all.extend(items.iter().map(|item| renamed(item, n)));
            }
            (_, inner, _) => append(inner, value, n),
        }
    }
}

fn renamed(item: &Value, n: usize) -> Value {
    let mut copy = item.clone();
    if let Some(Value::String(name)) = copy.get_mut("name") {
        *name += &format!("-{n}");
    }
    copy
}
