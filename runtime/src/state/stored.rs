//! What the API server adds to an object that it stores.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{Value, with};

fn named_entries<'a>(arena: &'a Bump, object: &Value<'a>) -> Vec<'a, (&'a str, Value<'a>)> {
    Vec::from_iter_in(object.entries().iter().filter_map(|(key, value)| Some((key.as_str()?, *value))), arena)
}

fn or<'a>(value: &Value<'a>, default: Value<'a>) -> Value<'a> {
    if value.is_null() { default } else { *value }
}

/// The metadata that every stored object has. Where it was not given, fixed values stand in for the cluster's.
fn stored_metadata<'a>(arena: &'a Bump, metadata: &Value<'a>) -> Value<'a> {
    let defaults = [
        ("uid", "00000000-0000-0000-0000-000000000000"),
        ("resourceVersion", "1"),
        ("creationTimestamp", "1970-01-01T00:00:00Z"),
    ];
    let without_empty = with(arena, &Value::Null, &named_entries(arena, metadata));
    with(arena, &without_empty, &defaults.map(|(key, text)| (key, or(metadata.at(key), text.into()))))
}

/// A Namespace as the API server stores it.
pub(crate) fn stored_namespace<'a>(arena: &'a Bump, given: &Value<'a>, name: &'a str) -> &'a Value<'a> {
    let metadata = given.at("metadata");
    let labels = with(arena, metadata.at("labels"), &[("kubernetes.io/metadata.name", name.into())]);
    let mut finalizers = Vec::from_iter_in(given.at("spec").at("finalizers").items().iter().copied(), arena);
    let is_new = metadata.at("uid").is_null();
    if is_new && !finalizers.iter().any(|finalizer| finalizer.as_str() == Some("kubernetes")) {
        finalizers.push("kubernetes".into());
    }
    let status = given.at("status");
    let fields = [
        ("metadata", with(arena, &stored_metadata(arena, metadata), &[("name", name.into()), ("labels", labels)])),
        ("spec", with(arena, given.at("spec"), &[("finalizers", Value::List(finalizers.into_bump_slice()))])),
        ("status", with(arena, status, &[("phase", or(status.at("phase"), "Active".into()))])),
    ];
    arena.alloc(with(arena, given, &fields))
}

/// A param or Namespace as the API server stores it.
pub fn stored<'a>(arena: &'a Bump, given: &Value<'a>, namespaced: bool) -> &'a Value<'a> {
    let metadata = given.at("metadata");
    if (given.str_at("apiVersion"), given.str_at("kind")) == ("v1", "Namespace") {
        return stored_namespace(arena, given, metadata.str_at("name"));
    }
    let namespace = if namespaced { or(metadata.at("namespace"), "default".into()) } else { Value::Null };
    let metadata = with(arena, &stored_metadata(arena, metadata), &[("namespace", namespace)]);
    arena.alloc(with(arena, given, &[("metadata", metadata)]))
}
