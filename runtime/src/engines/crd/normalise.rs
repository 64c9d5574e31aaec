//! Prunes an object and fills in its defaults, as the API server does when it decodes one. It copies only the lists and
//! maps that change.

use bumpalo::collections::Vec;

use super::metadata;
use super::rules::distinct_empty_list;
use crate::engines::field_path::Path;
use crate::program::crd::{Additional, Schema};
use crate::values::{EMPTY_MAP, Entry, Error, ErrorKind, Map, Scratch, Value};

/// Lists with no schema are pruned down to this depth. No keyword applies to what is in them.
const UNKNOWN_DEPTH: usize = 64;
/// The most values that defaults may add to an object. Nested defaults multiply, and the API server stores far less.
const MOST_DEFAULTED: usize = 4 << 20;

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// Metadata of the wrong type is an error.
    Request,
    /// Such metadata is dropped.
    Storage,
    /// As from storage, but it gets no defaults.
    Conversion,
}

/// What becomes of fields that the schema does not name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    Pruned,
    /// They stay in this map, or in the items of this list.
    KeptHere,
    /// They stay at any depth, as in a resource's metadata.
    Kept,
}

/// The new value, if it differs from the given one.
type Change<'a> = Result<Option<Value<'a>>, Error>;

pub(super) fn normalise<'a>(
    scratch: &'a Scratch,
    schema: &'a Schema<'a>,
    object: Value<'a>,
    source: Source,
) -> Result<Value<'a>, Error> {
    let mut walk = Walk { scratch, source, open_defaults: 0, defaulted: 0 };
    Ok(walk.value(schema, &object, Unknown::Pruned, &Path::ROOT)?.unwrap_or(object))
}

struct Walk<'a> {
    scratch: &'a Scratch,
    source: Source,
    /// How many defaults the walk is inside of.
    open_defaults: usize,
    /// How many values defaults have added.
    defaulted: usize,
}

impl<'a> Walk<'a> {
    /// Most values are scalars, which then take no call.
    #[inline(always)]
    fn value(&mut self, schema: &'a Schema<'a>, value: &Value<'a>, unknown: Unknown, path: &Path<'_>) -> Change<'a> {
        self.defaulted += self.open_defaults.min(1);
        let here = if schema.preserves_unknown && unknown == Unknown::Pruned { Unknown::KeptHere } else { unknown };
        match *value {
            Value::Map(map) => self.map(schema, map, here, path),
            Value::List([]) => Ok(Some(distinct_empty_list(&self.scratch.arena))),
            Value::List(items) => match &schema.items {
                Some(item) => self.list(items, |walk, at, value| walk.value(item, value, here, &path.index(at))),
                None if here == Unknown::Pruned => self.unknown(value, 0),
                None => Ok(None),
            },
            Value::Null if !schema.is_nullable => self.default(schema, unknown, path),
            _ => Ok(None),
        }
    }

    #[inline(never)]
    fn default(&mut self, schema: &'a Schema<'a>, unknown: Unknown, path: &Path<'_>) -> Change<'a> {
        let Some(default) = schema.default.filter(|_| self.source != Source::Conversion) else { return Ok(None) };
        if self.defaulted > MOST_DEFAULTED {
            let message = format!("the CRD's defaults add more than {MOST_DEFAULTED} values to the object");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        self.open_defaults += 1;
        let completed = self.value(schema, default, unknown, path)?;
        self.open_defaults -= 1;
        Ok(Some(completed.unwrap_or(*default)))
    }

    /// A value with no schema keeps its lists, and its maps lose every field.
    fn unknown(&mut self, value: &Value<'a>, depth: usize) -> Change<'a> {
        match *value {
            Value::Map(map) if !map.is_empty() => Ok(Some(EMPTY_MAP)),
            Value::List(items) if depth < UNKNOWN_DEPTH => {
                self.list(items, |walk, _, item| walk.unknown(item, depth + 1))
            }
            _ => Ok(None),
        }
    }

    #[inline(never)]
    fn list(
        &mut self,
        items: &'a [Value<'a>],
        change: impl Fn(&mut Self, usize, &Value<'a>) -> Change<'a>,
    ) -> Change<'a> {
        let (scratch, mut copy) = (self.scratch, None);
        for (at, item) in items.iter().enumerate() {
            if let Some(changed) = change(self, at, item)? {
                copy.get_or_insert_with(|| scratch.arena.alloc_slice_copy(items))[at] = changed;
            }
        }
        match copy {
            Some(_) if !scratch.grant(0) => Err(scratch.error()),
            _ => Ok(copy.map(|copy| Value::List(copy))),
        }
    }

    #[inline(never)]
    fn map(&mut self, schema: &'a Schema<'a>, map: &'a Map<'a>, unknown: Unknown, path: &Path<'_>) -> Change<'a> {
        let (arena, entries) = (&self.scratch.arena, map.entries());
        let start = |count: usize| -> Vec<'a, Entry<'a>> {
            let mut copy = Vec::with_capacity_in(entries.len() + schema.defaulted.len(), arena);
            copy.extend_from_slice_copy(&entries[..count]);
            copy
        };
        let below = if unknown == Unknown::Kept { unknown } else { Unknown::Pruned };
        let below_of = |name| if schema.is_resource && is_resource_field(name) { Unknown::Kept } else { below };
        let mut copy = None;
        for (at, (key, given)) in entries.iter().enumerate() {
            let name = key.as_str().unwrap_or_default();
            let (own, path) = (schema.member(name), path.field(name));
            let outcome = match own {
                Some(own) if given.is_null() && !own.is_nullable && own.default.is_none() => Member::Dropped,
                _ if schema.is_resource && is_resource_field(name) => self.resource_field(own, name, given, &path)?,
                Some(own) => self.value(own, given, below, &path)?.into(),
                None if unknown == Unknown::Kept => Member::Same,
                None if !matches!(schema.additional, Additional::Unset) => self.unknown(given, 0)?.into(),
                None if unknown == Unknown::KeptHere => Member::Same,
                None => Member::Dropped,
            };
            match outcome {
                Member::Same => copy.iter_mut().for_each(|copy: &mut Vec<'a, _>| copy.push((*key, *given))),
                Member::Changed(value) => copy.get_or_insert_with(|| start(at)).push((*key, value)),
                Member::Dropped => _ = copy.get_or_insert_with(|| start(at)),
            }
        }
        for (name, own) in schema.defaulted.iter().filter_map(|position| schema.properties.get(*position)) {
            if map.get_str(name).is_none()
                && let Some(default) = self.default(own, below_of(name), &path.field(name))?
            {
                copy.get_or_insert_with(|| start(entries.len())).push((Value::text(name), default));
            }
        }
        match copy {
            Some(copy) if self.scratch.grant(size_of_val(copy.as_slice())) => {
                Ok(Some(Value::Map(Map::build(arena, &copy))))
            }
            Some(_) => Err(self.scratch.error()),
            None => Ok(None),
        }
    }

    /// `apiVersion`, `kind` and `metadata` go through Go's types, whatever the schema says of them.
    #[inline(never)]
    fn resource_field(
        &mut self,
        schema: Option<&'a Schema<'a>>,
        name: &str,
        given: &Value<'a>,
        path: &Path<'_>,
    ) -> Result<Member<'a>, Error> {
        let is_strict = self.source == Source::Request;
        let decoded = match given {
            Value::Null if schema.is_some_and(|schema| !schema.is_nullable) => None,
            Value::Null | Value::Map(_) if name == "metadata" => {
                metadata::decode(&self.scratch.arena, given, is_strict.then_some(path))?
            }
            Value::Str(..) if name != "metadata" => None,
            _ if is_strict => return Err(metadata::mistyped(path)),
            _ => return Ok(Member::Dropped),
        };
        let Some(schema) = schema else { return Ok(decoded.into()) };
        Ok(self.value(schema, decoded.as_ref().unwrap_or(given), Unknown::Kept, path)?.or(decoded).into())
    }
}

fn is_resource_field(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

/// What becomes of a map's member.
enum Member<'a> {
    Same,
    Changed(Value<'a>),
    Dropped,
}

impl<'a> From<Option<Value<'a>>> for Member<'a> {
    fn from(change: Option<Value<'a>>) -> Self {
        change.map_or(Member::Same, Member::Changed)
    }
}
