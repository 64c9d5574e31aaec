//! A set of an object's fields, such as those that a field manager owns.

use std::collections::HashMap;

use bumpalo::Bump;

use super::Keys;
use crate::decoding::decode_json;
use crate::scheme::{Node, Shape};
use crate::values::Value;

/// The deepest JSON that is read from a string of the object. Every walk here recurses.
const MAX_DEPTH: usize = 128;

/// A tree that follows the object.
#[derive(Default)]
pub(super) struct FieldSet {
    /// Whether this field is in the set itself, and does not only lead to some that are.
    pub is_member: bool,
    /// By a map's key, or by the [step](Keys::step) of a list's item.
    pub children: HashMap<String, FieldSet>,
}

/// How a value is taken apart into fields that have their own owners.
pub(super) enum Parts<'s> {
    Members,
    Items(Node<'s>, Keys<'s>),
    Whole,
}

impl<'s> Parts<'s> {
    pub fn of(node: Node<'s>) -> Self {
        match node.shape() {
            Shape::Map { is_atomic: false } | Shape::Untyped { is_atomic: false } => Parts::Members,
            Shape::List { element, kind } if let Some(keys) = Keys::of(element, kind) => Parts::Items(element, keys),
            _ => Parts::Whole,
        }
    }
}

impl FieldSet {
    pub fn child(&mut self, step: &str) -> &mut FieldSet {
        self.children.entry(step.to_owned()).or_default()
    }

    /// Adds the fields that a manifest gives.
    pub fn add_object(&mut self, node: Node<'_>, value: &Value<'_>) {
        self.is_member = true;
        match Parts::of(node) {
            Parts::Members => {
                for (key, item) in value.entries() {
                    let name = key.as_str().unwrap_or_default();
                    if let Some(member) = node.member(name).filter(|_| is_ownable(node, name, item)) {
                        self.child(name).add_object(member, item);
                    }
                }
            }
            Parts::Items(element, keys) => {
                value.items().iter().for_each(|item| self.child(&keys.step(item)).add_object(element, item));
            }
            Parts::Whole => {}
        }
    }

    /// Adds the `fieldsV1` of an entry in `managedFields`.
    pub fn add_managed(&mut self, arena: &Bump, node: Node<'_>, fields: &Value<'_>) {
        let parts = Parts::of(node);
        // A schema can have become atomic since the entry was written.
        self.is_member |= fields.entries().is_empty() || matches!(parts, Parts::Whole);
        for (key, below) in fields.entries() {
            match (key.as_str().unwrap_or_default().split_once(':'), &parts) {
                (None, _) => self.is_member = true,
                (Some(("f", name)), Parts::Members) if let Some(member) = node.member(name) => {
                    let child = self.child(name);
                    // Who owns something in a struct's field owns that field, though the entry does not say so.
                    child.is_member |= node.field(name).is_some();
                    child.add_managed(arena, member, below);
                }
                (Some(("k" | "v", json)), Parts::Items(element, keys))
                    if let Some(item) = shallow_json(arena, json) =>
                {
                    self.child(&keys.step(&item)).add_managed(arena, *element, below);
                }
                _ => {}
            }
        }
    }
}

/// An empty set or keyed list in a struct's field is nobody's.
pub(super) fn is_ownable(parent: Node<'_>, name: &str, value: &Value<'_>) -> bool {
    !(matches!(value, Value::List([]))
        && parent.field(name).is_some_and(|list| matches!(Parts::of(list), Parts::Items(..))))
}

pub(super) fn shallow_json<'a>(arena: &'a Bump, text: &'a str) -> Option<Value<'a>> {
    decode_json(text.as_bytes(), arena).ok().filter(|value| fits(value, MAX_DEPTH))
}

fn fits(value: &Value<'_>, depth: usize) -> bool {
    let mut inner = value.items().iter().chain(value.entries().iter().map(|(_, item)| item));
    inner.all(|item| depth > 0 && fits(item, depth - 1))
}
