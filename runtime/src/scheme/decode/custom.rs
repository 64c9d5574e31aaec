//! Fills in a CRD's defaults after a mutation. Unlike the decoding of a request, this prunes nothing.

use bumpalo::Bump;

use super::changes::{change_entries, change_items, copy_of, is_same};
use crate::program::crd::Schema;
use crate::values::{Map, Value};

/// The most values that defaults may add to an object. Nested defaults multiply, and the API server stores far less.
pub(super) const MOST_DEFAULTED: usize = 1 << 20;

/// The object with its defaults, unless they are too many. What is identical to `before` has them already.
pub(super) fn with_defaults<'a>(
    arena: &'a Bump,
    schema: &'a Schema<'a>,
    before: Option<&Value<'a>>,
    after: &Value<'a>,
) -> Option<Value<'a>> {
    let mut walk = Walk { arena, open_defaults: 0, defaulted: 0 };
    let object = if is_same(before, after) { *after } else { walk.value(schema, before, after) };
    (walk.defaulted <= MOST_DEFAULTED).then_some(object)
}

struct Walk<'a> {
    arena: &'a Bump,
    /// How many defaults the walk is inside of.
    open_defaults: usize,
    /// How many values defaults have added.
    defaulted: usize,
}

impl<'a> Walk<'a> {
    /// It recurses along the schema, whose depth is bounded.
    fn value(&mut self, schema: &'a Schema<'a>, before: Option<&Value<'a>>, given: &Value<'a>) -> Value<'a> {
        self.defaulted += self.open_defaults.min(1);
        match (*given, schema.items.as_deref()) {
            _ if self.defaulted > MOST_DEFAULTED => *given,
            (Value::Null, _) if !schema.is_nullable => self.default(schema),
            (Value::List(items), Some(element)) => {
                change_items(self.arena, before, items, |_, old, item| self.value(element, old, item))
            }
            (Value::Map(map), _) => self.map(schema, before, map),
            _ => *given,
        }
    }

    fn default(&mut self, schema: &'a Schema<'a>) -> Value<'a> {
        let Some(default) = schema.default else { return Value::Null };
        self.open_defaults += 1;
        let value = self.value(schema, None, default);
        self.open_defaults -= 1;
        value
    }

    fn map(&mut self, schema: &'a Schema<'a>, before: Option<&Value<'a>>, map: &'a Map<'a>) -> Value<'a> {
        let (arena, room) = (self.arena, schema.defaulted.len());
        let mut changed = change_entries(arena, before, map, room, |key, old, value| {
            Some(schema.member(key).map_or(*value, |member| self.value(member, old, value)))
        });
        for (name, property) in schema.defaulted.iter().filter_map(|position| schema.properties.get(*position)) {
            if map.get_str(name).is_none() {
                let entry = (Value::text(name), self.default(property));
                changed.get_or_insert_with(|| copy_of(arena, map.entries(), room)).push(entry);
            }
        }
        Value::Map(changed.map_or(map, |entries| Map::build(arena, &entries)))
    }
}
