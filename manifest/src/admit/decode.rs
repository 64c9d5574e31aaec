//! Takes a manifest through its schema: a built-in type as Go decodes and encodes it, a CRD's by pruning and defaulting.

use serde_json::{Map, Value};

use super::edit::is_zero;
use super::go_fields::{self, Empty, GoField};
use super::scalar::{self, Precision};
use super::{Problem, defaults, gates};
use crate::document::Document;
use crate::schema::{Field, Object, OpenApi, Type, Version};

/// One part of the path to a field.
enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

pub(super) struct Decoder<'a> {
    version: Version,
    /// Set for cluster state, which is taken to have been accepted, perhaps by a newer cluster.
    accepted: Option<&'a Document>,
    path: Vec<Segment<'a>>,
    /// The values of a wrong type. They stay in the result as written.
    pub problems: Vec<Problem>,
    pub unknown_fields: Vec<String>,
    /// Whether a value that does not have the type in its CRD's schema is no problem.
    pub keeps_mistyped: bool,
}

impl<'a> Decoder<'a> {
    pub fn new(version: Version, accepted: Option<&'a Document>) -> Self {
        let path = Vec::with_capacity(16);
        Decoder { version, accepted, path, problems: Vec::new(), unknown_fields: Vec::new(), keeps_mistyped: false }
    }

    /// Whether the fields behind feature gates are dropped. Cluster state keeps them.
    pub fn gates_off(&self) -> bool {
        gates::are_off(self.version) && self.accepted.is_none()
    }

    /// What Go writes for an unset struct in a field of a built-in type. A CRD's type has no such thing.
    pub fn empty_field(&self, parent: &Type, name: &str) -> Option<Value> {
        let Type::Object(object) = parent else { return None };
        let is_written = |field: &GoField| field.name == name && field.empty == Empty::Written;
        let field = object.field(name)?;
        go_fields::of(object.name()?).iter().any(is_written).then(|| self.zero(&field.schema))
    }

    /// A whole object, or a value in a custom resource.
    pub fn decode(&mut self, given: &'a Value, schema: &'a Type) -> Value {
        self.custom(given, schema, None)
    }

    fn custom(&mut self, given: &'a Value, schema: &'a Type, openapi: Option<&'a OpenApi>) -> Value {
        let deeper = openapi.and_then(OpenApi::element);
        let default = deeper.and_then(|element| element.default.as_ref());
        match (schema, given) {
            (Type::Any, _) | (Type::Nullable(_), Value::Null) => given.clone(),
            (Type::Nullable(inner), _) => self.custom(given, inner, openapi),
            (Type::List(element), Value::Array(items)) => (items.iter().enumerate())
                .map(|(at, item)| {
                    self.at(Segment::Index(at), |it| it.custom(or_default(item, element, default), element, deeper))
                })
                .collect(),
            (Type::Map(element), Value::Object(members)) => (members.iter())
                .map(|(key, value)| (key, or_default(value, element, default)))
                .filter(|(_, value)| !is_pruned(value, element))
                .map(|(key, value)| (key.clone(), self.at(Segment::Key(key), |it| it.custom(value, element, deeper))))
                .collect(),
            (Type::Object(object), Value::Object(members)) => match object.name() {
                Some(name) => self.go_struct(members, object, name),
                None => self.custom_object(members, object, openapi),
            },
            // `apiVersion`, `kind` and `metadata` are decoded into Go's types, whatever the schema says of them.
            _ if self.keeps_mistyped && openapi.is_some() => {
                scalar::decode(given, schema, Precision::default()).unwrap_or_else(|| given.clone())
            }
            _ => self.scalar(given, schema, Precision::default()),
        }
    }

    fn custom_object(&mut self, members: &'a Map<String, Value>, object: &'a Object, own: Option<&OpenApi>) -> Value {
        let mut result = Map::new();
        for (key, value) in members.iter().filter(|(key, _)| object.field(key).is_none()) {
            // It is `true` or `false` here. Either keeps the key, and validation refuses it under `false`.
            if own.is_some_and(|own| own.additional_properties.is_some()) {
                result.insert(key.clone(), self.at(Segment::Key(key), |it| it.without_schema(value)));
            } else if object.preserves_unknown_fields() {
                result.insert(key.clone(), value.clone());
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
                result.insert(
                    name.clone(),
                    self.at(Segment::Key(name), |it| it.custom(value, schema, openapi.as_deref())),
                );
            }
        }
        // Go decodes null into an empty `ObjectMeta`.
        if own.is_some_and(|own| own.embedded_resource && own.property("metadata").is_none())
            && members.get("metadata").is_some_and(Value::is_null)
        {
            result.insert("metadata".to_owned(), Map::new().into());
        }
        Value::Object(result)
    }

    /// A value with no schema keeps its lists, and its maps lose every field.
    fn without_schema(&mut self, given: &'a Value) -> Value {
        match given {
            Value::Array(items) => (items.iter().enumerate())
                .map(|(at, item)| self.at(Segment::Index(at), |it| it.without_schema(item)))
                .collect(),
            Value::Object(members) => {
                members.keys().for_each(|key| self.unknown(key));
                Map::new().into()
            }
            _ => given.clone(),
        }
    }

    /// A value in a built-in type, where null stands for the type's zero.
    fn go(&mut self, given: &'a Value, schema: &'a Type, precision: Precision) -> Value {
        match (schema, given) {
            (Type::Any, _) => given.clone(),
            (_, Value::Null) => self.zero(schema),
            (Type::List(element), Value::Array(items)) => (items.iter().enumerate())
                .map(|(at, item)| self.at(Segment::Index(at), |it| it.go(item, element, precision)))
                .collect(),
            (Type::Map(element), Value::Object(members)) => (members.iter())
                .map(|(key, value)| (key.clone(), self.at(Segment::Key(key), |it| it.go(value, element, precision))))
                .collect(),
            (Type::Object(object), Value::Object(members)) => {
                self.go_struct(members, object, object.name().unwrap_or_default())
            }
            _ => self.scalar(given, schema, precision),
        }
    }

    fn go_struct(&mut self, members: &'a Map<String, Value>, object: &'a Object, name: &str) -> Value {
        let (fields, marked) = (object.fields(), go_fields::of(name));
        let mut result = Map::new();
        for (key, given) in members {
            let Some(Field { schema, .. }) = fields.iter().find(|field| field.name == *key) else {
                if self.accepted.is_some() {
                    result.insert(key.clone(), given.clone());
                }
                self.unknown(key);
                continue;
            };
            if given.is_null() {
                continue;
            }
            let go = marked.iter().find(|field| field.name == key).copied().unwrap_or_default();
            // A stored object has been through protobuf, in which an empty list is no list.
            let is_empty_list = matches!(schema, Type::List(_)) && given.as_array().is_some_and(Vec::is_empty);
            if self.accepted.is_some() && go.empty == Empty::Written && is_empty_list {
                continue;
            }
            let to_millis = matches!(schema, Type::Map(_)) && name.starts_with("core.");
            let precision = Precision { is_32_bits: !go.is_64_bits, to_millis };
            let problems = self.problems.len();
            let value = self.at(Segment::Key(key), |it| it.go(given, schema, precision));
            if !is_omitted(&value, schema, go.empty) || self.problems.len() > problems {
                result.insert(key.clone(), value);
            }
        }
        self.complete(result, object, name)
    }

    /// Adds the fields that Go writes even when they are unset, then the type's own defaults.
    fn complete(&self, mut members: Map<String, Value>, object: &Object, name: &str) -> Value {
        for go in go_fields::of(name) {
            let is_written = match go.empty {
                Empty::Written | Empty::NullIfUnset => true,
                Empty::DroppedIfZero => self.version.minor() < 34,
                Empty::Dropped | Empty::KeptIfSet => false,
            };
            if is_written
                && !members.contains_key(go.name)
                && let Some(field) = object.field(go.name)
            {
                let value = if go.empty == Empty::NullIfUnset { Value::Null } else { self.zero(&field.schema) };
                members.insert(go.name.to_owned(), value);
            }
        }
        let mut value = Value::Object(members);
        defaults::of_type(name, &mut value);
        value
    }

    fn zero(&self, schema: &Type) -> Value {
        match schema {
            Type::Bool => false.into(),
            Type::Int | Type::Double | Type::IntOrString => 0.into(),
            Type::String => "".into(),
            Type::Quantity => "0".into(),
            // A stored object has been through protobuf, which has no null.
            Type::Bytes if self.accepted.is_some() => "".into(),
            Type::Object(object) => self.complete(Map::new(), object, object.name().unwrap_or_default()),
            _ => Value::Null,
        }
    }

    fn scalar(&mut self, given: &Value, schema: &Type, precision: Precision) -> Value {
        if let Some(value) = scalar::decode(given, schema, precision) {
            return value;
        }
        let field = self.field();
        // kubectl reads a bare `y` or `n` as a boolean, which the API server would have refused here. Other YAML
        // writers leave the letter unquoted, so it can only have been meant as text.
        if let (Some(document), Type::String, Value::Bool(_)) = (self.accepted, schema, given)
            && let Some(letter @ ("y" | "Y" | "n" | "N")) = document.file.text.get(document.origin.value_range(&field))
        {
            return letter.into();
        }
        self.problems.push(Problem { field, message: scalar::mismatch(given, schema, precision) });
        given.clone()
    }

    fn unknown(&mut self, key: &'a str) {
        self.path.push(Segment::Key(key));
        self.unknown_fields.push(self.field());
        self.path.pop();
    }

    fn at(&mut self, segment: Segment<'a>, decode: impl FnOnce(&mut Self) -> Value) -> Value {
        self.path.push(segment);
        let value = decode(self);
        self.path.pop();
        value
    }

    fn field(&self) -> String {
        let spell = |(at, segment): (usize, &Segment<'_>)| match segment {
            Segment::Key(key) if at == 0 => (*key).to_owned(),
            Segment::Key(key) => format!(".{key}"),
            Segment::Index(index) => format!("[{index}]"),
        };
        self.path.iter().enumerate().map(spell).collect()
    }
}

/// A default takes the place of a null that the schema does not allow.
fn or_default<'v>(value: &'v Value, schema: &Type, default: Option<&'v Value>) -> &'v Value {
    if value.is_null() && !matches!(schema, Type::Nullable(_)) { default.unwrap_or(value) } else { value }
}

fn is_pruned(value: &Value, schema: &Type) -> bool {
    value.is_null() && !matches!(schema, Type::Nullable(_))
}

fn is_omitted(value: &Value, schema: &Type, empty: Empty) -> bool {
    match (empty, schema) {
        (Empty::Dropped, Type::Object(_) | Type::IntOrString | Type::Any) => false,
        (Empty::Dropped | Empty::DroppedIfZero, _) => is_zero(value),
        _ => false,
    }
}
