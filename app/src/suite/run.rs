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
use super::{compare, mutation, read, rego};
use crate::offline::pipeline::{Manifest, Pipeline, Prepared};
use crate::offline::submission::{Submission, user_info};
use crate::offline::validation::Validation;
use crate::offline::{self, ClusterState};
use crate::report::evidence::Evidence;
use crate::report::secrets::Censor;

/// A case's request after mutating admission.
struct Request {
    /// `None` for a delete.
    new: Option<Prepared>,
    old: Option<Value>,
    /// What the validating policies are sent.
    review: Vec<u8>,
}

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
                Ok(_) if let Some(warning) = offline::mutation::uncompiled(policies, &fixture.document) => {
                    self.warnings.push(fixture.location("").says(warning));
                }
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
            && !offline::mutation::and_others(policies).any(|name| name == policy)
        {
            return Err(case.expectation.location.says(format_args!("no compiled policy is named {policy:?}")));
        }
        let state = self.overlay(policies, outer, &case.state)?;
        let fixtures = [&case.object, &case.old_object, &case.expectation.object.whole].into_iter().flatten();
        for fixture in fixtures.clone() {
            if let Some(why) = state.unserved(&fixture.document) {
                return Err(fixture.location("").says(why));
            }
        }
        if let Some(object) = &case.object {
            let checked = case.expectation.object.check_paths(&state.schemas, object);
            checked.map_err(|why| case.expectation.location.says(why))?;
        }
        let censor = Censor::of(fixtures.map(|fixture| &fixture.document.value)).and(&state.secrets);
        let pipeline = Pipeline::new(&state, user_info(case.username.as_deref(), &case.groups), case.validates);
        let request = self.request(case, &state, &pipeline)?;
        let Some(prepared) = &request.new else { return self.verdict(policies, case, &state, &request, &censor) };
        let mutations = &prepared.mutations;
        let censor = censor.and_mutated(&prepared.admitted.object, mutations, &[]);
        self.coverage.record_mutations(mutations);
        for failure in mutations.failures().iter().filter(|failure| !failure.turn.policy.fails_closed) {
            let (policy, error) = (failure.turn.policy.name, censor.of_policy(failure.turn.policy, failure.message));
            self.warnings.push(case.location.says(format_args!("{policy} ignored an error: {error:?}")));
        }
        if let Some(denial) = &mutations.denial {
            return Ok(case.expectation.difference_from_denial(mutations, denial, &censor));
        }
        let whole = case.expectation.object.whole.as_ref().map(|fixture| {
            let context = Context { namespace: case.namespace.as_deref(), old: request.old.as_ref() };
            self.reported(fixture, pipeline.without_mutations(Manifest::Written(&fixture.document), &context), |own| {
                own
            })
        });
        let whole = whole.transpose()?.map(|whole| whole.object);
        let mut lines = case.expectation.object.differences(prepared, whole.as_ref(), &censor);
        let named = case.expectation.policy.as_deref();
        let names_mutating = named.is_some_and(|name| policies.names().all(|own| own != name))
            && offline::mutation::policies(policies).any(|own| Some(own.name) == named);
        if !lines.is_empty() {
            lines.extend(mutation::skips(policies, mutations));
        }
        lines.splice(0..0, self.verdict(policies, case, &state, &request, &censor)?.unwrap_or_default());
        if !lines.is_empty() && names_mutating {
            // The decision knows only the validating policies.
            lines.retain(|line| named.is_none_or(|name| *line != compare::no_rule(name)));
            lines.push(
                "note: `policy` expects a denial; to expect a change, give `object`, `fields` or `mutated`".into(),
            );
        }
        Ok((!lines.is_empty()).then_some(lines))
    }

    /// Holds validation and the validating policies against the case.
    fn verdict(
        &mut self,
        policies: &PolicySet,
        case: &Case,
        state: &ClusterState,
        Request { new, old, review }: &Request,
        censor: &Censor,
    ) -> Result<Difference, String> {
        let validation = new.as_ref().filter(|_| case.validates).map(|new| state.validate(&new.admitted, old.as_ref()));
        let validation = validation.transpose().map_err(|error| case.location.says(censor.mask(&error.to_string())))?;
        let Validation { report, unevaluated, faulty_crd } = validation.unwrap_or_default();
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
        if !report.causes().is_empty() {
            return Ok(case.expectation.difference_from_invalid(report.causes(), censor));
        }
        let (warnings, mut scratch) = (report.warnings(), Scratch::default());
        let evaluator = state.evaluator(false).at(case.now.unwrap_or(self.now)).explained(Detail::Values);
        let decision = evaluator
            .review(review, &mut scratch)
            .map_err(|error| case.location.says(censor.mask(&error.to_string())))?;
        self.coverage.record(decision.trace());
        let why = |position, policy: &str| {
            let evidence = Evidence::of(decision.evidence(position), &censor.for_policy(policies, policy));
            let source =
                |field: &str| new.as_ref().map_or_else(|| field.into(), |new| new.mutations.source_of(field).0);
            results::evidence_lines(&evidence, case.object.as_ref().or(case.old_object.as_ref()), source)
        };
        let holds = case.expectation.holds(&decision, warnings);
        Ok((!holds).then(|| case.expectation.difference(&decision, warnings, censor, why)))
    }

    /// Takes the case's request through mutating admission.
    fn request(&mut self, case: &Case, state: &ClusterState, pipeline: &Pipeline<'_>) -> Result<Request, String> {
        let namespace = case.namespace.as_deref();
        let old = case.old_object.as_ref().map(|fixture| {
            let api_version = case.object.as_ref().unwrap_or(fixture).document.api_version();
            let existing = state.existing(&pipeline.admitter, &fixture.document, namespace, api_version);
            self.reported(fixture, existing, |own| own)
        });
        let old = old.transpose()?;
        let context = Context { namespace, old: old.as_ref().map(|old| &old.object) };
        let new = case.object.as_ref().map(|fixture| {
            let manifest = Manifest::Written(&fixture.document);
            let sent = pipeline.send(manifest, &context, &state.cluster, &mut Scratch::default());
            self.reported(fixture, sent, |own| &own.admitted)
        });
        let new = new.transpose()?;
        let submission = match (&new, &old) {
            (Some(new), Some(old))
                if identity(&new.submission(None, &Value::Null))
                    != identity(&Submission::delete(old, &Value::Null)) =>
            {
                let rule = "`object` and `oldObject` must have the same API group, kind, namespace and name";
                return Err(case.location.says(rule));
            }
            (Some(new), _) => new.submission(context.old, &pipeline.user),
            (None, Some(old)) => Submission::delete(old, &pipeline.user),
            (None, None) => return Err(case.location.says("a case needs an `object`, or an `oldObject` to delete")),
        };
        Ok(Request { review: submission.review(), new, old: old.map(|old| old.object) })
    }

    /// Words the problems of an object, and warns of its unknown fields.
    fn reported<T>(
        &mut self,
        fixture: &Fixture,
        result: Result<T, Vec<Problem>>,
        admitted: impl Fn(&T) -> &Admitted,
    ) -> Result<T, String> {
        let object = result.map_err(|problems| {
            let censor = Censor::of([&fixture.document.value]);
            let line = |problem: &Problem| fixture.location(&problem.field).says(censor.mask(&problem.to_string()));
            problems.iter().map(line).collect::<Vec<String>>().join(NEXT_PROBLEM)
        })?;
        for field in &admitted(&object).unknown_fields {
            let warning = fixture.location(field).says(format_args!("unknown field `{field}` is dropped"));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(object)
    }
}

fn identity<'a>(request: &Submission<'a>) -> ([&'a str; 3], &'a str, &'a str) {
    (request.kind, request.namespace, request.name)
}
