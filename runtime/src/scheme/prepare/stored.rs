//! Objects that the cluster holds already. One with a `uid` was read from a cluster, so what the API server does only
//! when it creates an object is not done again.

use bumpalo::Bump;

use super::kinds::{self, certificate_signing_request};
pub use super::metadata::set_namespace;
use super::{Kind, fill_defaults, generation};
use crate::scheme::conversion::autoscaler;
use crate::scheme::edit::{copy, fill, integer, is_map, update, within};
use crate::values::Value;

/// What the API server sets itself, and a file can record.
const HISTORY: [&str; 4] = ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation"];

/// Whether a manifest was read from a cluster.
pub fn has_uid(manifest: &Value<'_>) -> bool {
    !manifest.at("metadata").str_at("uid").is_empty()
}

/// What the API server would hold, given a manifest and what it decodes to. Nothing is added that differs between clusters.
pub fn held<'a>(arena: &'a Bump, kind: Kind<'_>, manifest: &Value<'a>, decoded: &Value<'a>) -> Value<'a> {
    let mut created = *decoded;
    fill_defaults(arena, &mut created, kind);
    if kind.built_into.is_some() {
        let shares_labels = kinds::job::shares_labels(&created, kind);
        kinds::prepare(arena, &mut created, kind, shares_labels, None);
    }
    generation::count(arena, &mut created, kind, None);
    if is_map(manifest.at("status")) {
        copy(arena, &mut created, "status", decoded);
    }
    let mut object = read_back(arena, kind, if has_uid(manifest) { decoded } else { &created });
    if object.at("status").entries().is_empty() {
        copy(arena, &mut object, "status", &created);
    }
    let counted = if integer(decoded.at("metadata").at("generation")).is_some() { decoded } else { &created };
    update(arena, &mut object, "metadata", |metadata| copy(arena, metadata, "generation", counted.at("metadata")));
    object
}

/// Reading an object from storage gives it the defaults that an update with no change would.
pub fn read_back<'a>(arena: &'a Bump, kind: Kind<'_>, stored: &Value<'a>) -> Value<'a> {
    let mut object = *stored;
    if kind.built_into.is_some() {
        fill_defaults(arena, &mut object, kind);
        kinds::prepare(arena, &mut object, kind, false, Some(stored));
    }
    object
}

/// Gives an object that has just been created the status and the requester that its manifest records. `held` is what
/// [`held`] makes of that, and `user` asked for it if the manifest names nobody.
pub fn restore_status<'a>(
    arena: &'a Bump,
    object: &mut Value<'a>,
    kind: Kind<'_>,
    manifest: &Value<'a>,
    held: &Value<'a>,
    user: &Value<'a>,
) {
    if certificate_signing_request::is(kind) {
        let named = Some(held.at("spec")).filter(|spec| spec.at("username").as_str().is_some());
        certificate_signing_request::record_requester(arena, object, named.unwrap_or(user), None);
    }
    // Reading a custom resource gives it its default status.
    if kind.built_into.is_none() || !manifest.at("status").entries().is_empty() {
        copy(arena, object, "status", held);
    }
    autoscaler::copy_status(arena, object, held);
}

/// The same for the times and the generation in its metadata.
pub fn restore_history<'a>(arena: &'a Bump, object: &mut Value<'a>, manifest: &Value<'a>, held: &Value<'a>) {
    within(arena, object, "metadata", |metadata| {
        for field in HISTORY.into_iter().filter(|field| !manifest.at("metadata").at(field).is_null()) {
            copy(arena, metadata, field, held.at("metadata"));
        }
        fill(arena, metadata, "resourceVersion", "1");
    });
}
