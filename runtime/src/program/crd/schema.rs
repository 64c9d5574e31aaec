//! One node of a CRD's schema, with every keyword that the API server acts on.

use std::sync::Arc;

use super::CompiledRule;
use super::pattern::Pattern;
use super::view::View;
use crate::languages::cel::bounds::Bound;
use crate::values::validation::CauseReason;
use crate::values::{Map, Value};

/// A schema. Reading bounds its depth, so a walk may recurse along it.
#[derive(Debug, Default)]
pub(crate) struct Schema<'s> {
    /// The minor version of Kubernetes that it was read for.
    pub minor: u8,
    /// Its `type`.
    pub kind: Type,
    /// As it is written, or empty.
    pub format: &'s str,
    /// The test of its format, if the API server has one.
    pub format_check: Option<fn(&str) -> bool>,
    pub is_nullable: bool,
    pub default: Option<&'s Value<'s>>,
    /// Its `enum`.
    pub allowed: &'s [Value<'s>],

    /// `minimum` and `maximum`.
    pub bounds: Vec<Bound<f64>>,
    pub multiple_of: Option<f64>,
    pub length: Size,
    pub pattern: Option<Arc<Pattern>>,

    pub items: Option<Box<Schema<'s>>>,
    pub item_count: Size,
    pub list_type: ListType,
    pub map_keys: Vec<&'s str>,

    /// Sorted by name.
    pub properties: Vec<(&'s str, Schema<'s>)>,
    /// The position in `properties` of each name.
    pub(super) positions: Option<&'s Map<'s>>,
    /// The positions of the properties that have a default.
    pub defaulted: Vec<usize>,
    pub additional: Additional<'s>,
    pub required: Vec<&'s str>,
    pub property_count: Size,
    pub preserves_unknown: bool,
    /// Whether its `x-kubernetes-map-type` is `atomic`.
    pub is_atomic: bool,
    /// `x-kubernetes-embedded-resource`.
    pub is_embedded: bool,
    /// Whether it is the root or an embedded resource, and so has `apiVersion`, `kind` and `metadata`.
    pub is_resource: bool,

    pub junctors: Option<Box<Junctors<'s>>>,
    pub rules: Vec<Rule<'s>>,
    pub view: View<'s>,

    /// Whether it or a node below it has a rule.
    pub has_rules: bool,
    /// Whether it or a node below it is a set or a map list.
    pub has_keyed_lists: bool,
    /// Whether it or a node below it is an embedded resource.
    pub has_embedded: bool,
}

/// What `type` and `x-kubernetes-int-or-string` allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Type {
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
}

impl Type {
    /// The text of `type`, which is empty for two of them.
    pub fn as_str(self) -> &'static str {
        match self {
            Type::Any | Type::IntOrString => "",
            Type::Object => "object",
            Type::Array => "array",
            Type::String => "string",
            Type::Integer => "integer",
            Type::Number => "number",
            Type::Boolean => "boolean",
        }
    }
}

/// The bounds on a number of characters, items or properties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub least: i64,
    pub most: i64,
}

impl Default for Size {
    fn default() -> Self {
        Size { least: 0, most: i64::MAX }
    }
}

/// `x-kubernetes-list-type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    Set,
    Map,
}

/// `additionalProperties`.
#[derive(Debug, Default)]
pub(crate) enum Additional<'s> {
    #[default]
    Unset,
    Allowed,
    Forbidden,
    Schema(Box<Schema<'s>>),
}

/// `allOf`, `anyOf`, `oneOf` and `not`.
#[derive(Debug)]
pub(crate) struct Junctors<'s> {
    pub all_of: Vec<Schema<'s>>,
    pub any_of: Vec<Schema<'s>>,
    pub one_of: Vec<Schema<'s>>,
    pub not: Option<Schema<'s>>,
}

/// An entry of `x-kubernetes-validations`, as it is written. A text that is not given is empty.
#[derive(Debug)]
pub(crate) struct Rule<'s> {
    pub rule: &'s str,
    pub message: &'s str,
    pub message_expression: &'s str,
    pub reason: CauseReason,
    pub field_path: &'s str,
    pub optional_old_self: bool,
    /// Whether it is a transition rule.
    pub uses_old_self: bool,
    /// Its JSON pointer in the CRD.
    pub pointer: &'s str,
    pub code: Option<&'static CompiledRule>,
}

impl<'s> Schema<'s> {
    /// Whether it has a format of numbers that the API server acts on, as it does from 1.36.
    #[inline]
    pub fn has_number_format(&self) -> bool {
        self.minor >= 36
            && matches!(
                (self.kind, self.format),
                (Type::Integer, "int32" | "int64") | (Type::Number, "float" | "double")
            )
    }

    /// The schema that `properties` has for a name.
    #[inline]
    pub fn property(&self, name: &str) -> Option<&Schema<'s>> {
        let Value::Uint(position) = *self.positions?.get_literal(name)? else { return None };
        self.properties.get(position as usize).map(|(_, schema)| schema)
    }

    /// The schema of a map's values.
    #[inline]
    pub fn values(&self) -> Option<&Schema<'s>> {
        if let Additional::Schema(schema) = &self.additional { Some(schema) } else { None }
    }

    /// The schema of the member with a name, from `properties` or else from `additionalProperties`.
    #[inline]
    pub fn member(&self, name: &str) -> Option<&Schema<'s>> {
        self.property(name).or_else(|| self.values())
    }

    /// The nodes right below it, junctors aside.
    pub fn children(&self) -> impl Iterator<Item = &Schema<'s>> {
        self.properties.iter().map(|(_, schema)| schema).chain(self.items.as_deref()).chain(self.values())
    }
}
