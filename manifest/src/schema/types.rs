//! The type tree of a kind.

use std::sync::Arc;

use serde_json::Value;

use super::table::Table;
use super::{OpenApi, Version};

/// The type of a value in an object. Cloning one is cheap.
///
/// ```
/// # use celadmit_manifest::schema::{Schemas, Type, Version};
/// # let schemas = Schemas::new(Version::default());
/// let Type::Object(secret) = &schemas.find("v1", "Secret").unwrap().schema else { panic!() };
/// assert_eq!(secret.field("data").unwrap().schema, Type::Map(Type::Bytes.into()));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// Any JSON.
    Any,
    /// `true` or `false`.
    Bool,
    /// An integer.
    Int,
    /// Any number. JSON writes a whole one as an integer.
    Double,
    /// Text.
    String,
    /// Text in base64.
    Bytes,
    /// Text in RFC 3339, to the second.
    Time,
    /// Text in RFC 3339, to the microsecond.
    MicroTime,
    /// Text such as `500m`, which a manifest may give as a number.
    Quantity,
    /// An integer or text.
    IntOrString,
    /// A list of the given type.
    List(Arc<Type>),
    /// A map from any text to the given type.
    Map(Arc<Type>),
    /// An object with named fields.
    Object(Object),
    /// The given type or null: a CRD's `nullable`.
    Nullable(Arc<Type>),
}

/// A type with named fields. Built-in ones can contain themselves, as `JSONSchemaProps` does.
///
/// Two with one [`name`](Self::name) are unequal if they differ in which fields are [always present](Field::always_present).
#[derive(Clone, Debug, PartialEq)]
pub struct Object(Definition);

#[derive(Clone, Debug, PartialEq)]
enum Definition {
    BuiltIn { name: &'static str, view: Option<&'static str>, version: Version },
    Custom { fields: Arc<[Field]>, preserves_unknown_fields: bool },
}

impl Object {
    pub(super) fn built_in(name: &'static str, version: Version) -> Self {
        Object(Definition::BuiltIn { name, view: None, version })
    }

    /// The same built-in type, in a place where the API server fills other fields of it.
    pub(super) fn in_view(&self, view: &'static str) -> Self {
        match self.0 {
            Definition::BuiltIn { name, version, .. } => {
                Object(Definition::BuiltIn { name, view: Some(view), version })
            }
            Definition::Custom { .. } => self.clone(),
        }
    }

    pub(super) fn custom(mut fields: Vec<Field>, preserves_unknown_fields: bool) -> Self {
        fields.sort_by(|left, right| left.name.cmp(&right.name));
        Object(Definition::Custom { fields: fields.into(), preserves_unknown_fields })
    }

    /// The name of a built-in type, such as `core.v1.PodSpec`. The parts of a CRD have none.
    pub fn name(&self) -> Option<&'static str> {
        match self.0 {
            Definition::BuiltIn { name, .. } => Some(name),
            Definition::Custom { .. } => None,
        }
    }

    /// Its fields, by name.
    pub fn fields(&self) -> &[Field] {
        match &self.0 {
            Definition::BuiltIn { name, view, version } => Table::of(*version).fields(name, *view),
            Definition::Custom { fields, .. } => fields,
        }
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// Whether fields besides [`fields`](Self::fields) are kept rather than pruned.
    pub fn preserves_unknown_fields(&self) -> bool {
        matches!(self.0, Definition::Custom { preserves_unknown_fields: true, .. })
    }

    /// The Kubernetes versions in which this built-in type has the field, oldest first.
    pub fn versions_with(&self, field: &str) -> Vec<Version> {
        let Some(name) = self.name() else { return Vec::new() };
        Version::all().filter(|version| Object::built_in(name, *version).field(field).is_some()).collect()
    }
}

/// One field of an [`Object`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Its key in JSON.
    pub name: String,
    /// The type of its value.
    pub schema: Type,
    /// Whether the schema lists it as required.
    pub required: bool,
    /// Whether validating admission finds it in every object that has its parent, so that reading it needs no guard: the
    /// API server requires it, fills it, or writes it even when empty. In a CRD, it is required or has a default.
    ///
    /// This follows the way by which the field was reached. A kind's `metadata.name` is always present and a template's is
    /// not; `metadata.namespace` is in namespaced kinds only.
    pub always_present: bool,
    /// A CRD's `default`. The defaults of built-in kinds are set in code, not in their schemas.
    pub default: Option<Value>,
    /// Its schema in a CRD. A built-in field has one only for its `enum`.
    pub(crate) openapi: Option<Arc<OpenApi>>,
    /// Whether it is a built-in list that Go writes as null when it is empty, as a Role's `rules`.
    #[doc(hidden)]
    pub may_be_nil: bool,
    /// What its parent is sure to have for some of its values.
    #[doc(hidden)]
    pub implies: Vec<Implication>,
}

/// A part of an object that is present whenever a field of that object has one of some values.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Implication {
    pub values: Vec<&'static str>,
    /// The keys that lead to the part, through every element of a list.
    pub path: Vec<&'static str>,
}

/// An `enum` does not count: it changes nothing in an object that is converted between two versions.
impl PartialEq for Field {
    fn eq(&self, other: &Field) -> bool {
        (&self.name, &self.schema, self.required, self.always_present)
            == (&other.name, &other.schema, other.required, other.always_present)
            && self.default == other.default
            && self.levels().skip(1).map(|it| &it.default).eq(other.levels().skip(1).map(|it| &it.default))
    }
}

impl Field {
    /// Its `enum`, or that of its elements. Empty if it has none.
    #[doc(hidden)]
    pub fn values(&self) -> &[Value] {
        self.levels().last().and_then(|innermost| innermost.values.as_deref()).unwrap_or_default()
    }

    /// Its schema, then that of the elements for each level of lists and maps in its value.
    fn levels(&self) -> impl Iterator<Item = &OpenApi> {
        std::iter::successors(self.openapi.as_deref(), |outer| outer.element())
    }

    pub(super) fn new(name: &str, schema: Type, required: bool) -> Self {
        Field {
            name: name.to_owned(),
            schema,
            required,
            always_present: required,
            default: None,
            openapi: None,
            may_be_nil: false,
            implies: Vec::new(),
        }
    }
}
