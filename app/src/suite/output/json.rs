//! One line of JSON for each case, then for each error or warning outside a case, and last for the whole run.

use celadmit_manifest::escape::push_json;
use serde_json::{Value, json};

use super::Report;
use crate::suite::results::{NEXT_PROBLEM, Outcome};

const VERSION: u8 = 1;

pub(super) fn lines(report: &Report<'_>) -> String {
    let (results, mut out) = (report.results, String::new());
    let mut line = |kind: &str, mut entry: Value| {
        (entry["version"], entry["type"]) = (VERSION.into(), kind.into());
        push_json(&entry.to_string(), &mut out);
        out.push('\n');
    };
    for suite in &results.suites {
        for case in &suite.cases {
            let (result, message) = match &case.outcome {
                Outcome::Passed => ("passed", None),
                Outcome::Failed(difference) => ("failed", Some(difference.join("\n"))),
                Outcome::Error(error) => ("error", Some(error.replace(NEXT_PROBLEM, "\n"))),
                Outcome::Skipped => ("skipped", None),
                Outcome::LeftOut => ("leftOut", None),
            };
            let entry = json!({
                "suite": suite.title(),
                "name": case.name,
                "file": case.location.file,
                "line": case.location.line,
                "result": result,
                "message": message,
                "warnings": results.warnings_of(case),
            });
            line("case", entry);
        }
    }
    for error in &results.errors {
        line("error", json!({"message": error.replace(NEXT_PROBLEM, "\n")}));
    }
    for warning in results.other_warnings() {
        line("warning", json!({"message": warning}));
    }
    let (counts, is_covered) = (results.counts(), report.shortfall().is_none());
    if report.shows_coverage {
        let mut coverage = results.coverage.to_json();
        (coverage["minimum"], coverage["passed"]) = (report.minimum.into(), is_covered.into());
        line("coverage", coverage);
    }
    let summary = json!({
        "passed": counts.passed,
        "failed": counts.failed,
        "errors": counts.errors,
        "skipped": counts.skipped,
        "leftOut": counts.left_out,
        "warnings": results.warnings.len(),
        "status": report.status(),
    });
    line("summary", summary);
    out
}
