//! Cuts a file into documents where kubectl does, and a `List` into its items.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::error::Fault;
use super::origin::{Chunk, Syntax};
use super::tree::{Entry, Fields, Node, Shape};
use super::{Contents, Document, Error, ErrorKind, Origin, SourceFile, json, yaml};

/// A file that opens with `{` is a stream of JSON. Until two values have proved that, it may yet be YAML.
pub(super) fn read(file: Arc<SourceFile>) -> Contents {
    let mut stream: Stream = Stream { file: Arc::clone(&file), contents: Contents::default() };
    let text: &str = &file.text;
    if !text.trim_start().starts_with('{') {
        stream.yaml(0, None);
        return stream.contents;
    }
    let mut at: usize = 0;
    let mut values: usize = 0;
    while text.get(at..).is_some_and(|rest: &str| !rest.trim_start().is_empty()) {
        match json::parse(text, at) {
            Ok((node, end)) => {
                stream.root(node, at..end, Syntax::Json);
                at = end;
                values += 1;
                continue;
            }
            Err(fault) if values < 2 => stream.yaml(at, Some(fault)),
            Err(fault) => stream.fail(fault),
        }
        break;
    }
    stream.contents
}

struct Stream {
    file: Arc<SourceFile>,
    contents: Contents,
}

impl Stream {
    fn fail(&mut self, fault: Fault) {
        self.contents.errors.push(Error::at(&self.file, fault.at, fault.kind));
    }

    /// Reads YAML from `from` to the end. `as_json` is why the text there is not JSON, if it seemed to be.
    fn yaml(&mut self, from: usize, mut as_json: Option<Fault>) {
        let file: Arc<SourceFile> = Arc::clone(&self.file);
        let (mut start, mut at): (usize, usize) = (from, from);
        for line in file.text.get(from..).unwrap_or_default().split_inclusive('\n') {
            // kubectl cuts at these lines before it parses, so a broken document cannot swallow the next.
            if let Some(after) = line.strip_prefix("---").map(str::trim) {
                self.yaml_document(start..at, as_json.take());
                start = at + line.len();
                if !after.is_empty() && !after.starts_with('#') {
                    let problem: &str = "only a comment may follow the document separator `---`";
                    self.fail(Fault { at, kind: ErrorKind::Yaml(problem.to_owned()) });
                }
            }
            at += line.len();
        }
        self.yaml_document(start..at, as_json);
    }

    fn yaml_document(&mut self, range: Range<usize>, as_json: Option<Fault>) {
        match yaml::parse(&self.file.text, range.clone()) {
            Ok(node) => self.root(node, range, Syntax::Yaml),
            Err(fault) => self.fail(as_json.unwrap_or(fault)),
        }
    }

    fn root(&mut self, node: Node, range: Range<usize>, syntax: Syntax) {
        if !matches!(node.shape, Shape::Scalar(Value::Null)) {
            self.object(node, &Chunk::new(&self.file, range, syntax), "");
        }
    }

    fn object(&mut self, node: Node, chunk: &Arc<Chunk>, prefix: &str) {
        let at: usize = node.at.unwrap_or(chunk.range.start);
        match node.shape {
            Shape::Map(fields) if is_list(&fields) => self.list(fields, at, chunk, prefix),
            Shape::Map(_) => {
                let mut duplicate_keys: Vec<String> = Vec::new();
                let value: Value = node.into_value(&mut String::new(), &mut duplicate_keys);
                let (file, line): (Arc<SourceFile>, usize) = (Arc::clone(&self.file), self.file.line(at));
                let origin: Origin = Origin::new(chunk, prefix);
                self.contents.documents.push(Document { value, file, line, duplicate_keys, origin });
            }
            Shape::Scalar(_) | Shape::List(_) => self.fail(Fault { at, kind: ErrorKind::NotAnObject }),
        }
    }

    fn list(&mut self, mut fields: Fields, at: usize, chunk: &Arc<Chunk>, prefix: &str) {
        let Some(entry) = fields.entries.remove("items") else {
            return self.fail(Fault { at, kind: ErrorKind::InvalidList });
        };
        // A list is no document, so its repeated keys could reach no validation, and objects would vanish unseen.
        let is_ambiguous: bool = fields.repeated.iter().any(|key: &String| key == "items" || key == "kind");
        let items: Vec<Node> = match entry.node.shape {
            Shape::List(items) if !is_ambiguous => items,
            Shape::Scalar(Value::Null) if !is_ambiguous => Vec::new(),
            _ => return self.fail(Fault { at: entry.key_at.unwrap_or(at), kind: ErrorKind::InvalidList }),
        };
        for (index, mut item) in items.into_iter().enumerate() {
            if let Shape::Map(own) = &mut item.shape {
                inherit_type(own, &fields);
            }
            self.object(item, chunk, &format!("{prefix}items[{index}]."));
        }
    }
}

fn is_list(fields: &Fields) -> bool {
    fields.text("kind").is_some_and(|kind: &str| {
        let has_items: bool = matches!(
            fields.entries.get("items"),
            Some(Entry { node: Node { shape: Shape::List(_) | Shape::Scalar(Value::Null), .. }, .. })
        );
        kind == "List" || (kind.ends_with("List") && has_items)
    })
}

/// The API server leaves `apiVersion` and `kind` out of the items of a `PodList` and its like.
fn inherit_type(item: &mut Fields, list: &Fields) {
    let kind: &str = list.text("kind").and_then(|kind: &str| kind.strip_suffix("List")).unwrap_or_default();
    if kind.is_empty() || item.entries.contains_key("kind") || item.entries.contains_key("apiVersion") {
        return;
    }
    for (key, text) in [("apiVersion", list.text("apiVersion").unwrap_or_default()), ("kind", kind)] {
        let node: Node = Node { at: None, shape: Shape::Scalar(Value::from(text)) };
        item.insert(key.to_owned(), Entry { key_at: None, node, merged: false });
    }
}
