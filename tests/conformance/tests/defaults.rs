//! Each manifest becomes the object that the API server showed to validation.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use celadmit_manifest::admit::{Admitter, Context};
use celadmit_manifest::document::{read_path, read_text};
use celadmit_manifest::schema::{Schemas, Version};
use serde_json::Value;

/// What a dry run fills in anew each time, or allocates from cluster state.
const ASSIGNED: [&str; 11] = [
    "uid",
    "creationTimestamp",
    "lastPhaseTransitionTime",
    "lastTransitionTime",
    "managedFields",
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "healthCheckNodePort",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
];

/// Adds a line for each difference. An assigned value may differ, but must be there.
fn compare(want: Option<&Value>, got: Option<&Value>, path: &str, differences: &mut Vec<String>) {
    let is_token = |name: &str| name.starts_with("kube-api-access-");
    match (want, got) {
        (Some(Value::Object(want)), Some(Value::Object(got))) => {
            for key in want.keys().chain(got.keys().filter(|key| !want.contains_key(*key))) {
                let (want, got) = (want.get(key), got.get(key));
                let is_set =
                    |value: Option<&Value>| value.is_some_and(|it| !it.is_null() && it != "None" && it[0] != "None");
                if key != "managedFields" && !(ASSIGNED.contains(&key.as_str()) && is_set(want) && is_set(got)) {
                    compare(want, got, &format!("{path}.{key}"), differences);
                }
            }
        }
        (Some(Value::Array(want)), Some(Value::Array(got))) if want.len() == got.len() => {
            for (at, (want, got)) in want.iter().zip(got).enumerate() {
                compare(Some(want), Some(got), &format!("{path}[{at}]"), differences);
            }
        }
        (Some(Value::String(want)), Some(Value::String(got))) if is_token(want) && is_token(got) => {}
        _ if want == got => {}
        _ => {
            let show = |value: Option<&Value>| value.map_or("nothing".to_owned(), Value::to_string);
            differences.push(format!("{path}: want {:.300}, got {:.300}", show(want), show(got)));
        }
    }
}

/// The object with the name that the API server generated, wherever the stand-in for it is.
fn with_recorded_name(manifest: &Value, object: &Value, name: &Value) -> serde_json::Result<Value> {
    match manifest["metadata"]["name"] {
        Value::Null => serde_json::from_str(
            &object.to_string().replace(&object["metadata"]["name"].to_string(), &name.to_string()),
        ),
        _ => Ok(object.clone()),
    }
}

/// The number of cases, after printing each that differs.
fn replay(corpus: &Path) -> Result<usize, Box<dyn Error>> {
    let (mut cases, mut differing, schemas) = (0, 0, Schemas::new(Version::default()));
    for suite in fs::read_dir(corpus.join("suites"))? {
        let (suite, mut admitter) = (suite?.path(), Admitter::new(&schemas));
        for document in read_path(&suite.join("cluster.yaml")).documents {
            admitter.learn(&celadmit_manifest::stored(&document, &schemas));
        }
        for line in fs::read_to_string(suite.join("cases.jsonl"))?.lines() {
            let (case, mut differences): (Value, _) = (serde_json::from_str(line)?, Vec::new());
            let request = &case["review"]["request"];
            let old = request.get("oldObject").filter(|old| old.is_object());
            admitter.set_user(request["userInfo"].clone());
            match admitter.admit_value(&case["manifest"], &Context { namespace: None, old }) {
                Ok(admitted) => {
                    let object = with_recorded_name(&case["manifest"], &admitted.object, &request["name"])?;
                    compare(request.get("object"), Some(&object), "", &mut differences);
                }
                Err(problems) => differences.push(format!("{problems:?}")),
            }
            if let Some(old) = old {
                // As `kubectl get` prints it, and as it was first written.
                for (path, written) in [("stored", old), ("old", &case["old"])] {
                    let existing = admitter.existing(&read_text("old.json", &written.to_string()).documents[0], None);
                    let mut object = existing.map_err(|problems| problems[0].clone())?.object;
                    if object["metadata"]["resourceVersion"].is_string() {
                        object["metadata"]["resourceVersion"] = old["metadata"]["resourceVersion"].clone();
                    }
                    compare(Some(old), Some(&object), path, &mut differences);
                }
            }
            if !differences.is_empty() {
                println!("{}: {}\n  {}", suite.display(), case["name"], differences.join("\n  "));
                differing += 1;
            }
            cases += 1;
        }
    }
    if differing == 0 { Ok(cases) } else { Err(format!("{differing} of {cases} objects differ").into()) }
}

#[test]
fn built_in_kinds_get_the_api_servers_defaults() {
    assert_eq!(replay(Path::new("corpus/defaults")).unwrap(), 253);
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn published_manifests_get_the_api_servers_defaults() {
    assert_eq!(replay(&Path::new(&env::var("CELADMIT_CORPUS").unwrap()).join("manifests")).unwrap(), 328);
}
