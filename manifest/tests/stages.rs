//! What the API server does before mutation, and what it leaves until after.

#![cfg(test)]

use std::path::Path;

use celadmit_manifest::admit::{Admitted, Admitter, Context, Refusal};
use celadmit_manifest::document::read_text;
use celadmit_manifest::schema::{Schemas, Version};
use serde_json::{Value, json};

fn admitter() -> Admitter {
    Admitter::new(&Schemas::new(Version::default()))
}

fn settings() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}})
}

fn mutated(manifest: &Value, old: Option<&Value>, mutate: impl FnOnce(&mut Value)) -> Result<Admitted, Refusal> {
    let (admitter, context) = (admitter(), Context { namespace: None, old });
    let mut received = admitter.receive_value(manifest, &context).unwrap();
    let mut object = received.object.clone();
    mutate(&mut object);
    received.replace(object);
    admitter.prepare(received, &context)
}

#[test]
fn a_mutation_cannot_move_an_object_to_another_namespace() {
    let refusal = mutated(&settings(), None, |it| it["metadata"]["namespace"] = "shop".into()).unwrap_err();
    assert_eq!((refusal.code, refusal.reason), (400, "BadRequest"));
    let restored = mutated(&settings(), None, |it| it["metadata"] = json!({"name": "renamed"})).unwrap().object;
    assert_eq!([&restored["metadata"]["namespace"], &restored["metadata"]["name"]], ["default", "renamed"]);
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "r"}});
    let role = mutated(&role, None, |it| it["metadata"]["namespace"] = "shop".into()).unwrap().object;
    assert_eq!(role["metadata"].get("namespace"), None);
}

#[test]
fn a_mutation_cannot_rename_an_object_in_an_update() {
    let old = admitter().admit_value(&settings(), &Context::default()).unwrap().object;
    let refusal = mutated(&settings(), Some(&old), |it| it["metadata"]["name"] = "new".into()).unwrap_err();
    assert_eq!((refusal.code, refusal.reason), (422, "Invalid"));
    assert_eq!(
        refusal.message,
        r#"ConfigMap "new" is invalid: metadata.name: Invalid value: "new": field is immutable"#
    );
    let same = mutated(&settings(), Some(&old), |it| it["metadata"]["uid"] = old["metadata"]["uid"].clone());
    assert_eq!(same.unwrap().object, old);
}

#[test]
fn only_a_job_that_was_not_mutated_shares_its_generated_labels() {
    let spec = json!({"template": {"metadata": {"labels": {"app": "report"}}}});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "report"}, "spec": spec});
    let (admitter, context) = (admitter(), Context::default());
    let plain = admitter.prepare(admitter.receive_value(&job, &context).unwrap(), &context).unwrap();
    assert_eq!(plain.object["metadata"]["labels"]["job-name"], "report");
    assert_eq!(mutated(&job, None, |_| ()).unwrap().object["metadata"]["labels"], json!({"app": "report"}));
}

#[test]
fn string_data_that_a_mutation_adds_joins_the_data() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"a": "1"}});
    let secret = mutated(&secret, None, |it| it["stringData"] = json!({"b": "2"})).unwrap().object;
    assert_eq!((&secret["data"], secret.get("stringData")), (&json!({"a": "MQ==", "b": "Mg=="}), None));
}

/// Takes out what only a cluster assigns.
fn comparable(object: &Value) -> Value {
    let mut object = object.clone();
    object["metadata"].as_object_mut().unwrap().retain(|key, _| key != "managedFields" && key != "resourceVersion");
    let text = object.to_string();
    let mut parts = text.split("kube-api-access-");
    let first = parts.next().unwrap().to_owned();
    serde_json::from_str(&parts.fold(first, |text, part| text + &part[5..])).unwrap()
}

#[test]
#[ignore = "needs CELADMIT_CORPUS"]
fn the_first_policy_sees_the_recorded_object() {
    let suites = Path::new(&std::env::var("CELADMIT_CORPUS").unwrap()).join("mutation/suites");
    let (mut compared, mut differing) = (0, Vec::new());
    for suite in suites.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let mut admitter = admitter();
        let cluster = std::fs::read_to_string(suite.join("cluster.yaml")).unwrap_or_default();
        read_text("cluster.yaml", &cluster).documents.iter().for_each(|document| admitter.learn(&document.value));
        for line in std::fs::read_to_string(suite.join("cases.jsonl")).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let request = &case["review"]["request"];
            if request["object"].is_null() || request["subResource"].is_string() {
                continue;
            }
            let old = Some(&request["oldObject"]).filter(|old| old.is_object());
            let context = Context { namespace: request["namespace"].as_str(), old };
            let received = admitter.receive_value(&case["manifest"], &context).unwrap();
            // The defaults of a custom resource come from its CRD.
            if received.known_kind {
                compared += 1;
                let (got, want) = (comparable(&received.object), comparable(&request["object"]));
                differing.extend((got != want).then(|| format!("{}:\n{got}\n{want}", case["name"])));
            }
        }
    }
    println!("{compared} objects compared");
    assert!(
        compared > 300 && differing.is_empty(),
        "{} of {compared} differ: {}",
        differing.len(),
        differing.join("\n")
    );
}
