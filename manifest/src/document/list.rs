//! Cuts a long `List` into its items, so that only the text of the whole list is held, and never its values.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

use super::error::ParseError;
use super::origin::{Chunk, Syntax};
use super::source::Position;
use super::yaml::{self, Anchors};
use super::{Error, ErrorKind, MAX_OBJECT_BYTES, MAX_VALUES, Piece, SourceFile, objects};

/// A shorter document is parsed whole, which is faster. It is also how much of a refused one is looked at.
const WHOLE_BYTES: usize = 256 << 10;

/// What a `List` says of its items, and where they stand.
#[derive(Default)]
pub(super) struct Outline {
    api_version: Option<String>,
    kind: Option<String>,
    pub(super) items: Option<Vec<Item>>,
}

pub(super) struct Item {
    pub(super) range: Range<usize>,
    /// Whether it is a YAML block, to which the column of its first line matters.
    pub(super) is_block: bool,
    pub(super) anchors: Anchors,
}

/// What an item that was cut out of a `List` needs of it.
pub(super) struct Enclosing {
    /// The `apiVersion` and `kind` of an item that has neither, as in a `PodList`.
    pub(super) item_type: Option<Arc<[String; 2]>>,
    pub(super) anchors: Anchors,
}

impl Outline {
    /// Notes a field of the list. Returns false if the list cannot be cut for it.
    pub(super) fn take(&mut self, key: &str, text: Option<&str>) -> bool {
        let text = text.unwrap_or_default().to_owned();
        match key {
            "apiVersion" => self.api_version.replace(text).is_none(),
            "kind" => self.kind.replace(text).is_none(),
            _ => key != "items",
        }
    }
}

impl Piece {
    /// The piece itself, or if it is a long `List`, a piece for each item. An object that is longer than
    /// [`MAX_OBJECT_BYTES`] is refused without being parsed.
    ///
    /// ```
    /// let text = format!("items:\n{}kind: List\n", "- kind: Pod\n".repeat(30_000));
    /// let list = celadmit_manifest::document::pieces("-", text.as_bytes()).next().unwrap()?;
    /// assert_eq!(list.split().nth(9).unwrap()?.read().documents[0].line, 11);
    /// # Ok::<(), celadmit_manifest::document::Error>(())
    /// ```
    pub fn split(self) -> impl Iterator<Item = Result<Piece, Error>> + Send {
        let (whole, items) = match self.items() {
            Ok(Some(items)) => (None, Some(items)),
            _ if self.text().len() <= MAX_OBJECT_BYTES => (Some(Ok(self)), None),
            Ok(None) => (Some(Err(self.refusal())), None),
            Err(ParseError { at, kind }) => (Some(Err(Error::at(&self.chunk.file, at, kind))), None),
        };
        whole.into_iter().chain(items.into_iter().flatten())
    }

    /// Whether its text spells all that it holds. An item of a `List` may have its kind or anchors from the list.
    pub fn is_self_contained(&self) -> bool {
        self.chunk.list.as_ref().is_none_or(|list| list.item_type.is_none() && list.anchors.is_empty())
    }

    fn items(&self) -> Result<Option<Items>, ParseError> {
        let Chunk { file, range, syntax, .. } = &*self.chunk;
        if range.len() <= WHOLE_BYTES || !self.text().contains("items") {
            return Ok(None);
        }
        let outline = match syntax {
            Syntax::Json => json_outline(&file.text, range.clone()),
            Syntax::Yaml | Syntax::YamlLikeJson => yaml::outline(&file.text, range.clone())?,
        };
        let Some(Outline { api_version, kind: Some(kind), items: Some(items) }) = outline else { return Ok(None) };
        Ok(kind.ends_with("List").then(|| Items {
            list: Arc::clone(&self.chunk),
            has_invalid_bytes: self.has_invalid_bytes,
            item_type: objects::item_type(api_version.as_deref(), &kind).map(Arc::new),
            items: items.into_iter(),
            passed: 0,
            position: file.start,
        }))
    }

    /// Text that is long because it nests without end is better refused for that.
    fn refusal(&self) -> Error {
        let Chunk { file, range, syntax, .. } = &*self.chunk;
        let opening = range.start..file.text.floor_char_boundary(range.start + WHOLE_BYTES);
        match syntax.parse(&file.text, opening) {
            Err(ParseError { at, kind: kind @ ErrorKind::TooDeep }) => Error::at(file, at, kind),
            _ => Error::at(file, range.start, ErrorKind::ObjectTooLarge),
        }
    }
}

/// Gives each item a text of its own, so that what is kept of one does not keep the list.
struct Items {
    list: Arc<Chunk>,
    has_invalid_bytes: bool,
    item_type: Option<Arc<[String; 2]>>,
    items: std::vec::IntoIter<Item>,
    /// How many bytes of the list precede `position`.
    passed: usize,
    position: Position,
}

impl Iterator for Items {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Item { range, is_block, anchors } = self.items.next()?;
        let file = &self.list.file;
        if range.len() > MAX_OBJECT_BYTES {
            return Some(Err(Error::at(file, range.start, ErrorKind::ObjectTooLarge)));
        }
        self.position.advance(file.text.as_bytes().get(self.passed..range.start).unwrap_or_default());
        self.passed = range.start;
        let own = file.text.get(range).unwrap_or_default();
        let (text, position) = if is_block {
            // The indentation of the next item's dash is no line of this one.
            let own = Some(own.trim_end_matches(' ')).filter(|lines| lines.ends_with('\n')).unwrap_or(own);
            (" ".repeat(self.position.column) + own, Position { column: 0, ..self.position })
        } else {
            (own.to_owned(), self.position)
        };
        let syntax = if matches!(self.list.syntax, Syntax::Json) { Syntax::Json } else { Syntax::Yaml };
        let own = SourceFile::part(&file.name, text, position).made_by(file.template().cloned());
        let (range, file) = (0..own.text.len(), Arc::new(own));
        let list = Enclosing { item_type: self.item_type.clone(), anchors };
        Some(Ok(Piece {
            chunk: Chunk::within(Some(list), file, range, syntax),
            has_invalid_bytes: self.has_invalid_bytes,
        }))
    }
}

/// `None` unless the text is an object with one `items`, which is a list.
fn json_outline(file: &str, range: Range<usize>) -> Option<Outline> {
    let mut cursor = Cursor { text: file.get(..range.end)?, at: range.start };
    let mut outline = Outline::default();
    cursor.members('{', '}', |cursor| {
        let key: String = cursor.value()?;
        cursor.token(':').then_some(())?;
        match &*key {
            "items" => {
                let mut items = Vec::new();
                cursor.members('[', ']', |cursor| {
                    let start = cursor.skip_blanks();
                    let IgnoredAny = cursor.value()?;
                    items.push(Item { range: start..cursor.at, is_block: false, anchors: Anchors::new() });
                    (items.len() <= MAX_VALUES).then_some(())
                })?;
                outline.items.replace(items).is_none().then_some(())
            }
            "apiVersion" | "kind" => outline.take(&key, Some(&cursor.value::<String>()?)).then_some(()),
            _ => cursor.value().map(|IgnoredAny| ()),
        }
    })?;
    Some(outline)
}

/// Steps through JSON's punctuation, and leaves each value to serde_json.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn skip_blanks(&mut self) -> usize {
        self.at = self.text.len() - self.rest().trim_ascii_start().len();
        self.at
    }

    fn token(&mut self, token: char) -> bool {
        self.skip_blanks();
        let is_next = self.rest().starts_with(token);
        self.at += usize::from(is_next);
        is_next
    }

    fn value<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = Deserializer::from_str(self.rest()).into_iter();
        let value = values.next()?.ok()?;
        self.at += values.byte_offset();
        Some(value)
    }

    fn members(&mut self, open: char, close: char, mut member: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.token(open).then_some(())?;
        let mut is_first = true;
        while !self.token(close) {
            (std::mem::take(&mut is_first) || self.token(',')).then_some(())?;
            member(self)?;
        }
        Some(())
    }
}
