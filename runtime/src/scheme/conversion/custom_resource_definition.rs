//! A CustomResourceDefinition's schemas as Go writes them.

use bumpalo::Bump;

use crate::scheme::edit::{each, is_zero, retain_entries, update_entries, update_items};
use crate::values::Value;

/// The keywords of a schema in which Go tells zero from unset.
const POINTERS: [&str; 17] = [
    "additionalItems",
    "additionalProperties",
    "default",
    "example",
    "items",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "not",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
];

pub(super) fn round_trip<'a>(arena: &'a Bump, object: &mut Value<'a>) {
    each(arena, object, "spec.versions.schema.openAPIV3Schema", |root| schema(arena, root));
}

/// The decoder stops at `items` and `additionalProperties`, which have no single type.
fn schema<'a>(arena: &'a Bump, keywords: &mut Value<'a>) {
    retain_entries(arena, keywords, |name, value| !value.is_null() && (POINTERS.contains(&name) || !is_zero(value)));
    update_entries(arena, keywords, |name, value| match (name, *value) {
        ("properties", _) => update_entries(arena, value, |_, member| schema(arena, member)),
        ("allOf" | "anyOf" | "oneOf", _) => update_items(arena, value, |choice| schema(arena, choice)),
        ("additionalProperties" | "items" | "not", Value::Map(_)) => schema(arena, value),
        (_, Value::Double(number)) => *value = number.to_string().parse().map_or(*value, Value::Int),
        _ => {}
    });
}
