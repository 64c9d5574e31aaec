//! Reads the YAML and JSON that most manifests keep to, several times faster than the full parsers.
//!
//! It never reports a fault. At anything else (an anchor, a tag, a repeated key, a tab, a mistake) it gives up, and the
//! full parser reads the document from its start. Tests hold the two to the same values and offsets.

mod scalar;
#[cfg(test)]
mod tests;

use std::ops::Range;

use memchr::memmem;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::origin::Syntax;
use super::tree::{Entry, Fields, Node, Shape};
use super::{MAX_DEPTH, MAX_VALUES};

/// YAML looks no further than 1,024 characters for the `:` of a key.
const MAX_KEY_BYTES: usize = 1000;

/// What is built: a bare value, or a tree with offsets.
pub(super) trait Tree: Sized {
    type Fields: Default;

    fn scalar(at: usize, value: Value) -> Self;
    fn list(items: Vec<Self>) -> Self;
    fn map(first_key_at: Option<usize>, fields: Self::Fields) -> Self;
    /// Returns whether the key is new.
    fn insert(fields: &mut Self::Fields, key_at: usize, key: String, value: Self) -> bool;
}

impl Tree for Value {
    type Fields = Map<String, Value>;

    fn scalar(_: usize, value: Value) -> Self {
        value
    }

    fn list(items: Vec<Self>) -> Self {
        Self::Array(items)
    }

    fn map(_: Option<usize>, fields: Self::Fields) -> Self {
        Self::Object(fields)
    }

    fn insert(fields: &mut Self::Fields, _: usize, key: String, value: Self) -> bool {
        fields.insert(key, value).is_none()
    }
}

impl Tree for Node {
    type Fields = Fields;

    fn scalar(at: usize, value: Value) -> Self {
        Self { at: Some(at), shape: Shape::Scalar(value) }
    }

    fn list(items: Vec<Self>) -> Self {
        Self { at: items.first().and_then(|first| first.at), shape: Shape::List(items) }
    }

    fn map(at: Option<usize>, fields: Fields) -> Self {
        Self { at, shape: Shape::Map(fields) }
    }

    fn insert(fields: &mut Fields, key_at: usize, key: String, node: Self) -> bool {
        fields.entries.insert(key, Entry { key_at: Some(key_at), node, merged: false }).is_none()
    }
}

/// The document that `range` of `file` holds, and the offset of its first token.
pub(super) fn parse<T: Tree>(file: &str, range: Range<usize>, syntax: Syntax) -> Option<(T, usize)> {
    let own = file.get(range.clone())?;
    let is_json = matches!(syntax, Syntax::Json);
    // Only the full parsers count values, of which a text has fewer than bytes.
    if own.len() > MAX_VALUES || !is_ordinary(own) || (is_json && serde_json::from_str::<IgnoredAny>(own).is_err()) {
        return None;
    }
    let mut parser =
        Parser { text: file.get(..range.end)?, at: range.start, line_start: range.start, depth: 0, is_json };
    parser.skip();
    let start = parser.at;
    let tree = if parser.peek().is_some() { parser.block(0)? } else { T::scalar(start, Value::Null) };
    parser.peek().is_none().then_some((tree, start))
}

/// Whether the text is free of document markers, and of characters that YAML forbids or takes for rare line breaks.
fn is_ordinary(text: &str) -> bool {
    let bytes = text.as_bytes();
    // A fold has no early exit, so it is vectorised.
    let is_simple = bytes.iter().fold(true, |all, byte| all & ((b' '..=b'~').contains(byte) | (*byte == b'\n')));
    let is_allowed = |(at, character)| match character {
        '\r' => bytes.get(at + 1) == Some(&b'\n'),
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => false,
        _ => matches!(character, '\n' | '\t') || !character.is_control(),
    };
    (is_simple || text.char_indices().all(is_allowed))
        && !text.starts_with("---")
        && !text.starts_with("...")
        && memmem::find(bytes, b"\n---").is_none()
        && memmem::find(bytes, b"\n...").is_none()
}

/// Each method for a block's value leaves `at` on the first token of a later line, or at the end.
struct Parser<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    depth: usize,
    is_json: bool,
}

impl Parser<'_> {
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    fn peek(&self) -> Option<u8> {
        self.byte(self.at)
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), None | Some(b' ' | b'\n' | b'\r'))
    }

    fn is_at_dash(&self) -> bool {
        self.peek() == Some(b'-') && self.is_blank(self.at + 1)
    }

    /// The column of the next token, counted from 1, or 0 at the end.
    fn column(&self) -> usize {
        if self.at < self.text.len() { self.at - self.line_start + 1 } else { 0 }
    }

    /// Steps over spaces, line breaks and comments. Returns whether the line has ended.
    fn skip(&mut self) -> bool {
        let line_start = self.line_start;
        loop {
            match self.peek() {
                Some(b' ' | b'\r') => self.at += 1,
                Some(b'\n') => {
                    self.at += 1;
                    self.line_start = self.at;
                }
                Some(b'#') if self.at == self.line_start || self.is_blank(self.at - 1) => {
                    self.at = self.line_end(self.at)
                }
                Some(_) => return self.line_start != line_start,
                None => return true,
            }
        }
    }

    fn line_end(&self, from: usize) -> usize {
        let rest = self.text.as_bytes().get(from..).unwrap_or_default();
        from + memchr::memchr(b'\n', rest).unwrap_or(rest.len())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let tree = if self.depth <= MAX_DEPTH { read(self) } else { None };
        self.depth -= 1;
        tree
    }

    /// A value where a block may start. `parent` is the column of the enclosing block.
    fn block<T: Tree>(&mut self, parent: usize) -> Option<T> {
        if self.is_at_dash() {
            return self.nested(Self::block_list);
        }
        let (start, line_start, column) = (self.at, self.line_start, self.column());
        if let Some(key) = self.key(false) {
            return self.nested(|parser| parser.block_map(column, start, key));
        }
        (self.at, self.line_start) = (start, line_start);
        self.leaf(parent)
    }

    fn block_list<T: Tree>(&mut self) -> Option<T> {
        let column = self.column();
        let mut items = Vec::new();
        while self.column() == column && self.is_at_dash() {
            self.at += 1;
            let after = self.at;
            self.skip();
            items.push(if self.column() > column { self.block(column)? } else { T::scalar(after, Value::Null) });
        }
        (self.column() <= column).then(|| T::list(items))
    }

    fn block_map<T: Tree>(&mut self, column: usize, start: usize, mut key: String) -> Option<T> {
        let mut fields = T::Fields::default();
        let mut key_at = start;
        loop {
            let after = self.at;
            let value = if !self.skip() {
                self.leaf(column)?
            } else if self.column() > column || (self.column() == column && self.is_at_dash()) {
                self.block(column)?
            } else {
                T::scalar(after, Value::Null)
            };
            if !T::insert(&mut fields, key_at, key, value) || self.column() > column {
                return None;
            }
            if self.column() < column {
                return Some(T::map(Some(start), fields));
            }
            key_at = self.at;
            key = self.key(false)?;
        }
    }

    /// A block's value that is no block itself.
    fn leaf<T: Tree>(&mut self, parent: usize) -> Option<T> {
        let start = self.at;
        let tree = match self.peek()? {
            b'|' | b'>' => return Some(T::scalar(start, Value::String(self.block_scalar(parent)?))),
            b'[' | b'{' | b'"' | b'\'' => self.flow()?,
            _ => T::scalar(start, self.plain_lines(parent)?),
        };
        self.skip().then_some(tree)
    }

    /// A string key, and its `:`.
    fn key(&mut self, in_flow: bool) -> Option<String> {
        let (start, line_start) = (self.at, self.line_start);
        let is_quoted = matches!(self.peek()?, b'"' | b'\'');
        let key = if is_quoted {
            self.quoted()?
        } else {
            let text = self.plain(in_flow)?;
            match self.resolve(text)? {
                Value::String(key) if key != "<<" => key,
                _ => return None,
            }
        };
        let is_key = self.peek()? == b':' && ((in_flow && is_quoted) || self.is_blank(self.at + 1));
        self.at += 1;
        (is_key && self.line_start == line_start && self.at - start <= MAX_KEY_BYTES).then_some(key)
    }

    fn flow<T: Tree>(&mut self) -> Option<T> {
        let start = self.at;
        match self.peek()? {
            b'[' => {
                let mut items = Vec::new();
                self.flow_members(b']', |parser| parser.flow().map(|item| items.push(item)))?;
                Some(T::list(items))
            }
            b'{' => {
                let mut fields = T::Fields::default();
                let mut first = None;
                self.flow_members(b'}', |parser| {
                    let key_at = parser.at;
                    first = first.or(Some(key_at));
                    let key = parser.key(true)?;
                    parser.skip();
                    T::insert(&mut fields, key_at, key, parser.flow()?).then_some(())
                })?;
                Some(T::map(first, fields))
            }
            b'"' | b'\'' => Some(T::scalar(start, Value::String(self.quoted()?))),
            _ => {
                let text = self.plain(true)?;
                Some(T::scalar(start, self.resolve(text)?))
            }
        }
    }

    fn flow_members(&mut self, close: u8, mut member: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.at += 1;
        self.nested(|parser| {
            parser.skip();
            while parser.peek()? != close {
                member(parser)?;
                parser.skip();
                if parser.peek()? == b',' {
                    parser.at += 1;
                    parser.skip();
                } else if parser.peek()? != close {
                    return None;
                }
            }
            parser.at += 1;
            Some(())
        })
    }
}
