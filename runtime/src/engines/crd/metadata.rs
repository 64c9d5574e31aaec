//! A custom resource's metadata: what decoding it as Go's `ObjectMeta` leaves, and its checks in a create and an update.

use std::collections::BTreeSet;
use std::fmt::Display;

use bumpalo::Bump;

use crate::engines::bad_value::BadValue;
use crate::engines::field_path::Path;
use crate::engines::object_meta::{self, NameForm};
use crate::values::go_quote::Quoted;
use crate::values::timestamp::{self, Rfc3339, Timestamp};
use crate::values::validation::{Cause, CauseReason};
use crate::values::{EMPTY_MAP, Entry, Error, Map, Value};

/// The API server answers this with a 400, before it validates.
pub(super) fn mistyped(field: impl Display) -> Error {
    Error::invalid(format!("the object cannot be decoded: {field} has the wrong type"))
}

/// Whether a field of `ObjectMeta` has its type. It is `None` for any other field.
fn is_typed(name: &str, value: &Value<'_>) -> Option<bool> {
    let is_text = |value: &Value<'_>| matches!(value, Value::Null | Value::Str(..));
    let is_map = |value: &Value<'_>| matches!(value, Value::Null | Value::Map(_));
    let is_owner = |owner: &Value<'_>| {
        is_map(owner)
            && ["apiVersion", "kind", "name", "uid"].iter().all(|key| is_text(owner.at(key)))
            && ["controller", "blockOwnerDeletion"]
                .iter()
                .all(|key| matches!(owner.at(key), Value::Null | Value::Bool(_)))
    };
    let is_list = matches!(value, Value::List(_));
    Some(match name {
        "name" | "generateName" | "namespace" | "selfLink" | "uid" | "resourceVersion" => is_text(value),
        "labels" | "annotations" => is_map(value) && value.entries().iter().all(|entry| is_text(&entry.1)),
        "generation" | "deletionGracePeriodSeconds" => matches!(value, Value::Int(_)),
        "creationTimestamp" | "deletionTimestamp" => value.as_str().and_then(timestamp::parse).is_some(),
        "finalizers" => is_list && value.items().iter().all(is_text),
        "ownerReferences" => is_list && value.items().iter().all(is_owner),
        "managedFields" => is_list && value.items().iter().all(is_map),
        _ => return None,
    })
}

/// The metadata without its unknown and empty fields, if it has any. A field of the wrong type is an error at
/// `strict_at`, or else is dropped.
pub(super) fn decode<'a>(
    arena: &'a Bump,
    metadata: &Value<'a>,
    strict_at: Option<&Path<'_>>,
) -> Result<Option<Value<'a>>, Error> {
    let is_kept = |(key, value): &Entry<'a>| {
        let name = key.as_str().unwrap_or_default();
        match (is_typed(name, value), strict_at) {
            (Some(false), Some(path)) if !value.is_null() => Err(mistyped(path.field(name))),
            (typed, _) => Ok(typed == Some(true) && !value.is_null() && value.size() != Some(0)),
        }
    };
    let has_null = |value: &Value<'_>| value.entries().iter().any(|entry| entry.1.is_null());
    if metadata.entries().iter().all(|entry| matches!(is_kept(entry), Ok(true)) && !has_null(&entry.1)) {
        return Ok(metadata.is_null().then_some(EMPTY_MAP));
    }
    let mut kept = Vec::new();
    for entry @ &(key, mut value) in metadata.entries() {
        if has_null(&value) {
            let text = |&(key, text): &Entry<'a>| (key, Value::text(text.as_str().unwrap_or_default()));
            value = Value::Map(Map::build(arena, &value.entries().iter().map(text).collect::<Vec<_>>()));
        }
        kept.extend(is_kept(entry)?.then_some((key, value)));
    }
    Ok(Some(Value::Map(Map::build(arena, &kept))))
}

pub(super) fn check(metadata: &Value<'_>, old: Option<&Value<'_>>, causes: &mut Vec<Cause>) {
    let Some(old) = old else { return object_meta::check(&"metadata", metadata, Some(NameForm::DnsSubdomain), causes) };
    object_meta::check(&"metadata", metadata, Some(NameForm::PathSegment), causes);
    // The API server checks an update's metadata as it does for every kind, and then again for a custom resource.
    let first = causes.len();
    check_update(metadata, old, causes);
    causes.extend_from_within(first..);
}

fn check_update(metadata: &Value<'_>, old: &Value<'_>, causes: &mut Vec<Cause>) {
    let is_deleted = !old.at("deletionTimestamp").is_null();
    let added: Vec<_> = if is_deleted { added_finalizers(metadata, Some(old)).collect() } else { Vec::new() };
    if !added.is_empty() {
        let names = added.iter().map(|name| Quoted(name).to_string()).collect::<Vec<_>>().join(", ");
        let detail = format!(
            "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{names}}}"
        );
        causes.push(Cause::worded("metadata.finalizers", CauseReason::Forbidden, "", detail));
    }
    for key in ["deletionTimestamp", "deletionGracePeriodSeconds"] {
        let (new, old) = (metadata.at(key), old.at(key));
        if !matches!(new.equals(old), Ok(true)) {
            let shown = match new.as_str().and_then(timestamp::parse) {
                Some(time) => format!("\"{}\"", Rfc3339(Timestamp { nanos: 0, offset: 0, ..time })),
                None => BadValue(new).to_string(),
            };
            causes.push(Cause::worded(format!("metadata.{key}"), CauseReason::Invalid, shown, "field is immutable"));
        }
    }
    object_meta::check_changeable(&"metadata", metadata, causes);
}

/// Sorted.
fn added_finalizers<'a>(metadata: &Value<'a>, old: Option<&Value<'a>>) -> impl Iterator<Item = &'a str> + use<'a> {
    let names =
        |metadata: &Value<'a>| BTreeSet::from_iter(metadata.at("finalizers").items().iter().filter_map(Value::as_str));
    let known = old.map(names).unwrap_or_default();
    names(metadata).into_iter().filter(move |name| !known.contains(name))
}

pub(super) fn warn_of_finalizers<'a>(metadata: &Value<'a>, old: Option<&Value<'a>>, warnings: &mut Vec<String>) {
    if metadata.at("finalizers").is_null() {
        return;
    }
    let is_standard = |name: &str| matches!(name, "orphan" | "foregroundDeletion" | "kubernetes");
    for name in added_finalizers(metadata, old).filter(|name| !name.contains('/') && !is_standard(name)) {
        let with_path = if name.contains('.') { " including a path (/)" } else { "" };
        warnings.push(format!(
            "metadata.finalizers: {}: prefer a domain-qualified finalizer name{with_path} to avoid accidental \
             conflicts with other finalizer writers",
            Quoted(name)
        ));
    }
}
