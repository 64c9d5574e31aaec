//! The variables that the API server builds itself: `request` and `namespaceObject`.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{Admission, EMPTY_MAP, Map, Qualified, Value, exactly, with};

/// `request`. It has no `uid` and no objects, though it has their keys.
pub(super) fn request<'a>(arena: &'a Bump, admission: &Admission<'a>, resource: Qualified<'a>) -> &'a Value<'a> {
    let always = exactly(
        arena,
        [
            ("uid", "".into()),
            ("kind", admission.kind.to_value(arena, "kind")),
            ("resource", resource.to_value(arena, "resource")),
            ("requestKind", admission.request_kind.to_value(arena, "kind")),
            ("requestResource", admission.request_resource.to_value(arena, "resource")),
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
    let spec = if stored.at("spec").is_null() { EMPTY_MAP } else { *stored.at("spec") };
    arena.alloc(exactly(arena, [("metadata", metadata), ("spec", spec), ("status", *stored.at("status"))]))
}

fn only<'a, const N: usize>(arena: &'a Bump, object: &Value<'a>, keys: [&'a str; N]) -> Value<'a> {
    with(arena, &Value::Null, &keys.map(|key| (key, *object.at(key))))
}
