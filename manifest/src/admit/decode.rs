//! Takes a manifest through its schema: a CRD's by pruning and defaulting, and a built-in type by the runtime's decoder.

use celadmit::__private::scheme::{Decoder, GoType, Mode, Node, Path};
use celadmit::__private::{Bump, Entry, Map, Value};
use serde_json::Value as Json;

use super::json::to_arena;
use super::{Problem, mismatch};
use crate::document::Document;
use crate::schema::{Field, Kind, Object, OpenApi, Origin, Schemas, Type};

pub(super) struct Decoded<'a> {
    pub object: Value<'a>,
    /// The values of a wrong type. They stay in the object as written.
    pub problems: Vec<Problem>,
    pub unknown_fields: Vec<String>,
}

/// A whole object. Of one with no kind, only `apiVersion`, `kind` and `metadata` have a schema.
///
/// With `keeps_mistyped`, a value that does not have the type in its CRD's schema is no problem. `accepted` is set for cluster
/// state, which is taken to have been accepted, perhaps by a newer cluster.
pub(super) fn decode<'a>(
    arena: &'a Bump,
    schemas: &Schemas,
    kind: Option<&'a Kind>,
    manifest: &'a Json,
    keeps_mistyped: bool,
    accepted: Option<&Document>,
) -> Decoded<'a> {
    let found = Decoded { object: Value::Null, problems: Vec::new(), unknown_fields: Vec::new() };
    let mut walk = Walk { arena, minor: schemas.version().minor(), keeps_mistyped, accepted, path: Vec::new(), found };
    let object = walk.value(manifest, kind.map_or_else(|| schemas.schemaless(), |kind| &kind.schema), None);
    Decoded { object, ..walk.found }
}

/// What Go writes for an unset struct in a field of a built-in kind. A CRD's type has no such thing.
pub(super) fn empty_field<'a>(arena: &'a Bump, schemas: &Schemas, kind: &Kind, name: &str) -> Option<Value<'a>> {
    let node = Node::of_kind(schemas.version().minor(), &kind.group, &kind.version, &kind.kind);
    Decoder::new(arena, Mode::Manifest).empty_field(node.filter(|_| kind.origin == Origin::BuiltIn)?.go_type()?, name)
}

/// One part of the path to a field.
enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

struct Walk<'d, 'a> {
    arena: &'a Bump,
    minor: u8,
    keeps_mistyped: bool,
    accepted: Option<&'d Document>,
    path: Vec<Segment<'a>>,
    found: Decoded<'a>,
}

type Members = serde_json::Map<String, Json>;

impl<'a> Walk<'_, 'a> {
    fn value(&mut self, given: &'a Json, schema: &'a Type, openapi: Option<&'a OpenApi>) -> Value<'a> {
        let (arena, deeper) = (self.arena, openapi.and_then(OpenApi::element));
        let default = deeper.and_then(|element| element.default.as_ref());
        match (schema, given) {
            (Type::Any, _)
            | (Type::Nullable(_), Json::Null)
            | (Type::Bool, Json::Bool(_))
            | (Type::String | Type::IntOrString, Json::String(_))
            | (Type::Double, Json::Number(_)) => to_arena(arena, given),
            (Type::Nullable(inner), _) => self.value(given, inner, openapi),
            (Type::List(element), Json::Array(items)) => {
                Value::List(arena.alloc_slice_fill_iter(items.iter().enumerate().map(|(at, item)| {
                    self.at(Segment::Index(at), |it| it.value(or_default(item, element, default), element, deeper))
                })))
            }
            (Type::Map(element), Json::Object(members)) => {
                let entries: Vec<_> = (members.iter())
                    .map(|(key, value)| (key, or_default(value, element, default)))
                    .filter(|(_, value)| !is_pruned(value, element))
                    .map(|(key, value)| self.entry(key, |it| it.value(value, element, deeper)))
                    .collect();
                Value::Map(Map::build(arena, &entries))
            }
            (Type::Object(object), Json::Object(members)) => {
                match object.name().and_then(|name| GoType::of_struct(name, self.minor)) {
                    Some(go_type) => self.built_in(given, arena.alloc(go_type)),
                    None => self.object(members, object, openapi),
                }
            }
            _ => match integer(given).filter(|_| matches!(schema, Type::Int | Type::IntOrString)) {
                Some(number) => Value::Int(number),
                // `apiVersion`, `kind` and `metadata` are decoded into Go's types, whatever the schema says of them.
                None if self.keeps_mistyped && openapi.is_some() => to_arena(arena, given),
                None => self.refuse(&to_arena(arena, given), schema),
            },
        }
    }

    fn object(&mut self, members: &'a Members, object: &'a Object, own: Option<&OpenApi>) -> Value<'a> {
        let mut entries = Vec::with_capacity(members.len());
        for (key, value) in members.iter().filter(|(key, _)| object.field(key).is_none()) {
            // It is `true` or `false` here. Either keeps the key, and validation refuses it under `false`.
            if own.is_some_and(|own| own.additional_properties.is_some()) {
                entries.push(self.entry(key, |it| it.without_schema(value)));
            } else if object.preserves_unknown_fields() {
                entries.push((Value::text(key), to_arena(self.arena, value)));
            } else {
                self.unknown(key);
            }
        }
        for Field { name, schema, default, openapi, .. } in object.fields() {
            let given = members
                .get(name)
                .map(|value| or_default(value, schema, default.as_ref()))
                .filter(|value| !is_pruned(value, schema));
            if let Some(value) = given.or(default.as_ref()) {
                entries.push(self.entry(name, |it| it.value(value, schema, openapi.as_deref())));
            }
        }
        // Go decodes null into an empty `ObjectMeta`.
        if own.is_some_and(|own| own.embedded_resource && own.property("metadata").is_none())
            && members.get("metadata").is_some_and(Json::is_null)
        {
            entries.push((Value::text("metadata"), Value::Map(Map::build(self.arena, &[]))));
        }
        Value::Map(Map::build(self.arena, &entries))
    }

    /// A value with no schema keeps its lists, and its maps lose every field.
    fn without_schema(&mut self, given: &'a Json) -> Value<'a> {
        let arena = self.arena;
        match given {
            Json::Array(items) => Value::List(arena.alloc_slice_fill_iter(
                items.iter().enumerate().map(|(at, item)| self.at(Segment::Index(at), |it| it.without_schema(item))),
            )),
            Json::Object(members) => {
                members.keys().for_each(|key| self.unknown(key));
                Value::Map(Map::build(arena, &[]))
            }
            _ => to_arena(arena, given),
        }
    }

    fn built_in(&mut self, given: &'a Json, go_type: &'a GoType) -> Value<'a> {
        let (above, accepted) = (&self.path, self.accepted);
        let field =
            |path: &Path<'_>| if above.is_empty() { path.to_string() } else { format!("{}.{path}", spell(above)) };
        let as_text = |path: &Path<'a>| -> Option<&'a str> { bare_letter(accepted?, &field(path)) };
        let mut decoder = Decoder::new(self.arena, if accepted.is_some() { Mode::Stored } else { Mode::Manifest });
        decoder.as_text = Some(&as_text);
        let value = decoder.decode(go_type, None, &to_arena(self.arena, given));
        self.found.unknown_fields.extend(decoder.unknown.iter().map(field));
        self.found.problems.extend(decoder.mistyped.iter().map(|mistyped| Problem {
            field: field(&mistyped.path),
            message: mismatch::in_go(&mistyped.given, mistyped.expected),
        }));
        value
    }

    fn refuse(&mut self, given: &Value<'a>, schema: &Type) -> Value<'a> {
        let field = spell(&self.path);
        if let (Some(document), Type::String, Value::Bool(_)) = (self.accepted, schema, given)
            && let Some(letter) = bare_letter(document, &field)
        {
            return Value::text(letter);
        }
        self.found.problems.push(Problem { field, message: mismatch::in_schema(given, schema, 64) });
        *given
    }

    fn unknown(&mut self, key: &'a str) {
        self.path.push(Segment::Key(key));
        self.found.unknown_fields.push(spell(&self.path));
        self.path.pop();
    }

    fn entry(&mut self, key: &'a str, decode: impl FnOnce(&mut Self) -> Value<'a>) -> Entry<'a> {
        (Value::text(key), self.at(Segment::Key(key), decode))
    }

    fn at(&mut self, segment: Segment<'a>, decode: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        self.path.push(segment);
        let value = decode(self);
        self.path.pop();
        value
    }
}

fn spell(path: &[Segment<'_>]) -> String {
    let spell = |(at, segment): (usize, &Segment<'_>)| match segment {
        Segment::Key(key) if at == 0 => (*key).to_owned(),
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
    };
    path.iter().enumerate().map(spell).collect()
}

/// kubectl reads a bare `y` or `n` as a boolean, which the API server would have refused in a string's place. Other YAML
/// writers leave the letter unquoted, so it can only have been meant as text.
fn bare_letter(document: &Document, field: &str) -> Option<&'static str> {
    let written = document.file.text.get(document.origin.value_range(field))?;
    ["y", "Y", "n", "N"].into_iter().find(|letter| *letter == written)
}

/// kubectl sends `3.0` as `3`.
fn integer(number: &Json) -> Option<i64> {
    let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() < i64::MAX as f64;
    number.as_i64().or_else(|| number.as_f64().filter(is_whole).map(|float| float as i64))
}

/// A default takes the place of a null that the schema does not allow.
fn or_default<'v>(value: &'v Json, schema: &Type, default: Option<&'v Json>) -> &'v Json {
    if is_pruned(value, schema) { default.unwrap_or(value) } else { value }
}

fn is_pruned(value: &Json, schema: &Type) -> bool {
    value.is_null() && !matches!(schema, Type::Nullable(_))
}
