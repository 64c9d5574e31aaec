//! Runs the `test_` rules of a `.rego` file, which were compiled with the policies.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use celadmit::__private::rego::{self};
use celadmit::PolicySet;
use celadmit_manifest::document;

use super::model::Place;
use super::run::Outcome;

/// How long one rule may run.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) fn run(policies: &PolicySet, path: &Path, outcome: &mut Outcome) -> Result<(), String> {
    let file = path.display().to_string();
    // Opening a named pipe would wait for ever.
    if path.exists() && !path.is_file() {
        return Err(format!("{file}: cannot be read: not a regular file"));
    }
    let text = fs::File::open(path)
        .and_then(document::read_to_string)
        .map_err(|cause| format!("{file}: cannot be read: {cause}"))?;
    let digest = rego::digest(&text);
    let module = (policies.rego())
        .and_then(|bundle| bundle.modules.iter().find(|module| module.digest == digest))
        .ok_or_else(|| format!("{file} is not compiled in, or has changed since; build with it"))?;
    if !module.tests.is_empty() {
        outcome.heading(None, &file);
    }
    for test in module.tests {
        let Some(faults) = test.run(Instant::now() + PATIENCE, outcome.now) else {
            outcome.skip(test.name);
            continue;
        };
        let difference = (!faults.is_empty()).then_some(faults);
        outcome.record(test.name, &Place { file: file.clone(), line: test.line }, Ok(difference));
    }
    Ok(())
}
