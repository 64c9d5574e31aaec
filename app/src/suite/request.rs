//! Makes the request of a case, and takes it through mutating admission.

use celadmit::Scratch;
use celadmit_manifest::admit::{Admitted, Context, Problem};
use serde_json::Value;

use super::model::{Case, Fixture, Objects};
use super::results::{NEXT_PROBLEM, Results};
use crate::offline::ClusterState;
use crate::offline::pipeline::{Manifest, Pipeline, Prepared};
use crate::offline::submission::{Submission, user_info};
use crate::report::secrets::Censor;

/// A case's request after mutating admission.
pub(super) struct Request {
    /// `None` for a delete.
    pub(super) new: Option<Prepared>,
    pub(super) old: Option<Value>,
    /// The object that the case expects, with its defaults.
    pub(super) expected: Option<Value>,
    /// What the validating policies are sent.
    pub(super) review: Vec<u8>,
    /// Its `userInfo`.
    pub(super) user: Value,
    /// Its operation and resource, such as `CONNECT of pods/exec`.
    pub(super) description: String,
}

impl Results {
    pub(super) fn request(&mut self, case: &Case, objects: &Objects, state: &ClusterState) -> Result<Request, String> {
        let user = user_info(case.username.as_deref(), &case.groups);
        let pipeline = Pipeline::new(state, user, case.validates && case.subresource.is_none());
        match (&case.subresource, &objects.old_object) {
            (Some(name), Some(stored)) => self.for_subresource(case, objects, state, &pipeline, (name, stored)),
            _ => self.for_resource(case, objects, state, &pipeline),
        }
    }

    fn for_resource(
        &mut self,
        case: &Case,
        objects: &Objects,
        state: &ClusterState,
        pipeline: &Pipeline<'_>,
    ) -> Result<Request, String> {
        objects.fixtures().try_for_each(|fixture| served(fixture, state))?;
        let document = objects.object.as_ref().map(|fixture| &fixture.document);
        if let Some(kind) = document.and_then(|own| state.schemas.find(own.api_version(), own.kind())) {
            case.expectation.check_paths(&kind.kind, &kind.schema)?;
        }
        let namespace = case.namespace.as_deref();
        let old = objects.old_object.as_ref().map(|fixture| {
            let api_version = document.unwrap_or(&fixture.document).api_version();
            let existing = state.existing(&pipeline.admitter, &fixture.document, namespace, api_version);
            self.reported(fixture, existing, |own| own)
        });
        let old = old.transpose()?;
        let context = Context { namespace, old: old.as_ref().map(|old| &old.object) };
        let new = objects.object.as_ref().map(|fixture| {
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
        let (review, description) = (submission.review(), described(submission.operation, submission.resource, ""));
        let expected = objects.expected.as_ref().map(|fixture| {
            let admitted = pipeline.without_mutations(Manifest::Written(&fixture.document), &context);
            self.reported(fixture, admitted, |own| own).map(|own| own.object)
        });
        let (expected, user) = (expected.transpose()?, pipeline.user.clone());
        Ok(Request { review, user, description, expected, new, old: old.map(|old| old.object) })
    }

    fn for_subresource(
        &mut self,
        case: &Case,
        objects: &Objects,
        state: &ClusterState,
        pipeline: &Pipeline<'_>,
        (name, stored): (&str, &Fixture),
    ) -> Result<Request, String> {
        let sent = objects.object.as_ref().map(|fixture| &fixture.document);
        let endpoint = state.endpoint(&stored.document, sent, name).map_err(|why| case.location.says(why))?;
        case.expectation.check_paths(&endpoint.subresource.kind, &endpoint.subresource.schema)?;
        // Either object may be the only one to name the namespace.
        let namespace = sent.map(|sent| sent.namespace()).filter(|own| !own.is_empty());
        let namespace = case.namespace.as_deref().or(namespace);
        let existing = state.existing(&pipeline.admitter, &stored.document, namespace, &endpoint.api_version());
        let existing = self.reported(stored, existing, |own| own)?;
        let target = endpoint.of(&existing);
        let new = target.send(pipeline, sent.map(|sent| &sent.value), true);
        let new = self.reported(objects.object.as_ref().unwrap_or(stored), new, |own| &own.admitted)?;
        let expected = objects.expected.as_ref().map(|fixture| {
            let prepared = target.send(pipeline, Some(&fixture.document.value), false);
            self.reported(fixture, prepared, |own| &own.admitted).map(|own| own.admitted.object)
        });
        let expected = expected.transpose()?;
        let operation = crate::offline::subresource::operation(name);
        if case.validates && operation != "CONNECT" {
            self.warnings
                .push(case.location.says(format_args!("a write to the subresource `{name}` is not validated")));
        }
        let description = described(operation, [&existing.group, &existing.version, &existing.resource], name);
        let review = target.review(&new.admitted, &pipeline.user);
        Ok(Request { review, user: pipeline.user.clone(), description, expected, new: Some(new), old: None })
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
            self.warn_once(fixture.location(field).says(format_args!("unknown field `{field}` is dropped")));
        }
        Ok(object)
    }
}

fn served(fixture: &Fixture, state: &ClusterState) -> Result<(), String> {
    let document = &fixture.document;
    let Some(why) = state.unserved(document) else { return Ok(()) };
    let kind = document.kind();
    Err(fixture.location("").says(match state.subresource_taking(kind) {
        Some(name) => format!("a {kind} is sent to a subresource; give `subresource: {name}` and an `oldObject`"),
        None => why,
    }))
}

fn identity<'a>(request: &Submission<'a>) -> ([&'a str; 3], &'a str, &'a str) {
    (request.kind, request.namespace, request.name)
}

fn described(operation: &str, [group, version, resource]: [&str; 3], subresource: &str) -> String {
    let slash = |text: &str| if text.is_empty() { "" } else { "/" };
    format!("{operation} of {resource}{}{subresource} in {group}{}{version}", slash(subresource), slash(group))
}
