//! A parsed document in which every value and key knows its offset in the file.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// A value and the offset at which it starts. A YAML list or map takes its first child's, so an empty one has none.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) at: Option<usize>,
    pub(super) shape: Shape,
}

#[derive(Clone)]
pub(super) enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Map(Fields),
}

/// The fields of a map, and the keys that it has more than once.
#[derive(Clone, Default)]
pub(super) struct Fields {
    pub(super) entries: BTreeMap<String, Entry>,
    pub(super) repeated: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key_at: Option<usize>,
    pub(super) node: Node,
    /// Whether it came through `<<`, so that overriding it is no mistake.
    pub(super) merged: bool,
}

impl Fields {
    /// The last of two equal keys wins, even where the last is merged: that is go-yaml's order, against YAML's.
    pub(super) fn insert(&mut self, key: String, entry: Entry) {
        if !entry.merged && self.entries.get(&key).is_some_and(|earlier| !earlier.merged) {
            self.repeated.push(key.clone());
        }
        self.entries.insert(key, entry);
    }

    /// The field's value, if that is a string.
    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.entries.get(key)?.node.text()
    }
}

impl Node {
    pub(super) fn text(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar(value) => value.as_str(),
            Shape::List(_) | Shape::Map(_) => None,
        }
    }

    pub(super) fn without_offsets(&self) -> Node {
        let shape = match &self.shape {
            Shape::Scalar(value) => Shape::Scalar(value.clone()),
            Shape::List(items) => Shape::List(items.iter().map(Node::without_offsets).collect()),
            Shape::Map(fields) => {
                let bare = |entry: &Entry| Entry { key_at: None, node: entry.node.without_offsets(), ..*entry };
                let entries = fields.entries.iter().map(|(key, entry)| (key.clone(), bare(entry))).collect();
                Shape::Map(Fields { entries, repeated: fields.repeated.clone() })
            }
        };
        Node { at: None, shape }
    }

    /// Drops the offsets, and adds the paths of repeated keys to `repeated`. The parsers have bounded the depth.
    pub(super) fn into_value(self, path: &mut String, repeated: &mut Vec<String>) -> Value {
        let length = path.len();
        match self.shape {
            Shape::Scalar(value) => value,
            Shape::List(items) => {
                let mut values = Vec::with_capacity(items.len());
                for (index, item) in items.into_iter().enumerate() {
                    path.push_str(&format!("[{index}]"));
                    values.push(item.into_value(path, repeated));
                    path.truncate(length);
                }
                Value::Array(values)
            }
            Shape::Map(fields) => {
                let dot = if length == 0 { "" } else { "." };
                repeated.extend(fields.repeated.iter().map(|key| format!("{path}{dot}{key}")));
                let mut values = Map::new();
                for (key, entry) in fields.entries {
                    path.extend([dot, &key]);
                    values.insert(key, entry.node.into_value(path, repeated));
                    path.truncate(length);
                }
                Value::Object(values)
            }
        }
    }
}
