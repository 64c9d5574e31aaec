//! Asks conftest's rules about a document as it was written.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use celadmit::host::rego::RuleResult;
use celadmit::{Action, PolicySet, Reason};
use celadmit_manifest::document::Document;
use serde_json::json;

use crate::report::record::{Cause, Finding, Record, Violated};

/// How long one package may take over one document.
const PATIENCE: Duration = Duration::from_secs(30);
const NO_MESSAGE: &str = "conftest's rules that held but gave no message, and so failed nothing, as in conftest";

/// The packages that are enforced, and those with rules that are not.
pub(crate) fn packages(policies: &PolicySet) -> (Vec<&'static str>, &'static [&'static str]) {
    let conftest = policies.rego().and_then(|bundle| bundle.conftest);
    conftest.map(|own| (own.packages.iter().map(|package| package.name).collect(), own.others)).unwrap_or_default()
}

/// The findings, exceptions and notes of some packages. Nothing in them is masked, and they have no lines.
pub(crate) fn judge_written(policies: &PolicySet, packages: &[&str], document: &Document, now: SystemTime) -> Record {
    let mut record = Record::default();
    let Some(conftest) = policies.rego().and_then(|bundle| bundle.conftest) else { return record };
    let name = if document.file.name == "<stdin>" { "-" } else { &document.file.name };
    let path = std::path::absolute(name).unwrap_or_else(|_| name.into());
    let (name, folder) = (path.file_name().unwrap_or_default(), path.parent().unwrap_or(Path::new("")));
    let file = json!({"name": name.to_string_lossy(), "dir": folder.to_string_lossy()}).to_string();
    let input = document.value.to_string();
    for package in conftest.packages.iter().filter(|package| packages.contains(&package.name)) {
        for (rule, result) in
            conftest.judge(package, [input.as_bytes(), file.as_bytes()], Instant::now() + PATIENCE, now)
        {
            let (message, fields, is_error) = match result {
                RuleResult::Message(message, fields) => (message, fields, false),
                RuleResult::Error(cause) => (format!("the rule could not be evaluated: {cause}"), Vec::new(), true),
                RuleResult::Excepted => {
                    record.exceptions.push((package.name, rule));
                    continue;
                }
                RuleResult::NoMessage => {
                    record.notes.push((NO_MESSAGE, format!("{}.{rule}", package.name)));
                    continue;
                }
            };
            // An error ends a run of conftest, whatever the rule.
            let action = if rule.starts_with("warn") && !is_error { Action::Warn } else { Action::Deny };
            let cause = Cause::Violation(Violated {
                policy: package.name.into(),
                binding: Some(rule.into()),
                binder: "rule",
                expression: None,
                action,
                fails: action == Action::Deny,
                reason: Reason::Forbidden.as_str(),
                is_error,
                fields,
            });
            record.findings.push(Finding { line: None, message, cause });
        }
    }
    record
}
