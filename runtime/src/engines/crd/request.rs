//! Makes the objects of a create or an update what the API server has when it starts to validate.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::correlate::is_identical;
use super::normalise::{Source, normalise};
use crate::program::crd::{Crd, Version};
use crate::program::split_api_version;
use crate::values::validation::Report;
use crate::values::{Error, Map, Scratch, Value, with, with_entry};

/// The most bytes of `generateName` that a generated name keeps.
const LONGEST_PREFIX: usize = 58;

/// A create or an update.
pub(super) struct Write<'a> {
    pub version: &'a Version<'a>,
    pub object: &'a Value<'a>,
    pub old: Option<&'a Value<'a>>,
}

impl<'a> Write<'a> {
    pub fn prepare(
        scratch: &'a Scratch,
        crd: &'a Crd<'a>,
        object: Value<'a>,
        old: Option<Value<'a>>,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let (arena, version) = (&scratch.arena, version_of(crd, &object)?);
        if !version.is_served {
            return Err(Error::invalid(format!("the CRD of {} does not serve the version {}", crd.kind, version.name)));
        }
        let mut object = normalise(scratch, &version.schema, object, Source::Request)?;
        let old = old.map(|old| stored(scratch, crd, version, old, report)).transpose()?;
        if version.has_status {
            object = replaced(arena, object, "status", old.and_then(|old| member(&old, "status")));
        }
        if !crd.is_namespaced && !object.at("metadata").at("namespace").is_null() {
            object = with_entry(arena, &object, "metadata", replaced(arena, *object.at("metadata"), "namespace", None));
        }
        let object = match &old {
            None => created(arena, object),
            Some(old) => updated(arena, object, old),
        };
        Ok(Write { version, object: arena.alloc(object), old: old.map(|old| &*arena.alloc(old)) })
    }

    /// A write to `status`, whose object is the old one with the new status.
    pub fn of_status(
        scratch: &'a Scratch,
        crd: &'a Crd<'a>,
        object: Value<'a>,
        old: Value<'a>,
        report: &mut Report,
    ) -> Result<Self, Error> {
        let (arena, version) = (&scratch.arena, version_of(crd, &object)?);
        let (object, old) = (decode(scratch, crd, object)?, stored(scratch, crd, version, old, report)?);
        Ok(Write { version, object: arena.alloc(object), old: Some(arena.alloc(old)) })
    }
}

/// The object of a request, pruned and with its defaults.
pub(crate) fn decode<'a>(scratch: &'a Scratch, crd: &'a Crd<'a>, object: Value<'a>) -> Result<Value<'a>, Error> {
    normalise(scratch, &version_of(crd, &object)?.schema, object, Source::Request)
}

/// An old object, as a request in the version of this name reads it.
pub(crate) fn read_back<'a>(
    scratch: &'a Scratch,
    crd: &'a Crd<'a>,
    version: &str,
    old: Value<'a>,
) -> Result<Value<'a>, Error> {
    stored(scratch, crd, version_named(crd, version)?, old, &mut Report::default())
}

fn version_of<'a>(crd: &'a Crd<'a>, object: &Value<'_>) -> Result<&'a Version<'a>, Error> {
    let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
    let (group, name) = split_api_version(api_version);
    if (group, kind) != (crd.group, crd.kind) {
        let defined = format!("the CRD defines {} in {}", crd.kind, crd.group);
        return Err(Error::invalid(format!("{defined}, but the object is a {kind:?} of {api_version:?}")));
    }
    version_named(crd, name)
}

fn version_named<'a>(crd: &'a Crd<'a>, name: &str) -> Result<&'a Version<'a>, Error> {
    let found = crd.versions.iter().find(|version| version.name == name);
    found.ok_or_else(|| Error::invalid(format!("the CRD of {} has no version {name:?}", crd.kind)))
}

/// The old object, as it is read from storage for a request in `version`.
fn stored<'a>(
    scratch: &'a Scratch,
    crd: &'a Crd<'a>,
    version: &'a Version<'a>,
    old: Value<'a>,
    report: &mut Report,
) -> Result<Value<'a>, Error> {
    let (arena, own) = (&scratch.arena, version_of(crd, &old)?);
    let mut old = normalise(scratch, &own.schema, old, Source::Storage)?;
    let storage = crd.versions.iter().find(|version| version.is_storage && !crd.has_webhook).unwrap_or(own);
    if storage.name != own.name {
        old = normalise(scratch, &storage.schema, old, Source::Storage)?;
    }
    if version.name != storage.name {
        old = normalise(scratch, &version.schema, old, Source::Conversion)?;
    }
    if version.name != own.name {
        let api_version = arena.alloc_str(&format!("{}/{}", crd.group, version.name));
        old = with_entry(arena, &old, "apiVersion", Value::text(api_version));
        if crd.has_webhook {
            let what = format!("the conversion of the old object from {} to {}", own.name, version.name);
            report.skip(what, "only the CRD's webhook can do it, so the old object's fields were taken as they are");
        }
    }
    // No schema has this field, so a whole object never counts as unchanged, just as in the API server.
    if old.at("metadata").at("generation").is_null() {
        old = with_entry(arena, &old, "metadata", with_entry(arena, old.at("metadata"), "generation", Value::Int(1)));
    }
    Ok(old)
}

fn created<'a>(arena: &'a Bump, object: Value<'a>) -> Value<'a> {
    let metadata = object.at("metadata");
    let (name, prefix) = (metadata.str_at("name"), metadata.str_at("generateName"));
    if !name.is_empty() && metadata.at("generation").is_null() {
        return object;
    }
    let mut metadata = with_entry(arena, metadata, "generation", Value::Int(1));
    if name.is_empty() && !prefix.is_empty() {
        // These letters stand in for the API server's random ones.
        let generated = format!("{}xxxxx", prefix.get(..LONGEST_PREFIX).unwrap_or(prefix));
        metadata = with_entry(arena, &metadata, "name", Value::text(arena.alloc_str(&generated)));
    }
    with_entry(arena, &object, "metadata", metadata)
}

/// Gives the object what the API server keeps of the old one's metadata. A rule that compares whole objects sees it.
fn updated<'a>(arena: &'a Bump, object: Value<'a>, old: &Value<'a>) -> Value<'a> {
    let (metadata, old_metadata) = (object.at("metadata"), old.at("metadata"));
    let rest = |object| replaced(arena, object, "metadata", None);
    let generation = match *old_metadata.at("generation") {
        Value::Int(number) if !is_identical(&rest(object), &rest(*old)) => Value::Int(number.saturating_add(1)),
        unchanged => unchanged,
    };
    let always = ["creationTimestamp", "deletionTimestamp"];
    let unless_given = ["namespace", "uid", "resourceVersion", "deletionGracePeriodSeconds", "managedFields"];
    let keys = always.into_iter().chain(unless_given.into_iter().filter(|key| metadata.at(key).is_null()));
    let mut kept = Vec::from_iter_in(keys.map(|key| (key, *old_metadata.at(key))), arena);
    kept.push(("generation", generation));
    with_entry(arena, &object, "metadata", with(arena, metadata, &kept))
}

fn member<'a>(object: &Value<'a>, key: &str) -> Option<Value<'a>> {
    if let Value::Map(map) = object { map.get_str(key).copied() } else { None }
}

/// An object with one field set or removed.
fn replaced<'a>(arena: &'a Bump, object: Value<'a>, key: &'a str, value: Option<Value<'a>>) -> Value<'a> {
    if value.is_none() && member(&object, key).is_none() {
        return object;
    }
    let mut entries = Vec::with_capacity_in(object.entries().len() + 1, arena);
    entries.extend(object.entries().iter().filter(|entry| entry.0.as_str() != Some(key)).copied());
    entries.extend(value.map(|value| (Value::text(key), value)));
    Value::Map(Map::build(arena, &entries))
}
