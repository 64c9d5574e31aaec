//! Tallies and words the results of cases.

use std::time::SystemTime;

use celadmit::PolicySet;
use celadmit_manifest::escape::visible;

use super::coverage::Coverage;
use super::model::{Fixture, Location};
use crate::report::evidence::{self, Evidence};

/// Stands between the problems that one error holds.
pub(super) const NEXT_PROBLEM: &str = "\n       ";

/// Both sides of a failure, as lines; `None` for a pass.
pub(super) type Difference = Option<Vec<String>>;

/// What stands under a violation: its fields, with their place in the `object` if that is known, and its excerpts.
/// `source` gives the path that a field had before the object was mutated.
pub(super) fn evidence_lines(
    evidence: &Evidence,
    object: Option<&Fixture>,
    source: impl Fn(&str) -> String,
) -> Vec<String> {
    let field = evidence.fields.first().map(|field| source(field));
    let place = object.zip(field).map(|(object, field)| format!(" ({})", object.location(&field)));
    let fields = evidence::at(&evidence.fields).map(|fields| visible(&(fields + &place.unwrap_or_default())));
    fields.into_iter().chain(evidence.lines(false)).map(|line| format!("    {line}")).collect()
}

/// What came of all suites.
pub(super) struct Results {
    /// A line for each case, and both sides of each failure.
    pub(super) report: String,
    /// What is odd about an object, though its case could run.
    pub(super) warnings: Vec<String>,
    /// What kept a suite or a case from running.
    pub(super) errors: Vec<String>,
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) skipped: usize,
    pub(super) coverage: Coverage,
    /// The time of each case that sets none.
    pub(super) now: SystemTime,
}

impl Results {
    pub(super) fn new(policies: &PolicySet, now: Option<SystemTime>) -> Self {
        Results {
            report: String::new(),
            warnings: Vec::new(),
            errors: Vec::new(),
            passed: 0,
            failed: 0,
            skipped: 0,
            coverage: Coverage::new(policies),
            now: now.unwrap_or_else(SystemTime::now),
        }
    }

    pub(super) fn summary(&self) -> String {
        let errors = match self.errors.len() {
            0 => String::new(),
            1 => ", 1 error".to_owned(),
            count => format!(", {count} errors"),
        };
        let skipped = if self.skipped == 0 { String::new() } else { format!(", {} skipped", self.skipped) };
        format!("{} passed, {} failed{skipped}{errors}", self.passed, self.failed)
    }

    /// The warnings and errors, a line each.
    pub(super) fn complaints(&self) -> impl Iterator<Item = String> {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        let problems = self.errors.iter().flat_map(|error| error.split(NEXT_PROBLEM));
        warnings.chain(problems.map(|problem| format!("error: {problem}"))).map(|line| visible(&line))
    }

    /// Adds a line to the report. A CI runner would take one that starts with `::` for a command, even if indented.
    pub(super) fn line(&mut self, text: &str) {
        let line = visible(text);
        self.report.push_str(&if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line });
        self.report.push('\n');
    }

    pub(super) fn heading(&mut self, name: Option<&str>, file: &str) {
        self.line(&name.map_or_else(|| file.into(), |name| format!("{name} ({file})")));
    }

    pub(super) fn record(&mut self, name: &str, location: &Location, result: Result<Difference, String>) {
        match result {
            Ok(None) => {
                self.passed += 1;
                self.line(&format!("  ok      {name}"));
            }
            Ok(Some(difference)) => {
                self.failed += 1;
                self.line(&format!("  FAILED  {name} ({location})"));
                for line in difference.iter().flat_map(|text| text.lines()) {
                    self.line(&format!("          {line}"));
                }
            }
            Err(error) => {
                self.line(&format!("  ERROR   {name} ({location})"));
                self.errors.push(error);
            }
        }
    }
}
