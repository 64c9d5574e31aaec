//! The report for people.

use celadmit_manifest::escape::visible;

use super::Report;
use crate::suite::results::{CaseResult, Counts, NEXT_PROBLEM, Outcome, Results};

/// A line for each case that was chosen, and both sides of each failure.
pub(in crate::suite) fn cases(results: &Results) -> String {
    let mut out = String::new();
    for suite in results.suites.iter().filter(|suite| Counts::of(&suite.cases).chosen() > 0) {
        let file = &suite.file;
        line(&suite.name.as_ref().map_or_else(|| file.clone(), |name| format!("{name} ({file})")), &mut out);
        for CaseResult { name, location, outcome, .. } in &suite.cases {
            match outcome {
                Outcome::Passed => line(&format!("  ok      {name}"), &mut out),
                Outcome::Failed(difference) => {
                    line(&format!("  FAILED  {name} ({location})"), &mut out);
                    for text in difference.iter().flat_map(|text| text.lines()) {
                        line(&format!("          {text}"), &mut out);
                    }
                }
                Outcome::Error(_) => line(&format!("  ERROR   {name} ({location})"), &mut out),
                Outcome::Skipped => line(&format!("  skipped {name}"), &mut out),
                Outcome::LeftOut => {}
            }
        }
    }
    out
}

/// A CI runner would take a line that starts with `::` for a command, even if indented.
fn line(text: &str, out: &mut String) {
    let line = visible(text);
    out.push_str(&if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line });
    out.push('\n');
}

pub(in crate::suite) fn coverage(report: &Report<'_>) -> String {
    let listing = report.shows_coverage.then(|| report.results.coverage.to_string());
    listing.into_iter().chain(report.shortfall().map(|why| format!("FAILED: {why}\n"))).collect()
}

/// The warnings and errors, a line each.
pub(in crate::suite) fn complaints(results: &Results) -> impl Iterator<Item = String> {
    let warnings = results.warnings.iter().map(|warning| format!("warning: {warning}"));
    let of_cases = results.cases().filter_map(|case| match &case.outcome {
        Outcome::Error(error) => Some(error),
        _ => None,
    });
    let problems = results.errors.iter().chain(of_cases).flat_map(|error| error.split(NEXT_PROBLEM));
    warnings.chain(problems.map(|problem| format!("error: {problem}"))).map(|line| visible(&line))
}

pub(in crate::suite) fn summary(counts: &Counts) -> String {
    let mut summary = format!("{} passed, {} failed", counts.passed, counts.failed);
    let errors = if counts.errors == 1 { "error" } else { "errors" };
    for (count, what) in
        [(counts.skipped, "skipped"), (counts.left_out, "left out by --filter"), (counts.errors, errors)]
    {
        summary.extend((count > 0).then(|| format!(", {count} {what}")));
    }
    summary
}
