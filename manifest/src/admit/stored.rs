//! Objects that the cluster holds already. One with a `uid` was read from a cluster, so what the API server does only
//! when it creates an object is not done again.

use serde_json::Value;

use super::decode::Decoder;
use super::edit::{copy, entries, fill, within};
use super::{Admitted, Admitter, Context, Problem, defaults, generation, metadata, requester};
use crate::document::Document;
use crate::schema::{Kind, Origin, Schemas};

/// What the API server sets itself, and a file can record.
const HISTORY: [&str; 4] = ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation"];

/// A param or other cluster state as the API server would hold it. One of an unknown kind stays as it is.
///
/// It is taken to have been accepted, so values of a wrong type, fields newer than the schemas and a written status stay.
/// Nothing is added that differs between clusters, such as a `uid`.
pub fn stored(document: &Document, schemas: &Schemas) -> Value {
    let Some(kind) = schemas.find(document.api_version(), document.kind()) else { return document.value.clone() };
    let mut decoder = Decoder::new(schemas.version(), Some(document));
    let decoded = decoder.decode(&document.value, &kind.schema);
    if !decoder.problems.is_empty() {
        return decoded;
    }
    let mut created = decoded.clone();
    defaults::of_kind(kind, &mut created, None);
    defaults::after_plugins(kind, &mut created, None);
    generation::count(&mut created, Some(kind), None);
    if document.value["status"].is_object() {
        copy(&mut created, "status", &decoded);
    }
    let mut object = read_back(kind, if has_uid(document) { &decoded } else { &created });
    if entries(&object["status"]).next().is_none() {
        copy(&mut object, "status", &created);
    }
    let counted = if decoded["metadata"]["generation"].is_number() { &decoded } else { &created };
    if let Some(metadata) = object.get_mut("metadata") {
        copy(metadata, "generation", &counted["metadata"]);
    }
    object
}

impl Admitter {
    /// The object that an update replaces or a delete removes. Without a `uid` it is first created, and then given the
    /// status and the history that its file records.
    ///
    /// # Errors
    ///
    /// As [`admit`](Self::admit).
    pub fn existing(&self, document: &Document, namespace: Option<&str>) -> Result<Admitted, Vec<Problem>> {
        let mut admitted = self.admit(document, &Context { namespace, old: None })?;
        let written = stored(document, &self.schemas);
        if has_uid(document) {
            admitted.object = written;
            metadata::set_namespace(&mut admitted.object, admitted.namespaced.then(|| namespace.unwrap_or("default")));
            return Ok(admitted);
        }
        let (object, kind) = (&mut admitted.object, self.schemas.find(document.api_version(), document.kind()));
        if let Some(kind) = kind {
            let held = Decoder::new(self.schemas.version(), Some(document)).decode(object, &kind.schema);
            *object = read_back(kind, &held);
            if requester::is_recorded_in(kind) {
                let named = Some(&written["spec"]).filter(|spec| spec["username"].is_string());
                requester::record(object, None, named.unwrap_or(&requester::administrator()));
            }
            // Reading a custom resource gives it its default status.
            if kind.origin != Origin::BuiltIn || entries(&document.value["status"]).next().is_some() {
                copy(object, "status", &written);
            }
            defaults::copy_status_annotations(kind, object, &written);
        }
        within(object, "metadata", |metadata| {
            for field in HISTORY.into_iter().filter(|field| !document.value["metadata"][field].is_null()) {
                copy(metadata, field, &written["metadata"]);
            }
            fill(metadata, "resourceVersion", "1");
        });
        Ok(admitted)
    }
}

fn has_uid(document: &Document) -> bool {
    document.value["metadata"]["uid"].as_str().is_some_and(|uid| !uid.is_empty())
}

/// Reading an object from storage gives it the defaults that an update with no change would.
fn read_back(kind: &Kind, held: &Value) -> Value {
    let mut object = held.clone();
    defaults::of_kind(kind, &mut object, Some(held));
    object
}
