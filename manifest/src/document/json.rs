//! Parses one JSON value into a tree, keeping offsets and repeated keys.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Value};

use super::error::ParseError;
use super::tree::{Entry, Fields, Node, Shape};
use super::{ErrorKind, MAX_DEPTH, MAX_VALUES, span};

/// Parses the value that `range` of `text` holds.
pub(super) fn parse(text: &str, range: Range<usize>) -> Result<Node, ParseError> {
    let start = range.start;
    let rest = text.get(range).unwrap_or_default().trim_end();
    let mut parser = Deserializer::from_str(rest);
    let cursor = Cursor { text, at: Cell::new(start), values: Cell::new(0), too_deep: Cell::new(None) };
    match (Seed { cursor: &cursor, depth: 0 }).deserialize(&mut parser).and_then(|node| parser.end().map(|()| node)) {
        Ok(node) => Ok(node),
        Err(_) if let Some(at) = cursor.too_deep.get() => Err(ParseError { at, kind: ErrorKind::TooDeep }),
        Err(_) if cursor.values.get() > MAX_VALUES => Err(ParseError { at: start, kind: ErrorKind::TooManyValues }),
        Err(error) => {
            let line_start: usize = rest.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let message = error.to_string();
            let problem: &str = message.rsplit_once(" at line ").map_or(&message, |(before, _): (&str, &str)| before);
            let at = start + line_start + error.column().saturating_sub(1);
            Err(ParseError { at, kind: ErrorKind::Json(problem.to_owned()) })
        }
    }
}

/// serde_json gives no offsets, so this steps over each token once serde_json has accepted it.
struct Cursor<'a> {
    text: &'a str,
    at: Cell<usize>,
    /// How many values and keys have been met.
    values: Cell<usize>,
    too_deep: Cell<Option<usize>>,
}

impl Cursor<'_> {
    /// Steps over the next scalar or bracket, and returns its offset.
    fn token(&self) -> usize {
        let rest = self.text.get(self.at.get()..).unwrap_or_default();
        let token = rest.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let start = self.text.len() - token.len();
        self.at.set(if token.starts_with(['{', '}', '[', ']']) {
            start + 1
        } else {
            span::token(self.text, start).end
        });
        start
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    cursor: &'a Cursor<'a>,
    depth: usize,
}

impl Seed<'_> {
    fn scalar<E>(self, value: impl Into<Value>) -> Result<Node, E> {
        Ok(Node { at: Some(self.cursor.token()), shape: Shape::Scalar(value.into()) })
    }

    /// Steps over an opening bracket. Returns its offset and the seed for what it holds.
    fn open<E: de::Error>(self) -> Result<(usize, Self), E> {
        let at = self.cursor.token();
        if self.depth >= MAX_DEPTH {
            self.cursor.too_deep.set(Some(at));
            return Err(E::custom(ErrorKind::TooDeep));
        }
        Ok((at, Self { depth: self.depth + 1, ..self }))
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.cursor.values.update(|values| values + 1);
        if self.cursor.values.get() > MAX_VALUES {
            return Err(de::Error::custom(ErrorKind::TooManyValues));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        self.scalar(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        // serde_json may round the last digit wrongly, and takes `-0` for a float; Go does neither.
        let at = self.cursor.token();
        let spelling = self.cursor.text.get(at..self.cursor.at.get()).unwrap_or_default();
        let value = if spelling == "-0" { Value::from(0) } else { Value::from(spelling.parse().unwrap_or(value)) };
        Ok(Node { at: Some(at), shape: Shape::Scalar(value) })
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (at, inner) = self.open()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        self.cursor.token();
        Ok(Node { at: Some(at), shape: Shape::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (at, inner) = self.open()?;
        let mut fields = Fields::default();
        while let Some(key) = access.next_key::<String>()? {
            let key_at = Some(self.cursor.token());
            self.cursor.values.update(|values| values + 1);
            fields.insert(key, Entry { key_at, node: access.next_value_seed(inner)?, merged: false });
        }
        self.cursor.token();
        Ok(Node { at: Some(at), shape: Shape::Map(fields) })
    }
}
