//! Admission in two halves, between which a caller can run mutating policies. The runtime does the work of both.

use std::ops::Deref;

pub use celadmit::__private::scheme::prepare::Refusal;
use celadmit::__private::scheme::prepare::{self, Request, Status};
use celadmit::__private::{Bump, Value};
use celadmit::host::StockPlugins;
use serde::Serialize;
use serde_json::Value as Json;

use super::edit::text;
use super::json::{to_arena, to_json};
use super::{Admitted, Admitter, Context, Problem, decode, guess_plural, serialize};
use crate::document::Document;
use crate::schema::{Kind, Origin};

/// Enough for most objects, with all their edits.
const ARENA_BYTES: usize = 32 << 10;

/// An object as the first mutating policy sees it.
#[derive(Clone, Debug)]
pub struct Received {
    admitted: Admitted,
    /// Its metadata before mutation, once it has been replaced.
    metadata: Option<Json>,
    shares_labels: bool,
}

/// An object that has been received, in an arena.
pub(super) struct InFlight<'a> {
    pub object: Value<'a>,
    pub request: Request<'a>,
    /// All but its object.
    admitted: Admitted,
}

impl Deref for Received {
    type Target = Admitted;

    fn deref(&self) -> &Admitted {
        &self.admitted
    }
}

impl Received {
    pub(super) fn unchanged(admitted: Admitted) -> Self {
        Received { admitted, metadata: None, shares_labels: false }
    }

    /// Puts the result of the mutating policies in the object's place.
    pub fn replace(&mut self, object: Json) {
        let mut former = std::mem::replace(&mut self.admitted.object, object);
        self.metadata.get_or_insert_with(|| former.get_mut("metadata").map(Json::take).unwrap_or_default());
        self.shares_labels = false;
    }
}

impl InFlight<'_> {
    pub fn finish(self) -> Admitted {
        Admitted { object: to_json(&self.object), ..self.admitted }
    }
}

pub(super) fn arena() -> Bump {
    Bump::with_capacity(ARENA_BYTES)
}

#[doc(hidden)]
impl Admitter {
    /// What the API server does before the mutating policies, the first run of the stock plugins included.
    ///
    /// # Errors
    ///
    /// As [`admit`](Self::admit).
    pub fn receive(&self, document: &Document, context: &Context<'_>) -> Result<Received, Vec<Problem>> {
        self.receive_json(&document.value, context)
    }

    /// As `receive`, for a struct or any JSON.
    ///
    /// # Errors
    ///
    /// As [`admit_value`](Self::admit_value).
    pub fn receive_value(&self, object: &impl Serialize, context: &Context<'_>) -> Result<Received, Vec<Problem>> {
        self.receive_json(&serialize::to_manifest(object)?, context)
    }

    /// What the API server does between mutation and validation.
    ///
    /// # Errors
    ///
    /// If a mutation has moved the object to another namespace, or has made an update name another object.
    pub fn prepare(&self, received: Received, context: &Context<'_>) -> Result<Admitted, Refusal> {
        let (arena, Received { admitted, metadata, shares_labels }) = (&arena(), received);
        let mut object = to_arena(arena, &admitted.object);
        let api_version = [admitted.group.as_str(), &admitted.version].join("/");
        let kind = self.schemas.find(api_version.trim_start_matches('/'), &admitted.kind);
        let request = Request {
            received: metadata.as_ref().map_or(*object.at("metadata"), |metadata| to_arena(arena, metadata)),
            shares_labels,
            ..self.request(arena, kind, admitted.namespaced, context)
        };
        prepare::run(arena, &request, &mut object)?;
        let object = to_json(&object);
        Ok(Admitted { object, ..admitted })
    }

    /// The stock plugins, with what they have learnt.
    pub fn plugins(&self) -> &StockPlugins {
        &self.plugins
    }
}

impl Admitter {
    fn receive_json(&self, manifest: &Json, context: &Context<'_>) -> Result<Received, Vec<Problem>> {
        let arena = &arena();
        let received = self.receive_in(arena, manifest, context)?;
        Ok(Received { shares_labels: received.request.shares_labels, metadata: None, admitted: received.finish() })
    }

    /// Both halves, with no mutation between them.
    pub(super) fn admit_in<'a>(
        &'a self,
        arena: &'a Bump,
        manifest: &'a Json,
        context: &Context<'a>,
    ) -> Result<InFlight<'a>, Vec<Problem>> {
        let mut received = self.receive_in(arena, manifest, context)?;
        prepare::run(arena, &received.request, &mut received.object).map_err(|refusal| whole(refusal.message))?;
        Ok(received)
    }

    fn receive_in<'a>(
        &'a self,
        arena: &'a Bump,
        manifest: &'a Json,
        context: &Context<'a>,
    ) -> Result<InFlight<'a>, Vec<Problem>> {
        let required = |field: &str| match text(&manifest[field]) {
            "" => Err(vec![Problem::new(field, "a string is required".to_owned())]),
            given => Ok(given),
        };
        let (api_version, name) = (required("apiVersion")?, required("kind")?);
        let kind = self.schemas.find(api_version, name);
        let decoded = decode::decode(arena, &self.schemas, kind, manifest, self.keeps_mistyped, None);
        if !decoded.problems.is_empty() {
            return Err(decoded.problems);
        }

        let mut object = decoded.object;
        let namespaced = match kind {
            Some(kind) => kind.namespaced,
            None => object.at("metadata").at("namespace").as_str().is_some() || !name.starts_with("Cluster"),
        };
        let mut request = self.request(arena, kind, namespaced, context);
        prepare::receive(arena, &mut request, &mut object);
        if kind.is_some() {
            let namespace = object.at("metadata").str_at("namespace");
            object = self.plugins.run(arena, namespace, &object, request.old.as_ref(), false).map_err(whole)?;
        }

        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let admitted = Admitted {
            object: Json::Null,
            unknown_fields: decoded.unknown_fields,
            group: group.to_owned(),
            version: version.to_owned(),
            kind: name.to_owned(),
            resource: kind.map_or_else(|| guess_plural(name), |kind| kind.resource.clone()),
            namespaced,
            known_kind: kind.is_some(),
            built_into: kind.filter(|kind| kind.origin == Origin::BuiltIn).map(|_| self.schemas.version()),
        };
        Ok(InFlight { object, request, admitted })
    }

    /// An object of a kind that is not known is prepared as a custom resource with no subresources.
    pub(super) fn request<'a>(
        &'a self,
        arena: &'a Bump,
        kind: Option<&'a Kind>,
        namespaced: bool,
        context: &Context<'a>,
    ) -> Request<'a> {
        let unknown = prepare::Kind { group: "", version: "", name: "", built_into: None };
        let with_status = kind.filter(|kind| kind.subresources.iter().any(|subresource| subresource.name == "status"));
        Request {
            kind: kind.map_or(unknown, |kind| super::stored::kind_of(kind, &self.schemas)),
            status: with_status.map_or(Status::Inline, |kind| {
                Status::Subresource(decode::empty_field(arena, &self.schemas, kind, "status"))
            }),
            namespace: namespaced.then(|| context.namespace.unwrap_or("default")),
            old: context.old.map(|old| to_arena(arena, old)),
            user: to_arena(arena, &self.user),
            received: Value::Null,
            shares_labels: false,
        }
    }
}

fn whole(message: String) -> Vec<Problem> {
    vec![Problem::new("", message)]
}
