//! Prunes and defaults a decoded custom resource by the schema of one version.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use crate::values::{Map, Value};

/// The walk recurses along the schema. Past this depth it gives up.
const MAX_DEPTH: usize = 128;

pub(super) fn pruned<'a>(arena: &'a Bump, object: &Value<'a>, schema: &Value<'a>) -> Option<Value<'a>> {
    Walk { arena, fills_defaults: false }.value(object, schema, 0)
}

pub(super) fn pruned_and_defaulted<'a>(arena: &'a Bump, object: &Value<'a>, schema: &Value<'a>) -> Option<Value<'a>> {
    Walk { arena, fills_defaults: true }.value(object, schema, 0)
}

struct Walk<'a> {
    arena: &'a Bump,
    fills_defaults: bool,
}

impl<'a> Walk<'a> {
    fn value(&self, value: &Value<'a>, schema: &Value<'a>, depth: usize) -> Option<Value<'a>> {
        match *value {
            _ if depth > MAX_DEPTH => None,
            Value::Null if self.fills_defaults && !schema.is_true_at("nullable") && !schema.at("default").is_null() => {
                self.value(schema.at("default"), schema, depth)
            }
            Value::List(items) if !schema.at("items").is_null() => {
                let mut kept = Vec::with_capacity_in(items.len(), self.arena);
                for item in items {
                    kept.push(self.value(item, schema.at("items"), depth + 1)?);
                }
                Some(Value::List(kept.into_bump_slice()))
            }
            Value::Map(_) => self.object(value, schema, depth),
            other => Some(other),
        }
    }

    fn object(&self, object: &Value<'a>, schema: &Value<'a>, depth: usize) -> Option<Value<'a>> {
        let (properties, others) = (schema.at("properties"), schema.at("additionalProperties"));
        let is_resource = depth == 0 || schema.is_true_at("x-kubernetes-embedded-resource");
        let keeps_unknown =
            schema.is_true_at("x-kubernetes-preserve-unknown-fields") || schema.is_true_at("additionalProperties");
        let mut kept = Vec::new_in(self.arena);
        // A member that is given comes later, and so wins over its default.
        for (key, property) in properties.entries() {
            if self.fills_defaults && !property.at("default").is_null() {
                kept.push((*key, self.value(property.at("default"), property, depth + 1)?));
            }
        }
        for (key, member) in object.entries() {
            let name = key.as_str()?;
            let own = [properties.at(name), others].into_iter().find(|schema| matches!(schema, Value::Map(_)));
            match own {
                _ if is_resource && matches!(name, "apiVersion" | "kind" | "metadata") => kept.push((*key, *member)),
                Some(own) => {
                    let member = self.value(member, own, depth + 1)?;
                    kept.extend((!member.is_null() || own.is_true_at("nullable")).then_some((*key, member)));
                }
                None => kept.extend(keeps_unknown.then_some((*key, *member))),
            }
        }
        Some(Value::Map(Map::build(self.arena, &kept)))
    }
}
