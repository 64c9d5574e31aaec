//! Objects that the cluster holds already.

use celadmit::__private::scheme::prepare::{self, stored};
use celadmit::__private::{Bump, Value};
use serde_json::Value as Json;

use super::decode::decode;
use super::json::{to_arena, to_json};
use super::stages::arena;
use super::{Admitted, Admitter, Context, Problem, administrator};
use crate::document::Document;
use crate::schema::{Kind, Origin, Schemas};

/// A param or other cluster state as the API server would hold it. One of an unknown kind stays as it is.
///
/// It is taken to have been accepted, so values of a wrong type, fields newer than the schemas and a written status stay.
/// Nothing is added that differs between clusters, such as a `uid`.
pub fn stored(document: &Document, schemas: &Schemas) -> Json {
    let arena = &arena();
    to_json(&held(arena, document, &to_arena(arena, &document.value), schemas))
}

fn held<'a>(arena: &'a Bump, document: &'a Document, manifest: &Value<'a>, schemas: &'a Schemas) -> Value<'a> {
    let Some(kind) = schemas.find(document.api_version(), document.kind()) else { return *manifest };
    let decoded = decode(arena, schemas, Some(kind), &document.value, false, Some(document));
    if !decoded.problems.is_empty() {
        return decoded.object;
    }
    stored::held(arena, kind_of(kind, schemas), manifest, &decoded.object)
}

/// A kind as the runtime takes it.
pub(super) fn kind_of<'k>(kind: &'k Kind, schemas: &Schemas) -> prepare::Kind<'k> {
    let built_into = (kind.origin == Origin::BuiltIn).then(|| schemas.version().minor());
    prepare::Kind { group: &kind.group, version: &kind.version, name: &kind.kind, built_into }
}

impl Admitter {
    /// The object that an update replaces or a delete removes. Without a `uid` it is first created, and then given the
    /// status and the history that its file records.
    ///
    /// # Errors
    ///
    /// As [`admit`](Self::admit).
    pub fn existing(&self, document: &Document, namespace: Option<&str>) -> Result<Admitted, Vec<Problem>> {
        let (arena, user, created) = (&arena(), administrator(), &mut Json::Null);
        let mut existing = self.admit_in(arena, &document.value, &Context { namespace, old: None })?;
        let (object, manifest) = (&mut existing.object, to_arena(arena, &document.value));
        let held = held(arena, document, &manifest, &self.schemas);
        if stored::has_uid(&manifest) {
            *object = held;
            stored::set_namespace(arena, object, existing.request.namespace);
            return Ok(existing.finish());
        }
        if let Some(kind) = self.schemas.find(document.api_version(), document.kind()) {
            *created = to_json(object);
            let decoded = decode(arena, &self.schemas, Some(kind), created, false, Some(document));
            let kind = existing.request.kind;
            *object = stored::read_back(arena, kind, &decoded.object);
            stored::restore_status(arena, object, kind, &manifest, &held, &to_arena(arena, &user));
        }
        stored::restore_history(arena, object, &manifest, &held);
        Ok(existing.finish())
    }
}
