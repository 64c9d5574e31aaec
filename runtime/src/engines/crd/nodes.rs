//! Runs a check on the lists and maps of an object, each with its schema.

use crate::engines::field_path::Path;
use crate::program::crd::Schema;
use crate::values::validation::Cause;
use crate::values::{Scratch, Value};

/// The causes that `check` finds in a value and in those inside it, leaving out all at and below a schema that is not
/// `wanted`. The paths that `check` gives start at its own value. A map's key goes in brackets.
pub(super) fn causes<'s, 'a>(
    scratch: &Scratch,
    schema: &Schema<'s>,
    value: &Value<'a>,
    wanted: impl Fn(&Schema<'s>) -> bool + Copy,
    check: impl Fn(&Schema<'s>, &Value<'a>, &mut Vec<Cause>),
) -> Vec<Cause> {
    let (mut causes, mut bytes) = (Vec::new(), 0);
    visit(schema, value, &Path::ROOT, wanted, &mut |schema, value, path| {
        let first = causes.len();
        check(schema, value, &mut causes);
        // Many causes can share one long key.
        for cause in &mut causes[first..] {
            if !path.is_root() && scratch.grant(bytes) {
                let dot = if cause.field.starts_with('[') { "" } else { "." };
                cause.field = format!("{path}{dot}{}", cause.field);
                bytes += cause.field.len();
            }
        }
    });
    causes
}

fn visit<'s, 'a>(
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
