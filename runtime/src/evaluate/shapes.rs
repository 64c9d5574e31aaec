//! Values that the API server builds itself: `request`, `namespaceObject`, and what it adds to an object that it stores.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::admission::{Admission, Qualified};
use crate::value::{EMPTY_MAP, Map, Value};

type Fields<'f, 'a> = &'f [(&'a str, Value<'a>)];

/// An object with some fields set. A null or empty one is left as it was, as Go's `omitempty` would leave it out.
pub(crate) fn with<'a>(arena: &'a Bump, object: &Value<'a>, fields: Fields<'_, 'a>) -> Value<'a> {
    let mut entries = Vec::with_capacity_in(object.entries().len() + fields.len(), arena);
    entries.extend_from_slice(object.entries());
    for (key, value) in fields {
        if !value.is_null() && value.size() != Some(0) {
            entries.push((Value::text(key), *value));
        }
    }
    Value::Map(Map::build(arena, &entries))
}

/// An object with one field set, whatever its value.
#[cfg(feature = "rego")]
pub(crate) fn with_entry<'a>(arena: &'a Bump, object: &Value<'a>, key: &'a str, value: Value<'a>) -> Value<'a> {
    Value::Map(Map::build(arena, &[object.entries(), &[(Value::text(key), value)]].concat()))
}

fn exactly<'a, const N: usize>(arena: &'a Bump, fields: [(&'a str, Value<'a>); N]) -> Value<'a> {
    Value::Map(Map::build(arena, &fields.map(|(key, value)| (Value::text(key), value))))
}

fn only<'a, const N: usize>(arena: &'a Bump, object: &Value<'a>, keys: [&'a str; N]) -> Value<'a> {
    with(arena, &Value::Null, &keys.map(|key| (key, *object.at(key))))
}

fn named_entries<'a>(arena: &'a Bump, object: &Value<'a>) -> Vec<'a, (&'a str, Value<'a>)> {
    Vec::from_iter_in(object.entries().iter().filter_map(|(key, value)| Some((key.as_str()?, *value))), arena)
}

fn or<'a>(value: &Value<'a>, default: Value<'a>) -> Value<'a> {
    if value.is_null() { default } else { *value }
}

/// `request`. It has no `uid` and no objects, though it has their keys.
pub(super) fn request<'a>(arena: &'a Bump, admission: &Admission<'a>, resource: Qualified<'a>) -> &'a Value<'a> {
    let qualified = |key, of: Qualified<'a>| {
        exactly(arena, [("group", of.group.into()), ("version", of.version.into()), (key, of.name.into())])
    };
    let always = exactly(
        arena,
        [
            ("uid", "".into()),
            ("kind", qualified("kind", admission.kind)),
            ("resource", qualified("resource", resource)),
            ("requestKind", qualified("kind", admission.request_kind)),
            ("requestResource", qualified("resource", admission.request_resource)),
            ("operation", admission.operation.as_str().into()),
            ("userInfo", only(arena, admission.user, ["username", "uid", "groups", "extra"])),
            ("object", Value::Null),
            ("oldObject", Value::Null),
            ("dryRun", admission.dry_run.into()),
            ("options", *admission.options),
        ],
    );
    let unless_empty = [
        ("subResource", admission.subresource.into()),
        ("requestSubResource", admission.subresource.into()),
        ("name", admission.name.into()),
        ("namespace", admission.namespace.into()),
    ];
    arena.alloc(with(arena, &always, &unless_empty))
}

/// `namespaceObject`: no type, no owners and no managed fields.
pub(super) fn namespace_object<'a>(arena: &'a Bump, stored: &Value<'a>) -> &'a Value<'a> {
    const METADATA: [&str; 11] = [
        "name",
        "generateName",
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "labels",
        "annotations",
        "finalizers",
    ];
    // Not `only`: a map that is empty here has members that no policy reads.
    let mut shown = Vec::from_iter_in(stored.at("metadata").entries().iter().copied(), arena);
    shown.retain(|(key, _)| METADATA.contains(&key.as_str().unwrap_or_default()));
    let metadata = Value::Map(Map::build(arena, &shown));
    arena.alloc(exactly(
        arena,
        [("metadata", metadata), ("spec", or(stored.at("spec"), EMPTY_MAP)), ("status", *stored.at("status"))],
    ))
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
pub(super) fn stored_namespace<'a>(arena: &'a Bump, given: &Value<'a>, name: &'a str) -> &'a Value<'a> {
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
