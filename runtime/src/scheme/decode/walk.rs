//! Takes a value through its built-in type. It skips what an earlier value had already, and copies only what changes.

use bumpalo::Bump;

use super::changes::{Entries, change_entries, change_items, copy_of, is_same};
use super::problem::{Mistyped, Path, Step, Trail};
use super::scalar;
use crate::scheme::types::{Empty, GoField, GoType, Struct};
use crate::values::{Map, NO_ENTRIES, Value, same};

/// Only a CRD's schema nests without bound. A struct below this depth counts as mistyped.
pub(super) const MAX_DEPTH: usize = 256;

/// Where an object comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From a user. Its unknown fields are dropped.
    Manifest,
    /// From a cluster's storage, perhaps that of a newer version. It has been through protobuf.
    Stored,
    /// From a struct, or from a JSONPatch.
    Typed,
    /// From an ApplyConfiguration. Go converts it with no JSON in between, so an integer wraps around.
    Unstructured,
}

type TextAt<'d, 'a> = &'d dyn Fn(&Path<'a>) -> Option<&'a str>;

/// One run of Go's decoder and encoder.
pub struct Decoder<'d, 'a> {
    arena: &'a Bump,
    mode: Mode,
    depth: usize,
    /// Gives the text that was meant by a boolean that stands in a string's place.
    pub as_text: Option<TextAt<'d, 'a>>,
    /// The values of a wrong type. They stay in the result as they are written.
    pub mistyped: Vec<Mistyped<'a>>,
    /// The fields that their structs do not have.
    pub unknown: Vec<Path<'a>>,
}

impl<'a> Decoder<'_, 'a> {
    /// One that has found nothing yet.
    pub fn new(arena: &'a Bump, mode: Mode) -> Self {
        Decoder { arena, mode, depth: 0, as_text: None, mistyped: Vec::new(), unknown: Vec::new() }
    }

    /// What Go makes of `given`, with each struct's own defaults. All that is identical to `before` stays as it is.
    pub fn decode(&mut self, go_type: &'a GoType, before: Option<&Value<'a>>, given: &Value<'a>) -> Value<'a> {
        if is_same(before, given) { *given } else { self.value(go_type, before, given, &Trail::Root) }
    }

    /// What Go writes for a field of a struct that is unset, if it is no pointer and is always written.
    pub fn empty_field(&self, parent: &GoType, name: &str) -> Option<Value<'a>> {
        let field = parent.as_struct()?.field(name)?;
        (field.empty == Empty::Written).then(|| self.zero(&field.go_type))
    }

    /// Most values are strings, which then take no call.
    #[inline(always)]
    fn value(
        &mut self,
        go_type: &'a GoType,
        before: Option<&Value<'a>>,
        given: &Value<'a>,
        trail: &Trail<'_, 'a>,
    ) -> Value<'a> {
        match (go_type, given) {
            (GoType::String, Value::Str(..)) | (GoType::Bool, Value::Bool(_)) | (GoType::Any { .. }, _) => *given,
            _ => self.other(go_type, before, given, trail),
        }
    }

    fn other(
        &mut self,
        go_type: &'a GoType,
        before: Option<&Value<'a>>,
        given: &Value<'a>,
        trail: &Trail<'_, 'a>,
    ) -> Value<'a> {
        let arena = self.arena;
        match (go_type, *given) {
            (_, Value::Null) => self.zero(go_type),
            (GoType::List { element, .. }, Value::List(items)) => {
                change_items(arena, before, items, |at, old, item| {
                    self.value(element, old, item, &Trail::Below(trail, Step::Index(at)))
                })
            }
            (GoType::Map { element, .. }, Value::Map(map)) => {
                let changed = change_entries(arena, before, map, 0, |key, old, value| {
                    Some(self.value(element, old, value, &Trail::Below(trail, Step::Key(key))))
                });
                changed.map_or(*given, |entries| Value::Map(Map::build(arena, &entries)))
            }
            (&GoType::Struct { definition, minor, .. }, Value::Map(map)) if self.depth < MAX_DEPTH => {
                let go_struct = definition.in_version(minor);
                self.depth += 1;
                let changed = change_entries(arena, before, map, go_struct.written().len(), |key, old, value| {
                    self.field(go_struct.field(key), old, value, &Trail::Below(trail, Step::Field(key, go_struct.name)))
                });
                self.depth -= 1;
                self.complete(go_struct, map, changed)
            }
            _ => scalar::decode(arena, go_type, given, self.mode).unwrap_or_else(|| self.refuse(go_type, given, trail)),
        }
    }

    /// The value of a struct's field, unless it is left out.
    #[inline]
    fn field(
        &mut self,
        field: Option<&'a GoField>,
        before: Option<&Value<'a>>,
        given: &Value<'a>,
        trail: &Trail<'_, 'a>,
    ) -> Option<Value<'a>> {
        let Some(GoField { go_type, empty, .. }) = field else {
            self.unknown.push(trail.path());
            return (self.mode != Mode::Manifest).then_some(*given);
        };
        match (go_type, given) {
            (_, Value::Null) => return None,
            // In protobuf, an empty list is no list.
            (GoType::List { .. }, Value::List([])) if self.mode == Mode::Stored && *empty == Empty::Written => {
                return None;
            }
            _ => {}
        }
        let mistyped = self.mistyped.len();
        let value = self.value(go_type, before, given, trail);
        (!is_omitted(&value, go_type, *empty) || self.mistyped.len() > mistyped).then_some(value)
    }

    /// Adds the fields that Go writes even when they are unset, and then the struct's own defaults.
    fn complete(&self, go_struct: &'static Struct, map: &'a Map<'a>, changed: Option<Entries<'a>>) -> Value<'a> {
        let mut changed = changed;
        for field in go_struct.written() {
            let is_there = match &changed {
                Some(entries) => entries.iter().any(|(key, _)| key.as_str().is_some_and(|key| same(key, field.name))),
                None => map.get_str(field.name).is_some(),
            };
            if !is_there {
                let value = if field.empty == Empty::NullIfUnset { Value::Null } else { self.zero(&field.go_type) };
                (changed.get_or_insert_with(|| copy_of(self.arena, map.entries(), go_struct.written().len())))
                    .push((Value::text(field.name), value));
            }
        }
        let mut value = Value::Map(changed.map_or(map, |entries| Map::build(self.arena, &entries)));
        if let Some(fill) = go_struct.defaulter {
            fill(self.arena, &mut value);
        }
        value
    }

    fn zero(&self, go_type: &GoType) -> Value<'a> {
        match *go_type {
            GoType::Bool => Value::Bool(false),
            GoType::Int32 | GoType::Int64 | GoType::Double | GoType::IntOrString => Value::Int(0),
            GoType::String => Value::text(""),
            GoType::Quantity { .. } => Value::text("0"),
            // Protobuf has no null.
            GoType::Bytes if self.mode == Mode::Stored => Value::text(""),
            GoType::Struct { definition, minor, .. } => self.complete(definition.in_version(minor), &NO_ENTRIES, None),
            _ => Value::Null,
        }
    }

    #[cold]
    fn refuse(&mut self, expected: &'a GoType, given: &Value<'a>, trail: &Trail<'_, 'a>) -> Value<'a> {
        let path = trail.path();
        if let (Some(as_text), GoType::String, Value::Bool(_)) = (self.as_text, expected, given)
            && let Some(text) = as_text(&path)
        {
            return Value::text(text);
        }
        self.mistyped.push(Mistyped { path, expected, given: *given });
        *given
    }
}

fn is_omitted(value: &Value<'_>, go_type: &GoType, empty: Empty) -> bool {
    match (empty, go_type) {
        (Empty::Dropped, GoType::Struct { .. } | GoType::IntOrString | GoType::Any { .. }) => false,
        (Empty::Dropped | Empty::DroppedIfZero, _) => match *value {
            Value::Null | Value::Bool(false) | Value::Int(0) => true,
            Value::Double(number) => number == 0.0,
            _ => value.size() == Some(0),
        },
        _ => false,
    }
}
