//! What the `check` stage hands on: syntax trees with every name and overload resolved.

use std::collections::HashMap;

use crate::functions::{Overload, Type};
use crate::parse::ast::{Expr, NodeId};

/// An expression that the API server's checker accepts.
///
/// Qualified names are resolved in the tree: `sets.contains(a, b)` is a call of `sets.contains` with no target,
/// `authorizer.requestResource` and `google.protobuf.Duration` are one `Ident` each, and no name has a leading dot.
#[derive(Clone, Debug)]
pub(crate) struct Checked {
    pub expr: Expr,
    /// The static type of each node.
    pub types: HashMap<NodeId, Type>,
    /// For each `Call`, the overloads that fit its static types, in the table's order. Never empty.
    pub overloads: HashMap<NodeId, Vec<&'static Overload>>,
}

/// The expressions of one policy, in the order and shape of its `spec`.
#[derive(Clone, Debug)]
pub(crate) struct Expressions<T> {
    pub match_conditions: Vec<T>,
    pub variables: Vec<T>,
    pub validations: Vec<T>,
    /// One for each validation.
    pub messages: Vec<Option<T>>,
    pub audit_annotations: Vec<T>,
}
