//! Finds a document's fields in its file.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::error::ParseError;
use super::list::Enclosing;
use super::span::SourceMap;
use super::tree::{Node, Shape};
use super::{SourceFile, json, quick, span, yaml};

/// The text of one YAML document or JSON value. Its offsets are needed only for a diagnostic, so they are not kept:
/// the first look-up parses it again, once for all the items of a `List`.
pub(super) struct Chunk {
    pub(super) file: Arc<SourceFile>,
    pub(super) range: Range<usize>,
    pub(super) syntax: Syntax,
    /// Set for an item that was cut out of a `List`.
    pub(super) list: Option<Enclosing>,
    tree: OnceLock<Option<Node>>,
    /// For each string that a diagnostic has pointed into, by its offset.
    source_maps: Mutex<BTreeMap<usize, SourceMap>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Syntax {
    Json,
    Yaml,
    /// It opens with `{` but is no JSON. If it is no YAML either, JSON's complaint is the more useful.
    YamlLikeJson,
}

impl Syntax {
    pub(super) fn parse(self, text: &str, range: Range<usize>) -> Result<Node, ParseError> {
        match self {
            Self::Json => json::parse(text, range),
            Self::Yaml if let Some((node, _)) = quick::parse(text, range.clone(), self) => Ok(node),
            // Tools write JSON between `---` lines, and JSON spells an emoji as a surrogate pair, which YAML refuses.
            Self::Yaml => yaml::parse(text, range.clone()).or_else(|fault| json::parse(text, range).map_err(|_| fault)),
            Self::YamlLikeJson => {
                yaml::parse(text, range.clone()).map_err(|fault| json::parse(text, range).err().unwrap_or(fault))
            }
        }
    }
}

impl Chunk {
    pub(super) fn new(file: &Arc<SourceFile>, range: Range<usize>, syntax: Syntax) -> Arc<Self> {
        Self::within(None, Arc::clone(file), range, syntax)
    }

    pub(super) fn within(
        list: Option<Enclosing>,
        file: Arc<SourceFile>,
        range: Range<usize>,
        syntax: Syntax,
    ) -> Arc<Self> {
        Arc::new(Self { file, range, syntax, list, tree: OnceLock::new(), source_maps: Mutex::default() })
    }

    pub(super) fn parse(&self) -> Result<Node, ParseError> {
        match &self.list {
            Some(list) if !list.anchors.is_empty() => {
                yaml::parse_item(&self.file.text, self.range.clone(), &list.anchors)
            }
            _ => self.syntax.parse(&self.file.text, self.range.clone()),
        }
    }

    fn tree(&self) -> Option<&Node> {
        self.tree.get_or_init(|| self.parse().ok()).as_ref()
    }
}

/// Where a document stands in its file. Cheap to clone.
///
/// A field is a path such as `spec.validations[0].expression`; a key that holds dots is written as it is, or in
/// brackets. For a field that does not exist, each method gives the key of its nearest ancestor that does.
#[derive(Clone)]
pub struct Origin {
    chunk: Arc<Chunk>,
    /// The path of a `List`'s item, or empty.
    prefix: Arc<str>,
}

/// How far a path leads.
struct Reached<'a> {
    /// The last key on the way, or the start of the last list item.
    label: usize,
    /// The value, if the whole path exists.
    node: Option<&'a Node>,
}

impl Origin {
    pub(super) fn new(chunk: &Arc<Chunk>, prefix: &str) -> Self {
        Self { chunk: Arc::clone(chunk), prefix: prefix.into() }
    }

    /// That of a text which is no document but one string, such as an expression on a command line. It has no fields.
    pub fn of_string(file: &Arc<SourceFile>) -> Self {
        let node = Node { at: Some(0), shape: Shape::Scalar(file.text.as_str().into()) };
        let chunk = Chunk::new(file, 0..file.text.len(), Syntax::Yaml);
        chunk.tree.get_or_init(|| Some(node));
        chunk.source_maps.lock().unwrap_or_else(PoisonError::into_inner).insert(0, SourceMap::verbatim(&file.text));
        Self::new(&chunk, "")
    }

    /// The document's own tree.
    pub(super) fn root(&self) -> Option<&Node> {
        self.find("").node
    }

    /// That of the same text, read as another tree.
    pub(super) fn with_root(&self, root: Node) -> Self {
        let chunk = Chunk::new(self.file(), self.chunk.range.clone(), self.chunk.syntax);
        chunk.tree.get_or_init(|| Some(root));
        Self::new(&chunk, "")
    }

    /// The file, whose text the ranges count.
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.chunk.file
    }

    /// Whether the document is an item of a `List`.
    pub fn is_item(&self) -> bool {
        !self.prefix.is_empty() || self.chunk.list.is_some()
    }

    /// That of an element, if the document is an array.
    pub(super) fn element(&self, index: usize) -> Self {
        Self::new(&self.chunk, &format!("{}[{index}].", self.prefix))
    }

    /// The bytes of the document, unless it is an item of a `List`.
    pub(super) fn whole_range(&self) -> Option<Range<usize>> {
        self.prefix.is_empty().then(|| self.chunk.range.clone())
    }

    /// The bytes of a field's key. For an item of a list, or the document itself, those of its first token.
    pub fn key_range(&self, field: &str) -> Range<usize> {
        span::token(&self.file().text, self.find(field).label)
    }

    /// The bytes of a field's value. A list, a map or a null is shown by its key.
    pub fn value_range(&self, field: &str) -> Range<usize> {
        let text = &self.file().text;
        let found = self.find(field);
        match found.node {
            Some(Node { at: Some(at), shape: Shape::Scalar(value) }) if !value.is_null() => match value.as_str() {
                Some(string) => span::string(text, *at, string),
                None => span::token(text, *at),
            },
            _ => span::token(text, found.label),
        }
    }

    /// The bytes that spell `range` of a field's string value, however that is quoted or folded.
    pub fn range_in_string(&self, field: &str, range: Range<usize>) -> Range<usize> {
        let Some((at, value)) = self.find(field).node.and_then(|node| node.at.zip(node.text())) else {
            return self.value_range(field);
        };
        let text = &self.file().text;
        let mut maps = self.chunk.source_maps.lock().unwrap_or_else(PoisonError::into_inner);
        let map = maps.entry(at).or_insert_with(|| SourceMap::new(text, at, value));
        map.spelling(value.floor_char_boundary(range.start)..range.end).unwrap_or_else(|| span::token(text, at))
    }

    fn find(&self, field: &str) -> Reached<'_> {
        let root = self.chunk.tree();
        let label = root.and_then(|root| root.at).unwrap_or(self.chunk.range.start);
        Reached { label, node: root }.follow(&self.prefix).follow(field)
    }
}

impl Reached<'_> {
    fn follow(mut self, mut path: &str) -> Self {
        while let Some(node) = self.node
            && !path.is_empty()
        {
            let Some((label, child, rest)) = step(node, path) else {
                return Self { node: None, ..self };
            };
            self = Self { label: label.unwrap_or(self.label), node: Some(child) };
            path = rest.strip_prefix('.').unwrap_or(rest);
        }
        self
    }
}

/// Takes the first step of `path`. Returns the offset that labels the child, the child, and the rest of the path.
fn step<'n, 'p>(node: &'n Node, path: &'p str) -> Option<(Option<usize>, &'n Node, &'p str)> {
    let bracketed = path.strip_prefix('[').and_then(|inner| inner.split_once(']'));
    match &node.shape {
        Shape::Scalar(_) => None,
        Shape::List(items) => {
            let (index, rest) = bracketed?;
            let item = items.get(index.parse::<usize>().ok()?)?;
            Some((item.at, item, rest))
        }
        Shape::Map(fields) => {
            // The longest key first, since keys such as `app.kubernetes.io/name` hold dots.
            let shorter = path.rmatch_indices(['.', '[']).map(|(at, _)| path.split_at(at));
            bracketed
                .into_iter()
                .chain([(path, "")])
                .chain(shorter)
                .find_map(|(key, rest)| fields.entries.get(key).map(|entry| (entry.key_at, &entry.node, rest)))
        }
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Origin({}, {:?}, {:?})", self.file().name, self.chunk.range, self.prefix)
    }
}
