//! Visits the lists and maps of an object, each with its schema.

use crate::engines::field_path::Path;
use crate::program::crd::Schema;
use crate::values::Value;

/// Visits a value before those in it, and leaves out all at and below a schema that is not `wanted`. A map's key goes in
/// brackets in the path.
pub(super) fn visit<'s, 'a>(
    schema: &Schema<'s>,
    value: &Value<'a>,
    path: &Path<'_>,
    wanted: impl Fn(&Schema<'s>) -> bool + Copy,
    visitor: &mut impl FnMut(&Schema<'s>, &Value<'a>, &Path<'_>),
) {
    if !wanted(schema) {
        return;
    }
    visitor(schema, value, path);
    if let Some(item) = schema.items.as_deref().filter(|item| wanted(item)) {
        for (at, value) in value.items().iter().enumerate() {
            visit(item, value, &path.index(at), wanted, visitor);
        }
    }
    for (key, value) in value.entries().iter().filter(|entry| matches!(entry.1, Value::List(_) | Value::Map(_))) {
        let name = key.as_str().unwrap_or_default();
        match (schema.property(name), schema.values()) {
            (Some(own), _) => visit(own, value, &path.field(name), wanted, visitor),
            (None, Some(own)) => visit(own, value, &path.key(name), wanted, visitor),
            (None, None) => {}
        }
    }
}
