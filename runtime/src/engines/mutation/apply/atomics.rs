//! Finds what is atomic in a patch. The API server refuses it, since it would replace what the author meant to extend.

use std::fmt::Write;

use crate::engines::mutation::initializer::MAX_MISTAKES;
use crate::scheme::{ListKind, Node, Shape};
use crate::values::Value;

/// The paths of the atomic lists, maps and structs, if there are any.
pub(super) fn find(node: Node<'_>, patch: &Value<'_>) -> Option<String> {
    let mut found = Vec::new();
    search(Some(node), patch, &Path::Root, &mut found);
    (!found.is_empty()).then(|| found.join(", "))
}

enum Path<'p> {
    Root,
    Field(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl Path<'_> {
    fn text(&self) -> String {
        match self {
            Path::Root => String::new(),
            Path::Field(parent, name) => parent.text() + "." + name,
            Path::Index(parent, position) => {
                let mut text = parent.text();
                let _ = write!(text, "[{position}]");
                text
            }
        }
    }
}

/// With no node, the value is inside an untyped list, where every list and map is atomic.
fn search(node: Option<Node<'_>>, value: &Value<'_>, path: &Path<'_>, found: &mut Vec<String>) {
    let (is_atomic, element) = match (node.map(|node| node.shape()), value) {
        (Some(Shape::Map { is_atomic } | Shape::Untyped { is_atomic }), Value::Map(_)) => (is_atomic, None),
        (Some(Shape::List { element, kind }), Value::List(_)) => (matches!(kind, ListKind::Atomic), Some(element)),
        (_, Value::List(_) | Value::Map(_)) => (true, None),
        _ => return,
    };
    if is_atomic && found.len() < MAX_MISTAKES {
        found.push(path.text());
    }
    for (position, item) in value.items().iter().enumerate() {
        search(element, item, &Path::Index(path, position), found);
    }
    // Only declared fields: the API server does not look under a map's values.
    for (key, item) in value.entries() {
        let name = key.as_str().unwrap_or_default();
        if let Some(field) = node.and_then(|node| node.field(name)) {
            search(Some(field), item, &Path::Field(path, name), found);
        }
    }
}
