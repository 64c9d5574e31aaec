//! Evaluates a test's one constraint for one request.

use std::time::SystemTime;

use celadmit::host::gatekeeper::{EnforcementPoint, ReviewOptions};
use celadmit::host::rego::{Bundle, GatorCase, Template};
use celadmit::host::{Detail, Outcome, Trace};
use celadmit::{PolicySet, Scratch};
use serde_json::Value;

use super::assertion::Found;
use super::request::{Request, kind_of, text};
use crate::report::evidence::Evidence;
use crate::report::secrets::{Censor, PolicyCensor};
use crate::suite::coverage::Coverage;

/// What a test's cases are judged by.
pub(super) struct TestedConstraint<'t> {
    templates: PolicySet,
    template: &'static Template,
    schema: &'t Value,
    /// It is for objects of any source, since the evaluator knows only originals.
    constraint: Value,
    /// Its `match.source` as written.
    source: String,
    /// The time for `time.now_ns`.
    now: SystemTime,
}

/// What a constraint says of a request.
pub(super) struct Violations {
    pub(super) found: Vec<Found>,
    /// Why the constraint did not apply.
    pub(super) skip_reason: Option<String>,
}

impl<'t> TestedConstraint<'t> {
    pub(super) fn new(
        bundle: &'static Bundle,
        template: &'static Template,
        schema: &'t Value,
        mut constraint: Value,
        now: SystemTime,
    ) -> Self {
        let source = constraint.pointer_mut("/spec/match/source").map(|source| std::mem::replace(source, "All".into()));
        let source = text(&source.unwrap_or_default()).to_owned();
        TestedConstraint { templates: PolicySet::for_gator(bundle), template, schema, constraint, source, now }
    }

    /// `source` is `Original` or `Generated`.
    pub(super) fn review(
        &self,
        request: &Request,
        source: &str,
        inventory: &[&Value],
        censor: &Censor,
        coverage: &mut Coverage,
    ) -> Result<Violations, String> {
        if !["", "All", source].contains(&self.source.as_str()) {
            let why = format!("it is only for {} objects", self.source.to_lowercase());
            return Ok(Violations { found: Vec::new(), skip_reason: Some(why) });
        }
        let namespace = inventory.iter().copied().rfind(|object| {
            kind_of(object) == ["", "v1", "Namespace"]
                && object["metadata"]["name"] == request.namespace()
                && text(&object["metadata"]["namespace"]).is_empty()
        });
        let case = GatorCase {
            template: self.template,
            schema: self.schema,
            constraint: &self.constraint,
            inventory,
            namespace,
            review: request.for_rego(),
            request: &request.for_cel(),
        };
        let (mut cluster, mut scratch) = (self.templates.cluster(), Scratch::default());
        cluster.load_gator_case(&case).map_err(|error| error.to_string())?;
        let review = request.for_matching(namespace.is_some());
        let decision = (self.templates.evaluator(&cluster))
            .gatekeeper_options(ReviewOptions::new(EnforcementPoint::Gator))
            .at(self.now)
            .traced()
            .explained(Detail::Values)
            .review(&review, &mut scratch)
            .map_err(|error| error.to_string())?;
        coverage.record(decision.trace());
        Ok(Violations::of(decision.trace(), &censor.for_policy(&self.templates, self.template.name)))
    }
}

impl Violations {
    /// The trace has each violation once, where the decision has it for each action.
    fn of(trace: &[Trace<'_>], censor: &PolicyCensor<'_>) -> Self {
        let found = |message: &str, is_error, evidence| Found {
            message: message.into(),
            is_error,
            evidence: Evidence::of(evidence, censor),
        };
        let (found, skip_reason) = match trace.iter().find(|traced| traced.binding.is_some()).map(|own| own.outcome) {
            None => (Vec::new(), Some("it does not name the kind")),
            Some(Outcome::Skipped(why)) => (Vec::new(), Some(why)),
            Some(Outcome::Stopped(message)) => (vec![found(message, true, None)], None),
            Some(Outcome::Ran(steps)) => (
                steps.iter().filter_map(|step| Some(found(step.failure?, step.is_error, step.evidence))).collect(),
                None,
            ),
        };
        Violations { found, skip_reason: skip_reason.map(String::from) }
    }

    /// Adds those of an object that an ExpansionTemplate generated.
    pub(super) fn add_implied(&mut self, template: &str, implied: Violations) {
        let prefixed = |found: Found| Found { message: format!("[Implied by {template}] {}", found.message), ..found };
        self.found.extend(implied.found.into_iter().map(prefixed));
        self.skip_reason = implied.skip_reason.and(self.skip_reason.take());
    }
}
