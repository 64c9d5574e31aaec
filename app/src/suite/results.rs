//! What came of each case, whatever the kind of its suite. A runner calls `begin` for a suite, asks `leaves_out` before it
//! runs a case, and then calls `record` or `skip`. Every format is written from this.

use std::collections::HashSet;
use std::ops::Range;
use std::time::SystemTime;

use celadmit::PolicySet;
use celadmit_manifest::escape::visible;

use super::coverage::Coverage;
use super::filter::Filter;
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

/// What came of all suites. Every text in it is masked already.
pub(super) struct Results {
    pub(super) suites: Vec<SuiteResult>,
    /// What is odd, though the cases could run. A case owns those that were added while it ran.
    pub(super) warnings: Vec<String>,
    /// Where the warnings of the next case start.
    settled: usize,
    /// The warnings that are given only once.
    given: HashSet<String>,
    /// What kept a file, a suite or a case from being read, or a whole suite from running.
    pub(super) errors: Vec<String>,
    pub(super) coverage: Coverage,
    /// The time of each case that sets none.
    pub(super) now: SystemTime,
    pub(super) filter: Option<Filter>,
}

pub(super) struct SuiteResult {
    pub(super) name: Option<String>,
    pub(super) file: String,
    pub(super) cases: Vec<CaseResult>,
}

pub(super) struct CaseResult {
    pub(super) name: String,
    pub(super) location: Location,
    pub(super) outcome: Outcome,
    /// Its own, among all warnings.
    pub(super) warnings: Range<usize>,
}

pub(super) enum Outcome {
    Passed,
    /// Both sides, as lines.
    Failed(Vec<String>),
    /// Why it could not run.
    Error(String),
    /// By its suite.
    Skipped,
    /// By `--filter`.
    LeftOut,
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) errors: usize,
    pub(super) skipped: usize,
    pub(super) left_out: usize,
}

impl Counts {
    pub(super) fn of<'c>(cases: impl IntoIterator<Item = &'c CaseResult>) -> Self {
        let mut counts = Counts::default();
        for case in cases {
            *match case.outcome {
                Outcome::Passed => &mut counts.passed,
                Outcome::Failed(_) => &mut counts.failed,
                Outcome::Error(_) => &mut counts.errors,
                Outcome::Skipped => &mut counts.skipped,
                Outcome::LeftOut => &mut counts.left_out,
            } += 1;
        }
        counts
    }

    /// All but those that were left out.
    pub(super) fn chosen(&self) -> usize {
        self.passed + self.failed + self.errors + self.skipped
    }
}

impl SuiteResult {
    /// Its name, or else its file.
    pub(super) fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.file)
    }
}

impl Results {
    pub(super) fn new(policies: &PolicySet, now: Option<SystemTime>, filter: Option<Filter>) -> Self {
        Results {
            suites: Vec::new(),
            warnings: Vec::new(),
            settled: 0,
            given: HashSet::new(),
            errors: Vec::new(),
            coverage: Coverage::new(policies),
            now: now.unwrap_or_else(SystemTime::now),
            filter,
        }
    }

    /// Starts the suite to which the next cases belong.
    pub(super) fn begin(&mut self, name: Option<&str>, file: &str) {
        self.suites.push(SuiteResult { name: name.map(String::from), file: file.into(), cases: Vec::new() });
        self.settle();
    }

    /// Keeps the warnings so far from being taken for the next case's.
    pub(super) fn settle(&mut self) {
        self.settled = self.warnings.len();
    }

    /// Adds a warning that many cases may give, unless it has been given.
    pub(super) fn warn_once(&mut self, warning: String) {
        if self.given.insert(warning.clone()) {
            self.warnings.push(warning);
        }
    }

    /// Whether the filter takes in a case of the current suite.
    pub(super) fn chooses(&self, name: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| {
            filter.matches(name) || self.suites.last().is_some_and(|suite| filter.matches(suite.title()))
        })
    }

    /// Whether the filter leaves a case out, which is then recorded.
    pub(super) fn leaves_out(&mut self, name: &str, location: &Location) -> bool {
        let is_left_out = !self.chooses(name);
        if is_left_out {
            self.add(name, location, Outcome::LeftOut);
        }
        is_left_out
    }

    pub(super) fn record(&mut self, name: &str, location: &Location, result: Result<Difference, String>) {
        let outcome = result.map_or_else(Outcome::Error, |lines| lines.map_or(Outcome::Passed, Outcome::Failed));
        self.add(name, location, outcome);
    }

    #[cfg_attr(not(any(feature = "rego", feature = "kyverno")), expect(dead_code))]
    pub(super) fn skip(&mut self, name: &str, location: &Location) {
        self.add(name, location, if self.chooses(name) { Outcome::Skipped } else { Outcome::LeftOut });
    }

    fn add(&mut self, name: &str, location: &Location, outcome: Outcome) {
        if self.suites.is_empty() {
            self.begin(None, &location.file);
        }
        let warnings = self.settled..self.warnings.len();
        self.settle();
        if let Some(suite) = self.suites.last_mut() {
            suite.cases.push(CaseResult { name: name.into(), location: location.clone(), outcome, warnings });
        }
    }

    pub(super) fn cases(&self) -> impl Iterator<Item = &CaseResult> {
        self.suites.iter().flat_map(|suite| &suite.cases)
    }

    pub(super) fn counts(&self) -> Counts {
        let counts = Counts::of(self.cases());
        Counts { errors: counts.errors + self.errors.len(), ..counts }
    }

    pub(super) fn warnings_of(&self, case: &CaseResult) -> &[String] {
        self.warnings.get(case.warnings.clone()).unwrap_or_default()
    }

    /// The warnings that are about no one case.
    pub(super) fn other_warnings(&self) -> Vec<&str> {
        let mut all = Vec::from_iter(self.warnings.iter().map(|warning| Some(warning.as_str())));
        for index in self.cases().flat_map(|case| case.warnings.clone()) {
            all[index] = None;
        }
        all.into_iter().flatten().collect()
    }
}
