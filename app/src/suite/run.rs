//! Runs each case against its own cluster state.

use std::borrow::Cow;
use std::path::PathBuf;

use celadmit::host::Detail;
use celadmit::{PolicySet, Scratch};

use super::matching::Matching;
use super::model::{Case, Fixture, Objects, Suite, TestSource, Verdict};
use super::request::Request;
use super::results::{self, Difference, Results};
use super::{SuiteCompiler, compare, kyverno, mutation, read, rego};
use crate::offline::validation::Validation;
use crate::offline::{self, ClusterState};
use crate::report::evidence::Evidence;
use crate::report::record::Record;
use crate::report::secrets::Censor;

pub(super) fn suites(
    (policies, compiler): (&PolicySet, Option<&SuiteCompiler>),
    paths: &[PathBuf],
    state: &ClusterState,
    results: &mut Results,
) {
    for source in read::suites(paths, &mut results.errors) {
        let result = match source {
            TestSource::Suite(suite) => results.suite(policies, &suite, state),
            TestSource::Gator(suite, folder) => rego::gator_suite(policies, suite, &folder, results),
            TestSource::Kyverno(suite, folder) => kyverno::run((policies, compiler), suite, &folder, results),
            TestSource::Rules(file) => rego::test_rules(policies, &file, results),
        };
        results.errors.extend(result.err());
    }
    if let (_, others @ [_, ..]) = offline::rego::packages(policies) {
        results
            .warnings
            .push(format!("--conftest did not choose these, so they judged no case: {}", others.join(", ")));
    }
    let counts = results.counts();
    if counts.chosen() == 0 {
        results.errors.push(match &results.filter {
            Some(filter) if counts.left_out > 0 => format!("--filter {:?} matches no suite and no case", filter.text),
            _ => "there is no suite, and no rule whose name starts with `test_`".into(),
        });
    }
}

impl Results {
    /// Warns of each parameter of a constraint that its template's schema lacks.
    fn note_parameters(&mut self, policies: &PolicySet, fixture: &Fixture) {
        for (field, warning) in offline::rego::unknown_parameters(policies, &fixture.document) {
            self.warnings.push(fixture.location(&field).says(warning));
        }
    }

    fn suite(&mut self, policies: &PolicySet, suite: &Suite, outer: &ClusterState) -> Result<(), String> {
        self.begin(suite.name.as_deref(), &suite.location.file);
        let is_chosen = suite.cases.iter().any(|case| self.chooses_any(case));
        let state = self.overlay(policies, outer, if is_chosen { &suite.state } else { &[] })?;
        self.settle();
        for case in &suite.cases {
            let own = if self.chooses_any(case) { &case.state[..] } else { &[] };
            let state = self.overlay(policies, &state, own);
            for objects in &case.requests {
                let name = objects.name(case);
                if self.chooses(&case.name) || !self.leaves_out(&name, &case.location) {
                    let state = state.as_deref().map_err(String::clone);
                    let result = state.and_then(|state| self.case(policies, case, objects, state));
                    self.record(&name, &case.location, result);
                }
            }
        }
        Ok(())
    }

    fn chooses_any(&self, case: &Case) -> bool {
        self.chooses(&case.name) || case.requests.iter().any(|objects| self.chooses(&objects.name(case)))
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

    fn case(
        &mut self,
        policies: &PolicySet,
        case: &Case,
        objects: &Objects,
        state: &ClusterState,
    ) -> Result<Difference, String> {
        if let Some(policy) = &case.expectation.policy
            && policy != celadmit::pod_security::NAME
            && !offline::mutation::and_others(policies).any(|name| name == policy)
        {
            return Err(case.expectation.location.says(format_args!("no compiled policy is named {policy:?}")));
        }
        let censor =
            Censor::of(objects.fixtures().map(|fixture| &fixture.document.value)).and(&state.secrets).knowing(policies);
        let request = self.request(case, objects, state)?;
        let Some(prepared) = &request.new else {
            return self.verdict(policies, (case, objects), state, &request, &censor);
        };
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
        let mut lines = case.expectation.object.differences(prepared, request.expected.as_ref(), &censor);
        let named = case.expectation.policy.as_deref();
        let names_mutating = named.is_some_and(|name| policies.names().all(|own| own != name))
            && offline::mutation::policies(policies).any(|own| Some(own.name) == named);
        if !lines.is_empty() {
            lines.extend(mutation::skips(policies, mutations));
        }
        lines.splice(0..0, self.verdict(policies, (case, objects), state, &request, &censor)?.unwrap_or_default());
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
        (case, objects): (&Case, &Objects),
        state: &ClusterState,
        request: &Request,
        censor: &Censor,
    ) -> Result<Difference, String> {
        let Request { new, old, review, .. } = request;
        let validated = new.as_ref().filter(|_| case.validates && case.subresource.is_none());
        let validation = validated.map(|new| state.validate(&new.admitted, old.as_ref()));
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
        if let Some((name, error)) = faulty_crd {
            self.warn_once(format!("{error} (the CRD {name} is used all the same)"));
        }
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
            results::evidence_lines(&evidence, objects.object.as_ref().or(objects.old_object.as_ref()), source)
        };
        let (packages, _) = offline::rego::packages(policies);
        let object = objects.object.as_ref().filter(|_| case.subresource.is_none() && !packages.is_empty());
        let now = case.now.unwrap_or(self.now);
        let written = object.map(|object| offline::rego::judge_written(policies, &packages, &object.document, now));
        let written = written.map(|own| Record { verdict: Some(Default::default()), ..own }).unwrap_or_default();
        if !case.expectation.holds(&decision, &written, warnings) {
            return Ok(Some(case.expectation.difference(&decision, &written, warnings, censor, why)));
        }
        if case.expectation.is_matched.is_none() && case.expectation.verdict != Some(Verdict::Allow) {
            return Ok(None);
        }
        let mut matching = Matching::of(&decision, request, state);
        matching.matched.extend(packages.iter().filter(|_| object.is_some()).map(ToString::to_string));
        Ok(self.hold_matching(policies, (case, &objects.name(case)), request, &matching).map(|line| vec![line]))
    }
}
