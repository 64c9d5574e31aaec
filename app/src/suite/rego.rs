//! The tests that need Rego: gator's suites, and the `test_` rules of a `.rego` file that was compiled with the policies.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use celadmit::PolicySet;
use celadmit::host::rego;
use celadmit_manifest::document;

pub(super) use super::gator::run as gator_suite;
use super::model::Location;
use super::results::Results;

/// How long one rule may run.
const PATIENCE: Duration = Duration::from_secs(30);

pub(super) fn test_rules(policies: &PolicySet, path: &Path, results: &mut Results) -> Result<(), String> {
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
        results.begin(None, &file);
    }
    for test in module.tests {
        let location = Location { file: file.clone(), line: test.line };
        if results.leaves_out(test.name, &location) {
            continue;
        }
        let deadline = Instant::now() + PATIENCE;
        let outcome = match policies.rego().and_then(|bundle| bundle.conftest) {
            Some(conftest) => conftest.test(test, deadline, results.now),
            None => test.run(deadline, results.now),
        };
        let Some(faults) = outcome else {
            results.skip(test.name, &location);
            continue;
        };
        let difference = (!faults.is_empty()).then_some(faults);
        results.record(test.name, &location, Ok(difference));
    }
    Ok(())
}
