//! A place in an object: its type as the schema check knows it, and how the runtime merges and decodes it.

use std::fmt;

use celadmit::__private::scheme::{self, CustomSchemas, GoType, ListKind, Node, Patched, after_mutation};
use celadmit::__private::{Bump, Json, decode_struct};
use celadmit_manifest::schema::{Field, Type as Schema};
use serde_json::Value;

use super::built::{Built, Form};
use super::findings::Fault;
use crate::check::schema::Target;
use crate::load::Loaded;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// A field, or the key of a map.
    Field(String),
    /// The item that has these keys.
    Keyed(String),
    Index(i64),
    /// The `-` of a JSONPatch.
    End,
    /// Any of the items that the object has.
    Each,
    /// An item or key that is computed.
    Unknown,
}

#[derive(Clone)]
pub(super) struct Place<'p> {
    /// Never `Nullable`.
    pub schema: Schema,
    /// `None` where there is no schema.
    node: Option<Node<'p>>,
    pub path: Vec<Step>,
    /// Its `enum`, or that of its elements.
    pub values: Vec<Value>,
    pub is_always_present: bool,
    pub is_item: bool,
    /// Whether it is under a key of a map.
    pub is_in_map: bool,
}

/// How the items of a list are told apart.
pub(super) enum Merging {
    /// They are not, or it is not known.
    Whole,
    Set,
    Keyed(Vec<ListKey>),
}

pub(super) struct ListKey {
    pub name: String,
    /// Go's zero value, which stands for a missing key in a built-in kind, does not count.
    pub default: Option<Value>,
    pub is_required: bool,
}

/// Finds the place of a whole object.
pub(super) struct Roots<'l> {
    pub minor: u8,
    /// Each CRD's `spec`, and its schemas.
    custom: Vec<(&'l Value, CustomSchemas)>,
}

impl<'l> Roots<'l> {
    pub(super) fn new(loaded: &'l Loaded) -> Self {
        let minor = loaded.schemas.version().minor();
        let read = |crd: &'l Value| Some((&crd["spec"], CustomSchemas::read(&crd.to_string(), minor)?));
        Roots { minor, custom: loaded.definitions.iter().filter_map(|crd| read(&crd.value)).collect() }
    }

    pub(super) fn of(&self, target: &Target<'_>) -> Place<'_> {
        let node = target.names().and_then(|[group, version, kind]| {
            match self.custom.iter().rfind(|(spec, _)| spec["group"] == group && spec["names"]["kind"] == kind) {
                Some((_, schemas)) => schemas.node(version),
                None => Node::of_kind(self.minor, group, version, kind),
            }
        });
        Place { schema: target.schema.clone(), node, is_always_present: true, ..Place::unknown() }
    }
}

impl<'p> Place<'p> {
    /// A place of which nothing is known.
    pub(super) fn unknown() -> Self {
        let (path, values) = (Vec::new(), Vec::new());
        Place {
            schema: Schema::Any,
            node: None,
            path,
            values,
            is_always_present: false,
            is_item: false,
            is_in_map: false,
        }
    }

    /// A field, or the value of a key.
    pub(super) fn field(&self, name: &str) -> Result<Place<'p>, Fault> {
        let (step, node) = (Step::Field(name.to_owned()), self.node.and_then(|node| node.member(name)));
        let Schema::Object(object) = &self.schema else { return Ok(Place { node, ..self.item(step) }) };
        match object.field(name) {
            Some(field @ Field { schema, always_present, .. }) => Ok(Place {
                values: field.values().to_vec(),
                is_always_present: *always_present,
                ..self.below(step, schema, node)
            }),
            None if object.preserves_unknown_fields() => Ok(self.below(step, &Schema::Any, node)),
            None => Err(Fault::UnknownField { field: name.to_owned(), objects: vec![object.clone()], hint: None }),
        }
    }

    /// An item of a list, or the value of a map.
    pub(super) fn item(&self, step: Step) -> Place<'p> {
        let node = self.node.and_then(|node| match node.shape() {
            scheme::Shape::List { element, .. } => Some(element),
            _ => node.other_members(),
        });
        let (is_in_map, is_list) = (matches!(self.schema, Schema::Map(_)), matches!(self.schema, Schema::List(_)));
        let schema =
            if let Schema::List(element) | Schema::Map(element) = &self.schema { element } else { &Schema::Any };
        let is_item = is_list || step == Step::End;
        Place { values: self.values.clone(), is_item, is_in_map, ..self.below(step, schema, node) }
    }

    pub(super) fn element(&self) -> Place<'p> {
        self.item(if matches!(self.schema, Schema::List(_)) { Step::Each } else { Step::Unknown })
    }

    fn below(&self, step: Step, schema: &Schema, node: Option<Node<'p>>) -> Place<'p> {
        let path = self.path.iter().cloned().chain([step]).collect();
        Place { schema: non_null(schema).clone(), node, path, ..Place::unknown() }
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.node.is_some_and(|node| node.field(name).is_some())
    }

    pub(super) fn is_scalar(&self) -> bool {
        !matches!(self.schema, Schema::Any | Schema::List(_) | Schema::Map(_) | Schema::Object(_))
    }

    /// Whether the schema has it be a list or map that is replaced as a whole.
    pub(super) fn is_atomic(&self) -> bool {
        use scheme::Shape::{List, Map};
        matches!(self.node.map(Node::shape), Some(Map { is_atomic: true } | List { kind: ListKind::Atomic, .. }))
    }

    /// Whether this value is atomic here. Where any JSON may stand, that depends on the value.
    pub(super) fn is_atomic_for(&self, value: &Built<'_>) -> bool {
        match (self.node.map(Node::shape), &value.form) {
            (_, Form::Null) => false,
            (Some(scheme::Shape::Untyped { .. }), Form::List(_)) => true,
            (Some(scheme::Shape::Untyped { is_atomic }), Form::Map(_) | Form::Object(..)) => is_atomic,
            _ => self.is_atomic(),
        }
    }

    pub(super) fn merging(&self) -> Merging {
        let Some(scheme::Shape::List { element, kind }) = self.node.map(Node::shape) else { return Merging::Whole };
        let item = self.element().schema;
        let key = |name: &&str| {
            let default =
                element.key_default(name).and_then(|value| serde_json::from_str(&Json(&value).to_string()).ok());
            let default = default.filter(|value: &Value| element.is_custom() || (*value != "" && *value != 0));
            let is_required =
                matches!(&item, Schema::Object(item) if item.field(name).is_some_and(|field| field.required));
            ListKey { name: (*name).to_owned(), default, is_required }
        };
        match kind {
            ListKind::Atomic => Merging::Whole,
            ListKind::Set => Merging::Set,
            ListKind::Keyed(names) => Merging::Keyed(names.iter().map(key).collect()),
        }
    }

    /// Why Go cannot decode a constant of the right type here, if it cannot. A merge wraps an integer that is too large.
    pub(super) fn refusal(&self, constant: &Value, is_merged: bool) -> Option<String> {
        let node = self.node?;
        match node.go_type()? {
            GoType::Int32 | GoType::IntOrString if !is_merged => constant
                .as_i64()
                .filter(|number| i32::try_from(*number).is_err())
                .map(|_| "it has only 32 bits".to_owned()),
            GoType::Bytes | GoType::Time | GoType::MicroTime | GoType::Quantity { .. } if constant.is_string() => {
                let arena = Bump::new();
                let value = decode_struct(constant, &arena).ok()?;
                after_mutation(&arena, node, &celadmit::__private::Value::Null, &value, Patched::Apply).err()
            }
            _ => None,
        }
    }

    /// The name of an initializer for it in an ApplyConfiguration.
    pub(super) fn type_name(&self) -> String {
        let field = |step: &Step| if let Step::Field(name) = step { Some(format!(".{name}")) } else { None };
        format!("Object{}", String::from_iter(self.path.iter().filter_map(field)))
    }

    /// Its JSON pointer, with `N` for each index.
    pub(super) fn pointer(&self) -> String {
        pointer(&self.path)
    }

    /// The pointer of the first list that it lies in.
    pub(super) fn outermost_list(&self) -> Option<String> {
        self.path.get(..self.path.iter().position(|step| !matches!(step, Step::Field(_)))?).map(pointer)
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&dotted(&self.path))
    }
}

/// A path as an expression would read it, such as `spec.containers[*].image`.
pub(super) fn dotted(path: &[Step]) -> String {
    let part = |step: &Step| match step {
        Step::Field(name) if name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') => format!(".{name}"),
        Step::Field(name) => format!("['{name}']"),
        Step::Index(index) => format!("[{index}]"),
        _ => "[*]".to_owned(),
    };
    let whole = String::from_iter(path.iter().map(part));
    whole.strip_prefix('.').map_or_else(|| format!("object{whole}"), str::to_owned)
}

fn pointer(path: &[Step]) -> String {
    let part = |step: &Step| if let Step::Field(name) = step { format!("/{}", escape_key(name)) } else { "/N".into() };
    path.iter().map(part).collect()
}

/// A key as a segment of a JSON pointer.
pub(super) fn escape_key(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

pub(super) fn non_null(schema: &Schema) -> &Schema {
    if let Schema::Nullable(inner) = schema { inner } else { schema }
}
