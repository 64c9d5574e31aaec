//! Removes the fields that a manager applied before, that it now leaves out, and that no other manager owns.

use bumpalo::Bump;

use super::Schema;
use super::field_set::{FieldSet, Parts, is_ownable};
use crate::scheme::Node;
use crate::values::{Map, Value};

pub(super) fn prune<'a>(
    arena: &'a Bump,
    schema: Schema<'_>,
    merged: &Value<'a>,
    previous: &FieldSet,
    retained: &FieldSet,
) -> Value<'a> {
    let root = Claims { previous, retained: Some(retained), is_within_previous: false, is_held: true };
    Pruner { arena, all_are_fields: schema.is_unknown }.value(schema.root, merged, root)
}

/// Who claims one place of the object.
#[derive(Clone, Copy)]
struct Claims<'f> {
    previous: &'f FieldSet,
    retained: Option<&'f FieldSet>,
    /// Whether the manager owned this place, or one above it.
    is_within_previous: bool,
    /// Whether it would stay if all that the manager owned went, but for what is still owned.
    is_held: bool,
}

struct Pruner<'a> {
    arena: &'a Bump,
    /// With no schema a struct looks like a map. Taking it for one would keep a list that the manager has dropped.
    all_are_fields: bool,
}

impl<'a> Pruner<'a> {
    fn value(&self, node: Node<'_>, value: &Value<'a>, claims: Claims<'_>) -> Value<'a> {
        // The API server leaves a null where it has removed all that a map or a list held.
        match (Parts::of(node), *value) {
            _ if claims.previous.children.is_empty() => *value,
            (Parts::Members, Value::Map(map)) if !map.is_empty() => {
                let left = Vec::from_iter(map.entries().iter().filter_map(|(key, item)| {
                    let name = key.as_str().unwrap_or_default();
                    match node.member(name).filter(|_| is_ownable(node, name, item)) {
                        Some(member) => Some((*key, self.child(member, name, item, claims)?)),
                        None => Some((*key, *item)),
                    }
                }));
                if left.is_empty() { Value::Null } else { Value::Map(Map::build(self.arena, &left)) }
            }
            (Parts::Items(element, keys), Value::List(items @ [_, ..])) => {
                let left =
                    Vec::from_iter(items.iter().filter_map(|item| self.child(element, &keys.step(item), item, claims)));
                if left.is_empty() { Value::Null } else { Value::List(self.arena.alloc_slice_copy(&left)) }
            }
            _ => *value,
        }
    }

    /// `None` if it is removed.
    fn child(&self, node: Node<'_>, step: &str, value: &Value<'a>, parent: Claims<'_>) -> Option<Value<'a>> {
        let Some(previous) = parent.previous.children.get(step) else { return Some(*value) };
        let retained = parent.retained.and_then(|set| set.children.get(step));
        let was_owned = previous.is_member || self.all_are_fields;
        let is_owned = retained.is_some_and(|set| set.is_member || self.all_are_fields);
        let is_within_previous = parent.is_within_previous || was_owned;
        let is_held = parent.is_held && (is_owned || !is_within_previous);
        let claims = Claims { previous, retained, is_within_previous, is_held };
        (is_held || !was_owned).then(|| self.value(node, value, claims))
    }
}
