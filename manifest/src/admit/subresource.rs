//! Receives the object of a request for a subresource, on which no stock plugin acts.

use celadmit::__private::scheme::prepare;
use serde_json::Value as Json;

use super::json::to_json;
use super::stages::{Received, arena};
use super::{Admitted, Admitter, Context, Problem, decode};
use crate::schema::{Kind, Origin, Subresource};

#[doc(hidden)]
impl Admitter {
    /// The object as the first mutating policy sees it. Its `resource` and its scope are those of `parent`.
    ///
    /// # Errors
    ///
    /// Each field of a wrong type.
    pub fn receive_for(
        &self,
        (parent, subresource): (&Kind, &Subresource),
        manifest: &Json,
        context: &Context<'_>,
    ) -> Result<Received, Vec<Problem>> {
        let Subresource { group, version, kind: name, schema, .. } = subresource.clone();
        let is_whole = (&group, &name) == (&parent.group, &parent.kind);
        let own = Kind { group, version, kind: name, schema, origin: Origin::BuiltIn, openapi: None, ..parent.clone() };
        let (arena, kind) = (&arena(), if is_whole { parent } else { &own });
        let decoded = decode::decode(arena, &self.schemas, Some(kind), manifest, false, None);
        if !decoded.problems.is_empty() {
            return Err(decoded.problems);
        }
        let mut object = decoded.object;
        // The options of a connection have no metadata.
        if is_whole || !object.at("metadata").is_null() {
            let mut request = self.request(arena, is_whole.then_some(kind), kind.namespaced, context);
            prepare::receive(arena, &mut request, &mut object);
        }
        Ok(Received::unchanged(Admitted {
            object: to_json(&object),
            unknown_fields: decoded.unknown_fields,
            group: kind.group.clone(),
            version: kind.version.clone(),
            kind: kind.kind.clone(),
            resource: parent.resource.clone(),
            namespaced: parent.namespaced,
            known_kind: true,
            built_into: (kind.origin == Origin::BuiltIn).then(|| self.schemas.version()),
        }))
    }
}
