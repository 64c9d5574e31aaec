//! What the `check` stage hands on: syntax trees with every name and overload resolved.

use std::collections::HashMap;

use crate::functions::{Overload, Type};
use crate::load::{Policy, Source};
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
    /// Why Gatekeeper cannot compile this expression of a template. That error is then its value, and `expr` is blank.
    pub compile_error: Option<String>,
}

/// The expressions of one policy, in the order and shape of its `spec`.
#[derive(Clone, Debug)]
pub(crate) struct Expressions<T> {
    pub match_conditions: Vec<T>,
    /// The conditions of all Kyverno's exceptions to it.
    pub exceptions: Vec<T>,
    pub variables: Vec<T>,
    pub validations: Vec<T>,
    /// One for each validation.
    pub messages: Vec<Option<T>>,
    pub audit_annotations: Vec<T>,
    pub mutations: Vec<T>,
}

impl<'a> Expressions<&'a Source> {
    /// The text and site of each expression.
    pub(crate) fn sources(policy: &'a Policy) -> Self {
        Expressions {
            match_conditions: policy.match_conditions.iter().collect(),
            exceptions: policy.exception_conditions().collect(),
            variables: policy.variables.iter().map(|it| &it.expression).collect(),
            validations: policy.validations.iter().map(|it| &it.expression).collect(),
            messages: policy.validations.iter().map(|it| it.message_expression.as_ref()).collect(),
            audit_annotations: policy.audit_annotations.iter().map(|it| &it.value_expression).collect(),
            mutations: policy.mutations().iter().map(|it| &it.expression).collect(),
        }
    }
}

impl<T> Expressions<T> {
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        (self.match_conditions.iter_mut().chain(&mut self.variables).chain(&mut self.validations))
            .chain(self.messages.iter_mut().flatten())
            .chain(&mut self.audit_annotations)
            .chain(&mut self.mutations)
            .chain(&mut self.exceptions)
    }

    pub(crate) fn as_ref(&self) -> Expressions<&T> {
        Expressions {
            match_conditions: self.match_conditions.iter().collect(),
            exceptions: self.exceptions.iter().collect(),
            variables: self.variables.iter().collect(),
            validations: self.validations.iter().collect(),
            messages: self.messages.iter().map(Option::as_ref).collect(),
            audit_annotations: self.audit_annotations.iter().collect(),
            mutations: self.mutations.iter().collect(),
        }
    }

    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Expressions<U> {
        Expressions {
            match_conditions: self.match_conditions.into_iter().map(&mut convert).collect(),
            exceptions: self.exceptions.into_iter().map(&mut convert).collect(),
            variables: self.variables.into_iter().map(&mut convert).collect(),
            validations: self.validations.into_iter().map(&mut convert).collect(),
            messages: self.messages.into_iter().map(|message| message.map(&mut convert)).collect(),
            audit_annotations: self.audit_annotations.into_iter().map(&mut convert).collect(),
            mutations: self.mutations.into_iter().map(&mut convert).collect(),
        }
    }
}

impl Checked {
    /// The static type of a node of this expression.
    pub(crate) fn type_of(&self, node: &Expr) -> &Type {
        self.types.get(&node.id).unwrap_or(&Type::Dyn)
    }
}
