//! Replays the corpus `fields`: each case must draw the fields and reasons that the API server gave.
#![cfg(test)]

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use celadmit_manifest::admit::{Admitter, Context};
use celadmit_manifest::schema::{Schemas, Version};
use celadmit_manifest::validate::validate;
use serde_json::Value;

/// How the answer differs from the recorded one, if it does.
fn difference(admitter: &Admitter, case: &Value) -> Option<String> {
    let old = case.get("old").map(|old| admitter.admit_value(old, &Context::default()).unwrap().object);
    let admitted = match admitter.admit_value(&case["manifest"], &Context { namespace: None, old: old.as_ref() }) {
        Ok(admitted) => admitted,
        Err(problems) => return Some(format!("{problems:?}")),
    };
    let causes = validate(&admitted, old.as_ref());
    let found: BTreeSet<_> = causes.iter().map(|cause| (cause.field.as_str(), cause.reason.as_str())).collect();
    let recorded: BTreeSet<_> = (case["expect"]["causes"].as_array().into_iter().flatten())
        .map(|cause| (cause["field"].as_str().unwrap_or_default(), cause["reason"].as_str().unwrap()))
        .collect();
    let missing: Vec<_> = recorded.difference(&found).collect();
    let extra: Vec<_> = found.difference(&recorded).collect();
    (found != recorded).then(|| format!("missing {missing:?}, extra {extra:?}"))
}

#[test]
#[ignore = "needs $CELADMIT_CORPUS"]
fn each_case_has_the_api_servers_causes() {
    let suites = PathBuf::from(env::var_os("CELADMIT_CORPUS").unwrap()).join("fields/suites");
    let admitter = Admitter::new(&Schemas::new(Version::default()));
    let (mut count, mut failures) = (0, Vec::new());
    for suite in fs::read_dir(suites).unwrap().map(Result::unwrap) {
        for line in fs::read_to_string(suite.path().join("cases.jsonl")).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            count += 1;
            if let Some(why) = difference(&admitter, &case) {
                failures.push(format!("{}: {}: {why}", suite.file_name().to_string_lossy(), case["name"]));
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}\n{} of {count} differ", failures.join("\n"), failures.len());
}
