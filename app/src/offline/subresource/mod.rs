//! Takes a request for a subresource, such as `pods/exec` or `deployments/scale`, through mutating admission.

mod scale;
mod strategy;

use celadmit::Scratch;
use celadmit_manifest::admit::{Admitted, Context, Problem};
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Kind, Subresource};
use serde_json::{Value, json};

use super::mutation::{self, Denial};
use super::pipeline::{Pipeline, Prepared};
use super::submission::Submission;
use super::{ClusterState, normalize};

/// A subresource of one kind.
#[derive(Clone, Copy)]
pub(crate) struct Endpoint<'s> {
    state: &'s ClusterState,
    parent: &'s Kind,
    pub(crate) subresource: &'s Subresource,
}

/// A subresource of one stored object.
pub(crate) struct Target<'s> {
    endpoint: Endpoint<'s>,
    stored: &'s Admitted,
    /// What a policy reads as `oldObject`.
    old: Value,
}

/// The one operation by which a subresource is reached.
pub(crate) fn operation(subresource: &str) -> &'static str {
    match subresource {
        "attach" | "exec" | "portforward" | "proxy" => "CONNECT",
        "binding" | "eviction" | "token" => "CREATE",
        _ => "UPDATE",
    }
}

impl ClusterState {
    /// The subresource that takes a kind which has no resource of its own, such as Scale.
    pub(crate) fn subresource_taking(&self, kind: &str) -> Option<&str> {
        let own = self.schemas.kinds().flat_map(|known| &known.subresources).find(|own| own.kind == kind)?;
        self.schemas.kinds().all(|known| known.kind != kind).then_some(&own.name)
    }

    /// The subresource of a stored object's kind, in the version of the object that is `sent` if that is of the same kind.
    pub(crate) fn endpoint(
        &self,
        stored: &Document,
        sent: Option<&Document>,
        name: &str,
    ) -> Result<Endpoint<'_>, String> {
        let kind = stored.kind();
        let api_version = sent.filter(|sent| sent.kind() == kind).unwrap_or(stored).api_version();
        let Some(parent) = self.schemas.find(api_version, kind) else {
            return Err(match self.subresource_taking(kind).is_some() {
                true => format!("`oldObject` must be the stored object that the request is for, not a {kind}"),
                false => {
                    format!("the subresources of {kind} in {api_version} are not known; give its CRD in `cluster`")
                }
            });
        };
        let Some(subresource) = parent.subresources.iter().find(|own| own.name == name) else {
            let mut names = Vec::from_iter(parent.subresources.iter().map(|own| format!("`{}`", own.name)));
            names.sort();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(format!("{kind} has no subresource `{name}` that passes through admission; it has {names}"));
        };
        Ok(Endpoint { state: self, parent, subresource })
    }
}

impl<'s> Endpoint<'s> {
    /// The version in which the request finds the stored object.
    pub(crate) fn api_version(&self) -> String {
        self.parent.api_version()
    }

    /// Whether its object is the whole of its parent, as that of `status` is.
    fn is_whole(&self) -> bool {
        (&self.subresource.group, &self.subresource.kind) == (&self.parent.group, &self.parent.kind)
    }

    pub(crate) fn of(self, stored: &'s Admitted) -> Target<'s> {
        let old = match self.subresource.name.as_str() {
            "scale" => scale::of(stored, self.state.definitions.json(&stored.group, &stored.kind)),
            _ if self.is_whole() => stored.object.clone(),
            _ => Value::Null,
        };
        Target { endpoint: self, stored, old }
    }
}

impl Target<'_> {
    fn name(&self) -> &str {
        &self.endpoint.subresource.name
    }

    /// Sends an object, or with `None` an empty one. Without `mutates`, no policy changes it.
    pub(crate) fn send(
        &self,
        pipeline: &Pipeline<'_>,
        manifest: Option<&Value>,
        mutates: bool,
    ) -> Result<Prepared, Vec<Problem>> {
        let Endpoint { state, parent, subresource } = self.endpoint;
        let namespace = self.stored.object["metadata"]["namespace"].as_str();
        let context = Context { namespace, old: self.endpoint.is_whole().then_some(&self.old) };
        let mut received = pipeline.admitter.receive_for((parent, subresource), &self.body(manifest)?, &context)?;
        let unchanged = self.prepare(&received).map_err(|problem| vec![problem]);
        if !mutates || !state.policies.has_mutations() {
            return unchanged.map(Prepared::from);
        }
        let (review, evaluator) = (self.review(&received, &pipeline.user), state.evaluator(false));
        let engine = (evaluator, pipeline.admitter.plugins());
        let mut mutations = mutation::run(engine, &review, &mut received, &mut Scratch::default())
            .map_err(|error| vec![Problem::new("", error.to_string())])?;
        let mut prepared = Prepared::from(match self.prepare(&received) {
            Ok(admitted) => admitted,
            Err(problem) => {
                let (message, cause) = (problem.to_string(), problem.to_string());
                let denial = Denial { policy: None, binding: None, code: 400, reason: "BadRequest", message, cause };
                mutations.denial.get_or_insert(denial);
                unchanged?
            }
        });
        prepared.mutations = mutations;
        Ok(prepared)
    }

    /// The AdmissionReview for an object that [`send`](Self::send) gave.
    pub(crate) fn review(&self, sent: &Admitted, user: &Value) -> Vec<u8> {
        let submission = Submission {
            operation: operation(self.name()),
            kind: [&sent.group, &sent.version, &sent.kind],
            object: &sent.object,
            ..Submission::write(self.stored, Some(&self.old), user)
        };
        submission.review_for(self.name())
    }

    /// The manifest, with what a client or the API server's decoder would fill in.
    fn body(&self, manifest: Option<&Value>) -> Result<Value, Vec<Problem>> {
        let (Subresource { group, version, kind, .. }, name) = (self.endpoint.subresource, self.name());
        let api_version = if group.is_empty() { version.clone() } else { format!("{group}/{version}") };
        let mut body = match manifest {
            Some(manifest) => manifest.clone(),
            None if operation(name) == "UPDATE" || name == "binding" => Value::Null,
            None => json!({"apiVersion": api_version, "kind": kind}),
        };
        if name == "eviction" && body["apiVersion"] == "policy/v1beta1" {
            body["apiVersion"] = api_version.as_str().into();
        }
        if body["apiVersion"] != api_version || body["kind"] != *kind {
            let resource = &self.stored.resource;
            let why = format!("the `object` of {resource}/{name} must be a {kind} of {api_version}");
            return Err(vec![Problem::new("", why)]);
        }
        let own_name = &self.stored.object["metadata"]["name"];
        if own_name.as_str().is_none_or(str::is_empty) {
            return Err(vec![Problem::new(
                "",
                "the `oldObject` of a request for a subresource needs a name".to_owned(),
            )]);
        }
        match name {
            _ if operation(name) == "CONNECT" => {}
            "token" => {
                strategy::fill(&mut body, &["metadata"], json!({}));
                strategy::fill(&mut body, &["spec", "expirationSeconds"], 3600.into());
            }
            _ => strategy::fill(&mut body, &["metadata", "name"], own_name.clone()),
        }
        Ok(body)
    }

    /// What the API server does between mutation and validation.
    fn prepare(&self, sent: &Admitted) -> Result<Admitted, Problem> {
        for key in ["name", "namespace"] {
            let (given, own) = (&sent.object["metadata"][key], &self.stored.object["metadata"][key]);
            if given.is_string() && given != own {
                let why = format!("{given} is not that of the object that the request is for, {own}");
                return Err(Problem::new(&format!("metadata.{key}"), why));
            }
        }
        let mut admitted = sent.clone();
        admitted.object = match self.name() {
            "scale" => scale::updated(&self.old, &sent.object)?,
            name => strategy::prepare(name, self.stored, self.endpoint.parent.origin, admitted.object)?,
        };
        Ok(normalize(admitted))
    }
}
