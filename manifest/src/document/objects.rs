//! Parses one document, and makes objects of it: itself, or the items of a `List`.

use std::sync::Arc;

use serde_json::Value;

use super::error::ParseError;
use super::origin::{Chunk, Syntax};
use super::tree::{Entry, Fields, Node, Shape};
use super::{Contents, Document, Error, ErrorKind, Origin, SourceFile, quick};

pub(super) fn read(chunk: &Arc<Chunk>) -> Contents {
    let Chunk { file, range, syntax, list, .. } = &**chunk;
    let item_type = list.as_ref().and_then(|list| list.item_type.as_deref());
    let mut objects = Objects { file: Arc::clone(file), contents: Contents::default() };
    // Offsets are of use only to a `List`, to a fault, and to a flow map's line, which is that of its first key.
    if let Some((value @ Value::Object(_), at)) = quick::parse(&file.text, range.clone(), *syntax)
        && value.get("items").is_none()
        && value.get("kind").map_or(item_type.is_none(), |kind| kind != "List")
        && (matches!(syntax, Syntax::Json) || file.text.as_bytes().get(at) != Some(&b'{'))
    {
        objects.add(value, at, Vec::new(), Origin::new(chunk, ""));
        return objects.contents;
    }
    match chunk.parse() {
        Ok(Node { shape: Shape::Scalar(Value::Null), .. }) if list.is_none() => {}
        Ok(node) => objects.object(inherit_type(node, item_type), chunk, ""),
        Err(fault) => objects.fail(fault),
    }
    objects.contents
}

struct Objects {
    file: Arc<SourceFile>,
    contents: Contents,
}

impl Objects {
    fn fail(&mut self, fault: ParseError) {
        self.contents.errors.push(Error::at(&self.file, fault.at, fault.kind));
    }

    fn add(&mut self, value: Value, at: usize, duplicate_keys: Vec<String>, origin: Origin) {
        let (file, line) = (Arc::clone(&self.file), self.file.line(at));
        self.contents.documents.push(Document { value, file, line, duplicate_keys, origin });
    }

    fn object(&mut self, node: Node, chunk: &Arc<Chunk>, prefix: &str) {
        let at = node.at.unwrap_or(chunk.range.start);
        match node.shape {
            Shape::Map(fields) if is_list(&fields) => self.list(fields, at, chunk, prefix),
            Shape::Map(_) => {
                let mut duplicate_keys = Vec::new();
                let value = node.into_value(&mut String::new(), &mut duplicate_keys);
                self.add(value, at, duplicate_keys, Origin::new(chunk, prefix));
            }
            Shape::Scalar(Value::String(text)) if text.starts_with("//") => {
                self.fail(ParseError { at, kind: ErrorKind::Json("`//` comments are not allowed".to_owned()) });
            }
            Shape::Scalar(Value::String(text)) if text.contains(":\u{a0}") => {
                let problem = "a no-break space (U+00A0) follows a colon; use a plain space";
                self.fail(ParseError { at, kind: ErrorKind::Yaml(problem.to_owned()) });
            }
            Shape::Scalar(_) | Shape::List(_) => self.fail(ParseError { at, kind: ErrorKind::NotAnObject }),
        }
    }

    fn list(&mut self, mut fields: Fields, at: usize, chunk: &Arc<Chunk>, prefix: &str) {
        let Some(entry) = fields.entries.remove("items") else {
            return self.fail(ParseError { at, kind: ErrorKind::InvalidList });
        };
        // A list is no document, so its repeated keys could reach no validation, and objects would vanish unseen.
        let is_ambiguous = fields.repeated.iter().any(|key| key == "items" || key == "kind");
        let items = match entry.node.shape {
            Shape::List(items) if !is_ambiguous => items,
            Shape::Scalar(Value::Null) if !is_ambiguous => Vec::new(),
            _ => return self.fail(ParseError { at: entry.key_at.unwrap_or(at), kind: ErrorKind::InvalidList }),
        };
        let item_type = item_type(fields.text("apiVersion"), fields.text("kind").unwrap_or_default());
        for (index, item) in items.into_iter().enumerate() {
            self.object(inherit_type(item, item_type.as_ref()), chunk, &format!("{prefix}items[{index}]."));
        }
    }
}

/// kubectl applies the `items` of any kind in place of the object, so those that it could create must not pass unseen.
fn is_list(fields: &Fields) -> bool {
    let has_metadata = |item: &Node| matches!(&item.shape, Shape::Map(own) if own.entries.contains_key("metadata"));
    let items = fields.entries.get("items").map(|entry| &entry.node.shape);
    fields.text("kind").is_some_and(|kind| match items {
        Some(Shape::List(items)) => kind.ends_with("List") || items.iter().any(has_metadata),
        Some(Shape::Scalar(Value::Null)) => kind.ends_with("List"),
        _ => kind == "List",
    })
}

/// The API server leaves `apiVersion` and `kind` out of the items of a `PodList` and its like.
pub(super) fn item_type(api_version: Option<&str>, list_kind: &str) -> Option<[String; 2]> {
    let kind = list_kind.strip_suffix("List").unwrap_or(list_kind);
    (!kind.is_empty()).then(|| [api_version.unwrap_or_default(), kind].map(String::from))
}

fn inherit_type(mut item: Node, item_type: Option<&[String; 2]>) -> Node {
    if let (Shape::Map(own), Some(texts)) = (&mut item.shape, item_type)
        && !own.entries.contains_key("kind")
        && !own.entries.contains_key("apiVersion")
    {
        for (key, text) in ["apiVersion", "kind"].into_iter().zip(texts) {
            let node = Node { at: None, shape: Shape::Scalar(text.as_str().into()) };
            own.insert(key.to_owned(), Entry { key_at: None, node, merged: false });
        }
    }
    item
}
