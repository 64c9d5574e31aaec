//! Runs each case against its own cluster state.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::SystemTime;

use celadmit::host::Detail;
use celadmit::{PolicySet, Scratch};
use celadmit_manifest::admit::{Admitted, Context, Problem};
use serde_json::Value;

use super::model::{Case, Fixture, Suite, TestSource};
use super::results::{self, Difference, NEXT_PROBLEM, Results};
use super::{read, rego};
use crate::offline::submission::{Submission, user_info};
use crate::offline::validation::Validation;
use crate::offline::{self, ClusterState};
use crate::report::evidence::Evidence;
use crate::report::secrets::Censor;

pub(super) fn suites(
    policies: &PolicySet,
    paths: &[PathBuf],
    state: &ClusterState,
    now: Option<SystemTime>,
) -> Results {
    let mut results = Results::new(policies, now);
    for source in read::suites(paths, &mut results.errors) {
        let result = match source {
            TestSource::Suite(suite) => results.suite(policies, &suite, state),
            TestSource::Gator(suite, folder) => rego::gator_suite(policies, suite, &folder, &mut results),
            TestSource::Rules(file) => rego::test_rules(policies, &file, &mut results),
        };
        results.errors.extend(result.err());
    }
    if results.passed + results.failed + results.skipped + results.errors.len() == 0 {
        results.errors.push("there is no suite, and no rule whose name starts with `test_`".into());
    }
    results
}

impl Results {
    /// Warns of each parameter of a constraint that its template's schema lacks.
    fn note_parameters(&mut self, policies: &PolicySet, fixture: &Fixture) {
        for (field, warning) in offline::rego::unknown_parameters(policies, &fixture.document) {
            self.warnings.push(fixture.location(&field).says(warning));
        }
    }

    fn suite(&mut self, policies: &PolicySet, suite: &Suite, outer: &ClusterState) -> Result<(), String> {
        let state = self.overlay(policies, outer, &suite.state)?;
        self.heading(suite.name.as_deref(), &suite.location.file);
        for case in &suite.cases {
            let result = self.case(policies, case, &state);
            self.record(&case.name, &case.location, result);
        }
        Ok(())
    }

    /// `outer` with the fixtures over it.
    fn overlay<'s>(
        &mut self,
        policies: &PolicySet,
        outer: &'s ClusterState,
        fixtures: &[Fixture],
    ) -> Result<Cow<'s, ClusterState>, String> {
        let mut state = Cow::Borrowed(outer);
        let mut ordered: Vec<_> = fixtures.iter().collect();
        // A CRD says whether its instances have namespaces. The sort is stable, so later objects still win.
        ordered.sort_by_key(|fixture| !offline::is_crd(&fixture.document));
        for fixture in ordered {
            match state.to_mut().add(&fixture.document) {
                Ok(true) => self.note_parameters(policies, fixture),
                Ok(false) => {
                    let (kind, name) = (fixture.document.kind(), fixture.document.name());
                    self.warnings
                        .push(fixture.location("").says(format_args!("no compiled policy uses {kind} {name:?}")));
                }
                Err(cause) => return Err(fixture.location("").says(cause)),
            }
        }
        Ok(state)
    }

    fn case(&mut self, policies: &PolicySet, case: &Case, outer: &ClusterState) -> Result<Difference, String> {
        if let Some(policy) = &case.expectation.policy
            && policy != celadmit::pod_security::NAME
            && !policies.names().any(|name| name == policy)
        {
            return Err(case.expectation.location.says(format_args!("no compiled policy is named {policy:?}")));
        }
        let state = self.overlay(policies, outer, &case.state)?;
        for fixture in [&case.object, &case.old_object].into_iter().flatten() {
            if let Some(why) = state.unserved(&fixture.document) {
                return Err(fixture.location("").says(why));
            }
        }
        let objects = [&case.object, &case.old_object].into_iter().flatten().map(|fixture| &fixture.document.value);
        let censor = Censor::of(objects).and(&state.secrets);
        let (review, Validation { report, unevaluated, faulty_crd }) = self.request(case, &state, &censor)?;
        if let Some(unevaluated) = unevaluated {
            let message = case.location.says(unevaluated.message);
            // The rules that were left out cannot make an invalid object valid.
            if !case.expectation.holds_for_invalid(report.causes()) {
                return Err(message);
            }
            self.warnings.push(message);
        }
        let faulty = faulty_crd.map(|(name, error)| format!("{error} (the CRD {name} is used all the same)"));
        self.warnings.extend(faulty.filter(|warning| !self.warnings.contains(warning)));
        if !report.is_valid() {
            return Ok(case.expectation.difference_from_invalid(report.causes(), &censor));
        }
        let (warnings, mut scratch) = (report.warnings(), Scratch::default());
        let evaluator = state.evaluator(false).at(case.now.unwrap_or(self.now)).explained(Detail::Values);
        let decision = evaluator
            .review(&review, &mut scratch)
            .map_err(|error| case.location.says(censor.mask(&error.to_string())))?;
        self.coverage.record(decision.trace());
        let why = |position, policy: &str| {
            let evidence = Evidence::of(decision.evidence(position), &censor.for_policy(policies, policy));
            results::evidence_lines(&evidence, case.object.as_ref().or(case.old_object.as_ref()))
        };
        let holds = case.expectation.holds(&decision, warnings);
        Ok((!holds).then(|| case.expectation.difference(&decision, warnings, &censor, why)))
    }

    /// The case's AdmissionReview, and what validation finds if the case asks for that.
    fn request<'s>(
        &mut self,
        case: &Case,
        state: &'s ClusterState,
        censor: &Censor,
    ) -> Result<(Vec<u8>, Validation<'s>), String> {
        let user = user_info(case.username.as_deref(), &case.groups);
        let (admitter, namespace) = (state.admitter_for(&user, case.validates), case.namespace.as_deref());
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
        let submission = match (&new, &old) {
            (Some(new), Some(old)) if identity(new) != identity(old) => {
                let rule = "`object` and `oldObject` must have the same API group, kind, namespace and name";
                return Err(case.location.says(rule));
            }
            (Some(new), _) => Submission::write(new, old_value, &user),
            (None, Some(old)) => Submission::delete(old, &user),
            (None, None) => return Err(case.location.says("a case needs an `object`, or an `oldObject` to delete")),
        };
        let validation = new.as_ref().filter(|_| case.validates).map(|new| state.validate(new, old_value));
        let validation = validation.transpose().map_err(|error| case.location.says(censor.mask(&error.to_string())))?;
        Ok((submission.review(), validation.unwrap_or_default()))
    }

    /// Words the problems of an object, and warns of its unknown fields.
    fn reported(&mut self, fixture: &Fixture, result: Result<Admitted, Vec<Problem>>) -> Result<Admitted, String> {
        let admitted = result.map_err(|problems| {
            let censor = Censor::of([&fixture.document.value]);
            let line = |problem: &Problem| fixture.location(&problem.field).says(censor.mask(&problem.to_string()));
            problems.iter().map(line).collect::<Vec<String>>().join(NEXT_PROBLEM)
        })?;
        for field in &admitted.unknown_fields {
            let warning = fixture.location(field).says(format_args!("unknown field `{field}` is dropped"));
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
