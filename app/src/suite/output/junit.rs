//! JUnit's XML, with a test suite for each suite, and one more for what belongs to none.

use super::Report;
use crate::report::junit::{DECLARATION, case_tag, escape};
use crate::suite::results::{Counts, NEXT_PROBLEM, Outcome};

/// The name of the suite that holds unreadable suites, coverage and the warnings of no case.
const RUN: &str = "celadmit test";

pub(super) fn document(report: &Report<'_>) -> String {
    let (results, mut out) = (report.results, String::new());
    for suite in &results.suites {
        let (title, counts) = (suite.title(), attributes(&Counts::of(&suite.cases)));
        out += &format!("  <testsuite name=\"{}\" file=\"{}\" {counts}>\n", escape(title), escape(&suite.file));
        for case in &suite.cases {
            out += &case_tag(&case.name, title, Some(&case.location.file), Some(case.location.line));
            out += &element(&case.outcome);
            out += &output(&warned(results.warnings_of(case)));
            out += "</testcase>\n";
        }
        out += "  </testsuite>\n";
    }

    let mut cases = String::new();
    let mut add = |name: &str, outcome: &Outcome| {
        cases += &format!("{}{}</testcase>\n", case_tag(name, RUN, None, None), element(outcome));
    };
    for error in &results.errors {
        add(error.lines().next().unwrap_or_default(), &Outcome::Error(error.clone()));
    }
    let mut own = Counts { errors: results.errors.len(), ..Counts::default() };
    if report.minimum.is_some() {
        let shortfall = report.shortfall();
        *if shortfall.is_some() { &mut own.failed } else { &mut own.passed } += 1;
        add("coverage", &shortfall.map_or(Outcome::Passed, |why| Outcome::Failed(vec![why])));
    }
    let coverage = report.shows_coverage.then(|| results.coverage.to_string());
    let remarks = warned(&results.other_warnings()) + &coverage.unwrap_or_default();
    if !cases.is_empty() || !remarks.is_empty() {
        out += &format!("  <testsuite name=\"{RUN}\" {}>\n{cases}", attributes(&own));
        out.extend((!remarks.is_empty()).then(|| format!("    {}\n", output(&remarks))));
        out += "  </testsuite>\n";
    }

    let all = results.counts();
    let all = Counts { passed: all.passed + own.passed, failed: all.failed + own.failed, ..all };
    format!("{DECLARATION}<testsuites {}>\n{out}</testsuites>\n", attributes(&all))
}

fn attributes(counts: &Counts) -> String {
    let (tests, skipped) = (counts.chosen() + counts.left_out, counts.skipped + counts.left_out);
    format!(r#"tests="{tests}" failures="{}" errors="{}" skipped="{skipped}""#, counts.failed, counts.errors)
}

fn element(outcome: &Outcome) -> String {
    let (tag, text) = match outcome {
        Outcome::Passed => return String::new(),
        Outcome::Skipped => return r#"<skipped message="skipped by its suite"/>"#.into(),
        Outcome::LeftOut => return r#"<skipped message="left out by --filter"/>"#.into(),
        Outcome::Failed(difference) => ("failure", difference.join("\n")),
        Outcome::Error(error) => ("error", error.replace(NEXT_PROBLEM, "\n")),
    };
    // The lines that are not indented say what was expected and what came.
    let heads = Vec::from_iter(text.lines().filter(|line| !line.starts_with(' ')).take(2));
    format!(r#"<{tag} message="{}">{}</{tag}>"#, escape(&heads.join("; ")), escape(&text))
}

fn warned(warnings: &[impl AsRef<str>]) -> String {
    warnings.iter().map(|warning| format!("warning: {}\n", warning.as_ref())).collect()
}

fn output(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<system-out>{}</system-out>", escape(text)) }
}
