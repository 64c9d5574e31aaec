//! Holds `admit` to what a real API server answered to the manifests of the corpora.

use std::path::{Path, PathBuf};

use celadmit::{Admitted, MemoryCluster, PolicySet, Refusal, Request, Scratch};
use celadmit_build::driver::{self, Input, Options};
use celadmit_manifest::document::read_file;
use serde_json::{Value, json};

use super::recorded::{cases, steady};

/// What the API server assigns, which `admit` leaves out.
const ASSIGNED: [&str; 13] = [
    "uid",
    "creationTimestamp",
    "generation",
    "resourceVersion",
    "managedFields",
    "clusterIP",
    "clusterIPs",
    "ipFamilies",
    "ipFamilyPolicy",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
    "job-name",
    "batch.kubernetes.io/job-name",
];

fn corpus(name: &str) -> PathBuf {
    Path::new(&std::env::var("CELADMIT_CORPUS").unwrap()).join(name)
}

fn load(policies: PathBuf) -> PolicySet {
    let options = Options { allow: vec!["all".into()], validates_crds: true, ..Options::default() };
    let (report, set) = driver::load(&[Input::Path(policies)], &options);
    set.unwrap_or_else(|| panic!("{:?}", report.diagnostics))
}

fn suites(corpus: &Path) -> impl Iterator<Item = (PathBuf, Vec<Value>)> {
    std::fs::read_dir(corpus.join("suites")).unwrap().map(|entry| {
        let suite = entry.unwrap().path();
        let all = cases(&std::fs::read_to_string(suite.join("cases.jsonl")).unwrap()).collect();
        (suite, all)
    })
}

fn admit(set: &PolicySet, cluster: &MemoryCluster, case: &Value) -> Result<Admitted<Value>, Refusal> {
    let (manifest, sent) = (&case["manifest"], &case["review"]["request"]);
    let old = if sent.is_null() { &case["old"] } else { &sent["oldObject"] };
    let mut request = match (sent["operation"] == "DELETE", old.is_null()) {
        (true, _) => Request::delete(old),
        (_, true) => Request::create(manifest),
        (_, false) => Request::update(manifest, old),
    };
    let groups = Vec::from_iter(sent["userInfo"]["groups"].as_array().into_iter().flatten().filter_map(Value::as_str));
    if let Some(user) = sent["userInfo"]["username"].as_str() {
        request = request.user(user, &groups).dry_run(true).subresource(sent["subResource"].as_str().unwrap_or(""));
    }
    set.evaluator(cluster).admit(&request, &mut Scratch::new())
}

/// Without what is assigned, and without the maps that this leaves empty.
fn unassigned(value: &Value) -> Value {
    let is_assigned = |key: &str, value: &Value| {
        ASSIGNED.contains(&key) || (key == "priority" && *value == 0) || *value == "PreemptLowerPriority"
    };
    match value {
        Value::Array(items) => items.iter().map(unassigned).collect(),
        Value::Object(map) => (map.iter().filter(|(key, value)| !is_assigned(key, value)))
            .map(|(key, value)| (key.clone(), unassigned(value)))
            .filter(|(_, value)| *value != json!({}))
            .collect(),
        _ => value.clone(),
    }
}

/// The first place at which two values differ.
fn difference(got: &Value, recorded: &Value) -> Option<String> {
    match (got, recorded) {
        _ if got == recorded => None,
        (Value::Object(a), Value::Object(b)) => {
            (a.keys().chain(b.keys())).find_map(|key| Some(format!("/{key}{}", difference(&got[key], &recorded[key])?)))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            (a.iter().zip(b).enumerate()).find_map(|(at, (a, b))| Some(format!("/{at}{}", difference(a, b)?)))
        }
        _ => Some(format!(": got {got}, recorded {recorded}")),
    }
}

/// `known` names the cases that must differ.
fn judge(outcomes: &[(Value, Option<String>)], known: &[&str], least: usize) {
    let unexpected: Vec<_> = (outcomes.iter())
        .filter(|(name, difference)| difference.is_some() != known.iter().any(|known| name == known))
        .map(|(name, difference)| format!("{name} {}", difference.as_deref().unwrap_or("no longer differs")))
        .collect();
    assert!(unexpected.is_empty(), "{} of {}:\n{}", unexpected.len(), outcomes.len(), unexpected.join("\n"));
    assert!(outcomes.len() >= least, "only {} were compared", outcomes.len());
    println!("{} compared, of which {} are known to differ", outcomes.len(), known.len());
}

#[test]
#[ignore = "needs the corpus `mutation` under CELADMIT_CORPUS"]
fn each_mutated_manifest_gets_the_recorded_object_or_refusal() {
    let (corpus, mut outcomes) = (corpus("mutation"), Vec::new());
    for (suite, cases) in suites(&corpus) {
        let set = load(corpus.join("policies").join(suite.file_name().unwrap()).with_extension("yaml"));
        let set = set.with_pod_security(Default::default());
        let mut cluster = set.cluster();
        for document in read_file(&suite.join("cluster.yaml")).documents {
            // A custom param is stored with its CRD's defaults. The set itself has no binding, so it adds only those.
            let is_custom = document.api_version().starts_with("example.com/");
            let stored = is_custom.then(|| set.admit(&Request::create(&document.value)).unwrap().object);
            cluster.apply(&stored.unwrap_or(document.value)).unwrap();
        }
        for case in cases.iter().filter(|case| case["subresource"].is_null() || case["subresource"] == "status") {
            let (expect, object) = (&case["expect"], |object: &Value| unassigned(&steady(object)));
            let recorded = match expect["allowed"] == true {
                true if expect["object"].is_null() => object(&case["review"]["request"]["oldObject"]),
                true => object(&expect["object"]),
                false => json!([expect["code"], expect["reason"], expect["message"]]),
            };
            let got = match admit(&set, &cluster, case) {
                Ok(admitted) => object(&admitted.object),
                Err(refusal) => json!([refusal.code(), refusal.reason(), refusal.to_string()]),
            };
            outcomes.push((case["name"].clone(), difference(&got, &recorded)));
        }
    }
    // The recording is the object that validating admission sees. `admit` gives one to send: storage has pruned it, and
    // what the API server sets or drops after mutation is left to the API server.
    let known = [
        "JSONPatch with an undeclared field",
        "JSONPatch with an unknown metadata field",
        "a field behind a closed gate is dropped after mutation",
        "a namespace keeps its name label",
        "a new service type gets its defaults",
        "a renamed Namespace",
        "an AppArmor annotation is copied after mutation",
        "namespaceObject is null for a Namespace",
    ];
    judge(&outcomes, &known, 400);
}

#[test]
#[ignore = "needs the corpus `crd` under CELADMIT_CORPUS"]
fn each_custom_resource_gets_the_recorded_causes() {
    let (corpus, mut outcomes) = (corpus("crd"), Vec::new());
    let set = load(corpus.join("policies"));
    let (cluster, sorted) = (set.cluster(), |mut causes: Vec<Value>| {
        causes.sort_by_key(Value::to_string);
        Value::from(causes)
    });
    for case in suites(&corpus).flat_map(|(_, cases)| cases) {
        let cause = |it: &celadmit::validation::Cause| json!([it.field, it.reason.as_str(), it.message]);
        let got = match admit(&set, &cluster, &case) {
            Ok(_) => json!([]),
            Err(Refusal::Invalid(report)) => sorted(report.causes().iter().map(cause).collect()),
            Err(other) => other.to_string().into(),
        };
        let recorded = case["expect"]["causes"].as_array().into_iter().flatten();
        let recorded = sorted(recorded.map(|it| json!([it["field"], it["reason"], it["message"]])).collect());
        outcomes.push((case["name"].clone(), difference(&got, &recorded)));
    }
    // Upstream, `self + [3]` on a set changes what the node's next rule gets from the same sum.
    judge(&outcomes, &["setUnionTwiceOnSelf: [1, 2]"], 700);
}
