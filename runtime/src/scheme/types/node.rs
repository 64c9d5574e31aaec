//! A place in a schema, as server-side apply sees it.

use std::fmt;

use super::GoType;
#[cfg(feature = "crd")]
use super::custom::Custom;
use super::table::Kind;
use crate::values::Value;

/// A place in the schema of a built-in kind, or of one version of a CRD.
#[derive(Clone, Copy)]
pub struct Node<'s>(pub(in crate::scheme) Place<'s>);

#[derive(Clone, Copy)]
pub(in crate::scheme) enum Place<'s> {
    /// The root of a built-in kind.
    Kind(&'s Kind),
    Go(&'s GoType),
    #[cfg(feature = "crd")]
    Custom(Custom<'s>),
}

/// What a value must be, and how two are merged.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'s> {
    /// It is replaced.
    Scalar(Scalar),
    /// A struct or a map. [`Node::member`] leads on.
    Map {
        /// Whether it is replaced as a whole.
        is_atomic: bool,
    },
    /// A list.
    List {
        /// Its items.
        element: Node<'s>,
        /// How they are merged.
        kind: ListKind<'s>,
    },
    /// Any scalar, an atomic list of anything, or a map. [`Node::member`] leads on.
    Untyped {
        /// Whether a map is replaced as a whole.
        is_atomic: bool,
    },
}

/// The types of scalar that server-side apply tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `true` or `false`.
    Boolean,
    /// An integer or a double.
    Numeric,
    /// Text with no format, or base64.
    String,
    /// Any of those: a quantity, an `IntOrString`, or text with a format.
    Untyped,
}

/// `x-kubernetes-list-type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind<'s> {
    /// It is replaced as a whole.
    Atomic,
    /// Equal items are one.
    Set,
    /// Items with equal values in these fields are one.
    Keyed(&'s [&'s str]),
}

/// A value with no schema, whose maps are merged key by key.
pub(super) static DEDUCED: GoType = GoType::Any { is_atomic: false, is_object: false };

impl Node<'static> {
    /// A built-in kind of Kubernetes 1.`minor`. That includes the kinds of subresources, such as `Scale`.
    pub fn of_kind(minor: u8, group: &str, version: &str, kind: &str) -> Option<Self> {
        Kind::find(minor, group, version, kind).map(|kind| Node(Place::Kind(kind)))
    }
}

impl<'s> Node<'s> {
    /// Whether it is part of a CRD's schema. A custom resource's `metadata` is not.
    pub fn is_custom(self) -> bool {
        !matches!(self.0, Place::Kind(_) | Place::Go(_))
    }

    /// Whether the API server finds a schema to apply a configuration to this kind. It looks in the OpenAPI document of the
    /// kind's own group, which lacks the kinds that only a subresource takes.
    pub fn has_openapi(self) -> bool {
        !matches!(self.0, Place::Kind(Kind { is_resource: false, .. }))
    }

    /// Its type in Go, if it is built in.
    #[inline]
    pub fn go_type(self) -> Option<&'s GoType> {
        match self.0 {
            Place::Kind(Kind { go_type, .. }) | Place::Go(go_type) => Some(go_type),
            #[cfg(feature = "crd")]
            Place::Custom(_) => None,
        }
    }

    /// What a value here must be.
    #[inline]
    pub fn shape(self) -> Shape<'s> {
        match self.0 {
            Place::Kind(Kind { go_type, .. }) | Place::Go(go_type) => shape_of(go_type),
            #[cfg(feature = "crd")]
            Place::Custom(custom) => custom.shape(),
        }
    }

    /// A field that the schema names.
    #[inline]
    pub fn field(self, name: &str) -> Option<Node<'s>> {
        match self.0 {
            Place::Kind(Kind { go_type, .. }) | Place::Go(go_type) => {
                Some(Node(Place::Go(&go_type.as_struct()?.field(name)?.go_type)))
            }
            #[cfg(feature = "crd")]
            Place::Custom(custom) => custom.field(name),
        }
    }

    /// What stands under a key: a field, or else the type of all other keys. There is none for an undeclared field.
    #[inline]
    pub fn member(self, name: &str) -> Option<Node<'s>> {
        self.field(name).or_else(|| self.other_members())
    }

    /// The type of the keys that are no fields, if it takes any.
    #[inline]
    pub fn other_members(self) -> Option<Node<'s>> {
        match self.0 {
            Place::Go(GoType::Map { element, .. }) => Some(Node(Place::Go(element))),
            Place::Go(GoType::Any { is_object: true, .. }) => Some(Node(Place::Go(&DEDUCED))),
            Place::Go(GoType::Any { .. }) => Some(self),
            Place::Kind(_) | Place::Go(_) => None,
            #[cfg(feature = "crd")]
            Place::Custom(custom) => custom.other_members(),
        }
    }

    /// For the item of a keyed list: what stands for a key that it does not give.
    pub fn key_default(self, key: &str) -> Option<Value<'s>> {
        match self.0 {
            Place::Kind(Kind { go_type, .. }) | Place::Go(go_type) => go_type.as_struct()?.field(key)?.key_default,
            #[cfg(feature = "crd")]
            Place::Custom(custom) => custom.schema.property(key)?.default.copied(),
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Node").field(&self.shape()).finish()
    }
}

#[inline]
fn shape_of(go_type: &GoType) -> Shape<'_> {
    match go_type {
        GoType::Bool => Shape::Scalar(Scalar::Boolean),
        GoType::Int32 | GoType::Int64 | GoType::Double => Shape::Scalar(Scalar::Numeric),
        GoType::String | GoType::Bytes => Shape::Scalar(Scalar::String),
        GoType::Time | GoType::MicroTime | GoType::Quantity { .. } | GoType::IntOrString => {
            Shape::Scalar(Scalar::Untyped)
        }
        GoType::Any { is_atomic, is_object: false } => Shape::Untyped { is_atomic: *is_atomic },
        GoType::Any { is_atomic, .. } | GoType::Map { is_atomic, .. } => Shape::Map { is_atomic: *is_atomic },
        GoType::Struct { definition, minor, is_atomic } => {
            Shape::Map { is_atomic: is_atomic.unwrap_or_else(|| definition.in_version(*minor).is_atomic) }
        }
        GoType::List { element, keys } => {
            let kind = match keys.as_deref() {
                None => ListKind::Atomic,
                Some([]) => ListKind::Set,
                Some(keys) => ListKind::Keyed(keys),
            };
            Shape::List { element: Node(Place::Go(element)), kind }
        }
    }
}
