//! Reads bindings and `matchConstraints`, refusing what the API server refuses under strict field validation. The
//! compiler and the run-time cluster state both come through here.

mod binding;
#[cfg(feature = "kyverno")]
pub(super) mod kyverno;
mod labels;
mod rules;

use std::fmt::Display;

use bumpalo::Bump;

use super::{Binding, MatchResources, Selector};
use crate::values::{Value, is_dns_subdomain};

const NO_PATH_SEGMENT: &str = "cannot be '.' or '..', or hold '/' or '%'";

/// What is wrong with one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Such as `spec.validationActions[0]`.
    pub field: String,
    /// What is wrong, and what is allowed.
    pub message: String,
}

impl Problem {
    /// The sentence that refuses an object.
    pub(crate) fn listed(what: &str, name: &str, problems: &[Problem]) -> String {
        let each: Vec<_> = problems.iter().map(|problem| format!("{} {}", problem.field, problem.message)).collect();
        format!("the {what} {name:?} is invalid: {}", each.join("; "))
    }
}

/// Reads a ValidatingAdmissionPolicyBinding, or a MutatingAdmissionPolicyBinding if that is its `kind`.
pub fn read_binding<'a>(object: &'a Value<'a>, arena: &'a Bump) -> Result<Binding<'a>, Vec<Problem>> {
    Reader::run(object, "", arena, Reader::binding)
}

/// Checks the `metadata` of a policy.
pub fn check_metadata<'a>(value: &'a Value<'a>, arena: &'a Bump) -> Result<&'a str, Vec<Problem>> {
    Reader::run(value, "metadata", arena, Reader::metadata)
}

/// Reads the `matchConstraints` of a policy.
pub fn read_constraints<'a>(value: &'a Value<'a>, arena: &'a Bump) -> Result<MatchResources<'a>, Vec<Problem>> {
    Reader::run(value, "spec.matchConstraints", arena, Reader::constraints)
}

/// Reads the `matchConstraints` of a mutating policy.
pub fn read_mutating_constraints<'a>(
    value: &'a Value<'a>,
    arena: &'a Bump,
) -> Result<MatchResources<'a>, Vec<Problem>> {
    Reader::run(value, "spec.matchConstraints", arena, |reader, node| {
        let resources = reader.constraints(node);
        reader.for_mutation(node, resources)
    })
}

pub(crate) fn read_selector<'a>(value: &'a Value<'a>, arena: &'a Bump) -> Result<Selector<'a>, Vec<Problem>> {
    Reader::run(value, "", arena, Reader::selector)
}

#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub(crate) value: &'a Value<'a>,
    pub(crate) path: String,
}

impl<'a> Node<'a> {
    pub fn at(&self, key: &str) -> Node<'a> {
        let path = if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) };
        Node { value: self.value.at(key), path }
    }

    pub fn item(&self, position: usize) -> Node<'a> {
        Node {
            value: self.value.items().get(position).unwrap_or(&Value::Null),
            path: format!("{}[{position}]", self.path),
        }
    }
}

pub(crate) struct Reader<'a> {
    pub(crate) arena: &'a Bump,
    pub(crate) problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    fn run<T>(
        value: &'a Value<'a>,
        path: &str,
        arena: &'a Bump,
        read: impl FnOnce(&mut Self, &Node<'a>) -> T,
    ) -> Result<T, Vec<Problem>> {
        let mut reader = Reader { arena, problems: Vec::new() };
        let result = read(&mut reader, &Node { value, path: path.into() });
        if reader.problems.is_empty() { Ok(result) } else { Err(reader.problems) }
    }

    /// Reports a field once, for its first fault.
    pub fn refuse(&mut self, node: &Node<'a>, message: impl Display) {
        if self.problems.last().is_none_or(|last| last.field != node.path) {
            self.problems.push(Problem { field: node.path.clone(), message: message.to_string() });
        }
    }

    pub fn object(&mut self, node: &Node<'a>, known: &[&str]) {
        if !matches!(node.value, Value::Null | Value::Map(_)) {
            self.refuse(node, "must be an object");
        }
        for key in node.value.entries().iter().filter_map(|entry| entry.0.as_str()) {
            if !known.is_empty() && !known.contains(&key) {
                self.refuse(
                    &node.at(key),
                    format_args!("is an unknown field; the fields here are {}", known.join(", ")),
                );
            }
        }
    }

    pub fn text(&mut self, node: &Node<'a>) -> &'a str {
        if !matches!(node.value, Value::Null | Value::Str(..)) {
            self.refuse(node, "must be a string; put it in quotes");
        }
        node.value.as_str().unwrap_or_default()
    }

    pub fn choice<T: Copy>(&mut self, node: &Node<'a>, choices: &[(&str, T)], default: T) -> T {
        let text = self.text(node);
        let chosen = choices.iter().find(|choice| choice.0 == text);
        if chosen.is_none() {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            let fault = if node.value.is_null() { "is required".into() } else { format!("cannot be {text:?}") };
            self.refuse(node, format_args!("{fault}; it must be one of {}", names.join(", ")));
        }
        chosen.map_or(default, |choice| choice.1)
    }

    pub fn list<T: Copy>(&mut self, node: &Node<'a>, mut read: impl FnMut(&mut Self, &Node<'a>) -> T) -> &'a [T] {
        if !matches!(node.value, Value::Null | Value::List(_)) {
            self.refuse(node, "must be a list");
        }
        self.arena.alloc_slice_fill_with(node.value.items().len(), |at| read(self, &node.item(at)))
    }

    fn distinct(&mut self, node: &Node<'a>) {
        let mut seen = std::collections::BTreeSet::new();
        for (position, item) in node.value.items().iter().enumerate() {
            if !seen.insert(item.as_str()) {
                self.refuse(&node.item(position), "is listed twice");
            }
        }
    }

    fn name(&mut self, node: &Node<'a>) -> &'a str {
        let name = self.text(node);
        if name.is_empty() {
            self.refuse(node, "is required");
        } else if !is_dns_subdomain(name) {
            self.refuse(
                node,
                "must be at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end",
            );
        }
        name
    }
}
