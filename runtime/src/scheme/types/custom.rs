//! A CRD's schema as server-side apply sees it, which is through the OpenAPI document that the API server publishes for it.

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};

use super::node::{DEDUCED, Place};
use super::{GoType, ListKind, Node, Scalar, Shape};
use crate::decoding::decode_json;
use crate::program::crd::{Additional, Crd, ListType, Schema, Type};

static STRING: GoType = GoType::String;

/// A node of a CRD's schema.
#[derive(Clone, Copy)]
pub(in crate::scheme) struct Custom<'s> {
    pub schema: &'s Schema<'s>,
    /// Unlike pruning, merging takes `x-kubernetes-preserve-unknown-fields` to hold for all that is below it.
    preserves_unknown: bool,
}

impl<'s> Node<'s> {
    /// The root of one version of a CRD.
    pub(crate) fn of_custom(schema: &'s Schema<'s>) -> Self {
        Node(Place::Custom(Custom { schema, preserves_unknown: schema.preserves_unknown }))
    }
}

impl<'s> Custom<'s> {
    pub fn shape(self) -> Shape<'s> {
        let Custom { schema, .. } = self;
        match schema.kind {
            Type::Any | Type::IntOrString => Shape::Untyped { is_atomic: schema.is_atomic },
            Type::Object => Shape::Map { is_atomic: schema.is_atomic },
            Type::Boolean => Shape::Scalar(Scalar::Boolean),
            Type::Integer | Type::Number => Shape::Scalar(Scalar::Numeric),
            Type::String if matches!(schema.format, "" | "byte") => Shape::Scalar(Scalar::String),
            Type::String => Shape::Scalar(Scalar::Untyped),
            Type::Array => Shape::List {
                element: schema.items.as_deref().map_or(Node(Place::Go(&DEDUCED)), |items| self.child(items)),
                kind: match schema.list_type {
                    ListType::Atomic => ListKind::Atomic,
                    ListType::Set => ListKind::Set,
                    ListType::Map => ListKind::Keyed(&schema.map_keys),
                },
            },
        }
    }

    pub fn field(self, name: &str) -> Option<Node<'s>> {
        match name {
            "apiVersion" | "kind" if self.schema.is_resource => Some(Node(Place::Go(&STRING))),
            "metadata" if self.schema.is_resource => {
                Node::of_kind(self.schema.minor, "", "v1", "ConfigMap")?.field("metadata")
            }
            _ => self.schema.property(name).map(|property| self.child(property)),
        }
    }

    pub fn other_members(self) -> Option<Node<'s>> {
        let Custom { schema, preserves_unknown } = self;
        let has_fields = schema.is_resource || !schema.properties.is_empty();
        match &schema.additional {
            _ if !matches!(schema.kind, Type::Object | Type::Any | Type::IntOrString) => None,
            Additional::Schema(values) => Some(self.child(values)),
            Additional::Forbidden => None,
            Additional::Unset if has_fields && !preserves_unknown => None,
            Additional::Unset | Additional::Allowed => Some(Node(Place::Go(&DEDUCED))),
        }
    }

    fn child(self, schema: &'s Schema<'s>) -> Node<'s> {
        Node(Place::Custom(Custom { schema, preserves_unknown: self.preserves_unknown || schema.preserves_unknown }))
    }
}

self_cell!(
    struct Cell {
        owner: MutBorrow<Bump>,
        #[covariant]
        dependent: Crd,
    }
);

/// The schemas of one CRD, for the compiler.
pub struct CustomSchemas(Cell);

impl std::fmt::Debug for CustomSchemas {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("CustomSchemas").field(&self.crd().kind).finish()
    }
}

impl CustomSchemas {
    pub(crate) fn crd(&self) -> &Crd<'_> {
        self.0.borrow_dependent()
    }

    /// Reads a CRD's JSON as Kubernetes 1.`minor` does, unless it is malformed.
    pub fn read(json: &str, minor: u8) -> Option<Self> {
        let cell = Cell::try_new(MutBorrow::new(Bump::new()), |arena| {
            let arena: &Bump = arena.borrow_mut();
            Crd::read(arena, &decode_json(arena.alloc_str(json).as_bytes(), arena)?, &[], minor)
        });
        cell.ok().map(CustomSchemas)
    }

    /// The root of a version's schema.
    pub fn node(&self, version: &str) -> Option<Node<'_>> {
        let versions = &self.0.borrow_dependent().versions;
        versions.iter().find(|known| known.name == version).map(|known| Node::of_custom(&known.schema))
    }
}
