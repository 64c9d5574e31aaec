//! Runs each case against its own cluster state, and tallies the results.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::SystemTime;

use celadmit::{PolicySet, Scratch};
use celadmit_manifest::admit::{Admitted, Context, Problem};
use serde_json::Value;

use super::coverage::Coverage;
use super::model::{Case, Fixture, Place, Source, Suite};
use super::read;
use crate::check::secrets::Censor;
use crate::offline::{self, State, Submission};

/// Both sides of a failure, as lines; `None` for a pass.
pub(super) type Difference = Option<Vec<String>>;

/// What came of all suites.
pub(super) struct Outcome {
    /// A line for each case, and both sides of each failure.
    pub(super) report: String,
    /// What is odd about an object, though its case could run.
    pub(super) warnings: Vec<String>,
    /// What kept a suite or a case from running.
    pub(super) errors: Vec<String>,
    passed: usize,
    pub(super) failed: usize,
    skipped: usize,
    pub(super) coverage: Coverage,
    /// The time of each case that sets none.
    pub(super) now: SystemTime,
}

pub(super) fn suites(policies: &PolicySet, paths: &[PathBuf], state: &State, now: Option<SystemTime>) -> Outcome {
    let mut outcome = Outcome {
        report: String::new(),
        warnings: Vec::new(),
        errors: Vec::new(),
        passed: 0,
        failed: 0,
        skipped: 0,
        coverage: Coverage::new(policies),
        now: now.unwrap_or_else(SystemTime::now),
    };
    for source in read::suites(paths, &mut outcome.errors) {
        let result = match source {
            Source::Suite(suite) => outcome.suite(policies, &suite, state),
            #[cfg(feature = "rego")]
            Source::Gator(suite, folder) => super::gator::run(policies, suite, &folder, &mut outcome),
            #[cfg(feature = "rego")]
            Source::Rules(file) => super::rules::run(policies, &file, &mut outcome),
            #[cfg(not(feature = "rego"))]
            Source::Gator(suite, _) => {
                Err(Place::of(&suite, "").says("its templates are not compiled in; build with them"))
            }
            #[cfg(not(feature = "rego"))]
            Source::Rules(file) => Err(format!("{} is not compiled in; build with it", file.display())),
        };
        outcome.errors.extend(result.err());
    }
    if outcome.passed + outcome.failed + outcome.skipped + outcome.errors.len() == 0 {
        outcome.errors.push("there is no suite, and no rule whose name starts with `test_`".into());
    }
    outcome
}

impl Outcome {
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
        warnings.chain(self.errors.iter().map(|error| format!("error: {error}")))
    }

    pub(super) fn heading(&mut self, name: Option<&str>, file: &str) {
        self.report.push_str(&name.map_or_else(|| format!("{file}\n"), |name| format!("{name} ({file})\n")));
    }

    pub(super) fn record(&mut self, name: &str, place: &Place, result: Result<Difference, String>) {
        match result {
            Ok(None) => {
                self.passed += 1;
                self.report.push_str(&format!("  ok      {name}\n"));
            }
            Ok(Some(difference)) => {
                self.failed += 1;
                self.report.push_str(&format!("  FAILED  {name} ({place})\n"));
                self.report.extend(difference.iter().map(|line| format!("          {line}\n")));
            }
            Err(error) => {
                self.report.push_str(&format!("  ERROR   {name} ({place})\n"));
                self.errors.push(error);
            }
        }
    }

    #[cfg(feature = "rego")]
    pub(super) fn skip(&mut self, name: &str) {
        self.skipped += 1;
        self.report.push_str(&format!("  skipped {name}\n"));
    }

    /// Warns of each parameter of a constraint that its template's schema lacks.
    pub(super) fn note_parameters(&mut self, policies: &PolicySet, fixture: &Fixture) {
        for (field, warning) in offline::unknown_parameters(policies, &fixture.document) {
            self.warnings.push(fixture.place(&field).says(warning));
        }
    }

    fn suite(&mut self, policies: &PolicySet, suite: &Suite, outer: &State) -> Result<(), String> {
        let state = self.overlay(policies, outer, &suite.state)?;
        self.heading(suite.name.as_deref(), &suite.place.file);
        for case in &suite.cases {
            let result = self.case(policies, case, &state);
            self.record(&case.name, &case.place, result);
        }
        Ok(())
    }

    /// `outer` with the fixtures over it.
    fn overlay<'s>(
        &mut self,
        policies: &PolicySet,
        outer: &'s State,
        fixtures: &[Fixture],
    ) -> Result<Cow<'s, State>, String> {
        let mut state = Cow::Borrowed(outer);
        let mut ordered: Vec<_> = fixtures.iter().collect();
        // A CRD says whether its instances have namespaces. The sort is stable, so later objects still win.
        ordered.sort_by_key(|fixture| !offline::is_crd(&fixture.document));
        for fixture in ordered {
            match state.to_mut().add(&fixture.document) {
                Ok(true) => self.note_parameters(policies, fixture),
                Ok(false) => {
                    let (kind, name) = (fixture.document.kind(), fixture.document.name());
                    self.warnings.push(fixture.place("").says(format_args!("no compiled policy uses {kind} {name:?}")));
                }
                Err(cause) => return Err(fixture.place("").says(cause)),
            }
        }
        Ok(state)
    }

    fn case(&mut self, policies: &PolicySet, case: &Case, outer: &State) -> Result<Difference, String> {
        if let Some(policy) = &case.expectation.policy
            && policy != celadmit::pod_security::NAME
            && !policies.names().any(|name| name == policy)
        {
            return Err(case.expectation.place.says(format_args!("no compiled policy is named {policy:?}")));
        }
        let state = self.overlay(policies, outer, &case.state)?;
        for fixture in [&case.object, &case.old_object].into_iter().flatten() {
            if let Some(why) = state.unserved(&fixture.document) {
                return Err(fixture.place("").says(why));
            }
        }
        let objects = [&case.object, &case.old_object].into_iter().flatten().map(|fixture| &fixture.document.value);
        let censor = Censor::of(objects.chain(&state.secrets));
        let review = self.review(case, &state)?;
        let mut scratch = Scratch::default();
        let decision = (state.evaluator(false).at(case.now.unwrap_or(self.now)).review(&review, &mut scratch))
            .map_err(|error| case.place.says(censor.mask(&error.to_string())))?;
        self.coverage.record(decision.trace());
        Ok((!case.expectation.holds(&decision)).then(|| case.expectation.difference(&decision, &censor)))
    }

    fn review(&mut self, case: &Case, state: &State) -> Result<Vec<u8>, String> {
        let user = offline::user_info(case.username.as_deref(), &case.groups);
        let (admitter, namespace) = (state.admitter(&user), case.namespace.as_deref());
        let old = case.old_object.as_ref().map(|fixture| {
            let api_version = case.object.as_ref().unwrap_or(fixture).document.api_version();
            self.reported(fixture, state.existing(&admitter, &fixture.document, namespace, api_version))
        });
        let old = old.transpose()?;
        let old_value = old.as_ref().map(|old| &old.object);
        let context = Context { namespace, old: old_value };
        let new = (case.object.as_ref())
            .map(|fixture| self.reported(fixture, offline::admit(&admitter, &fixture.document, &context)))
            .transpose()?;
        let (operation, target) = match (&new, &old) {
            (Some(new), None) => ("CREATE", new),
            (Some(new), Some(old)) if identity(new) == identity(old) => ("UPDATE", new),
            (Some(_), Some(_)) => {
                let rule = "`object` and `oldObject` must have the same API group, kind, namespace and name";
                return Err(case.place.says(rule));
            }
            (None, Some(old)) => ("DELETE", old),
            (None, None) => return Err(case.place.says("a case needs an `object`, or an `oldObject` to delete")),
        };
        let object = new.as_ref().map(|new| &new.object);
        Ok(Submission { operation, target, object, old: old_value, subresource: None, user: &user }.review())
    }

    /// Words the problems of an object, and warns of its unknown fields.
    fn reported(&mut self, fixture: &Fixture, result: Result<Admitted, Vec<Problem>>) -> Result<Admitted, String> {
        let admitted = result.map_err(|problems| {
            let censor = Censor::of([&fixture.document.value]);
            let line = |problem: &Problem| fixture.place(&problem.field).says(censor.mask(&problem.to_string()));
            problems.iter().map(line).collect::<Vec<String>>().join("\n       ")
        })?;
        for field in &admitted.unknown_fields {
            let warning = fixture.place(field).says(format_args!("unknown field `{field}` is dropped"));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(admitted)
    }
}

fn identity(admitted: &Admitted) -> [Option<&Value>; 4] {
    ["/apiVersion", "/kind", "/metadata/namespace", "/metadata/name"].map(|pointer| admitted.object.pointer(pointer))
}
