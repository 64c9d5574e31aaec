//! Builds the tree from events, with aliases and `<<`. It stops at the first event that is past a limit.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use libyaml_safer::{EventData, MappingStyle, ScalarStyle, SequenceStyle};
use serde_json::Value;

use super::events::{Event, Events};
use super::input::Input;
use super::{Dialect, scalar};
use crate::document::error::ParseError;
use crate::document::tree::{Entry, Fields, Node, Shape};
use crate::document::{ErrorKind, MAX_ALIASED_BYTES, MAX_ALIASED_VALUES, MAX_DEPTH, MAX_VALUES};

pub(in crate::document) type Anchors = HashMap<String, Arc<Anchored>>;

/// The node of an anchor, and the offset of that anchor.
pub(in crate::document) struct Anchored {
    pub(super) node: Node,
    pub(super) at: usize,
}

pub(super) struct Loader<'a> {
    pub(super) events: Events<'a>,
    dialect: Dialect,
    anchors: Anchors,
    /// The object that is being read may go no further than this range's end.
    pub(super) object: Range<usize>,
    /// The anchors from before that object which its aliases have named.
    pub(super) borrowed: Anchors,
    /// How many values and keys that object has so far, with the copies that anchors and aliases make.
    pub(super) values: usize,
    values_left: usize,
    bytes_left: usize,
}

/// Where a node stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    pub(super) depth: usize,
    pub(super) in_flow: bool,
}

fn invalid(at: usize, problem: &str) -> ParseError {
    ParseError { at, kind: ErrorKind::Yaml(problem.to_owned()) }
}

impl<'a> Loader<'a> {
    pub(super) fn new(input: &'a Input<'a>, dialect: Dialect, anchors: Anchors) -> Self {
        // What an item takes from its `List` was counted against the limits of the whole list.
        let (values_left, bytes_left) = match anchors.is_empty() {
            true => (input.range.len() + MAX_ALIASED_VALUES, 2 * input.range.len() + MAX_ALIASED_BYTES),
            false => (usize::MAX, usize::MAX),
        };
        let (events, object) = (Events::new(input), input.range.clone());
        Loader { events, dialect, anchors, object, borrowed: Anchors::new(), values: 0, values_left, bytes_left }
    }

    pub(super) fn document(mut self) -> Result<Node, ParseError> {
        let Some(root) = self.start()? else { return Ok(Node { at: None, shape: Shape::Scalar(Value::Null) }) };
        let node = self.node(root, Nesting::default())?;
        self.end()?;
        Ok(node)
    }

    /// The root's first event, unless the document is empty.
    pub(super) fn start(&mut self) -> Result<Option<Event>, ParseError> {
        // libyaml skips it, and go-yaml takes it for the first letter of a key.
        if let Some(at) = self.events.input.text.find("\n\u{feff}") {
            let problem = "a byte order mark stands within the document; remove it, or put `---` on the line above";
            return Err(invalid(self.events.input.offset(at as u64 + 1), problem));
        }
        loop {
            let event = self.events.next()?;
            match event.data {
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
                EventData::StreamEnd => return Ok(None),
                _ => return Ok(Some(event)),
            }
        }
    }

    /// kubectl would silently drop whatever follows the first document.
    pub(super) fn end(&mut self) -> Result<(), ParseError> {
        let is_marked = matches!(self.events.next()?.data, EventData::DocumentEnd { implicit: false });
        let problem = match self.events.next() {
            Ok(Event { data: EventData::StreamEnd, .. }) => return Ok(()),
            _ if self.events.input.text.contains("\r---") => "lines end in a bare carriage return; use LF or CRLF",
            Err(ParseError { at, .. }) if !is_marked => {
                return Err(invalid(at, "this is not part of the value above; check its indentation, or add `---`"));
            }
            _ => "documents must be separated by a line that holds only `---`",
        };
        Err(invalid(self.events.input.range.start, problem))
    }

    /// The node that starts with this event.
    pub(super) fn node(&mut self, event: Event, nesting: Nesting) -> Result<Node, ParseError> {
        let Event { data, range } = event;
        if range.end > self.object.end {
            return Err(ParseError { at: self.object.start, kind: ErrorKind::ObjectTooLarge });
        }
        self.count(1)?;
        let (anchor, node) = match data {
            EventData::Alias { anchor } => return self.alias(anchor, range.start, nesting),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let at = self.past_properties(&range);
                let value = self.scalar(value, style, tag.as_deref(), at..range.end, nesting)?;
                self.forget(anchor.as_deref());
                (anchor, Node { at: Some(at), shape: Shape::Scalar(value) })
            }
            EventData::SequenceStart { anchor, style, .. } => {
                self.forget(anchor.as_deref());
                (anchor, self.list(nesting.inner(style == SequenceStyle::Flow, range.start)?)?)
            }
            EventData::MappingStart { anchor, style, .. } => {
                self.forget(anchor.as_deref());
                (anchor, self.map(nesting.inner(style == MappingStyle::Flow, range.start)?)?)
            }
            _ => return Err(invalid(range.start, "did not find the expected value")),
        };
        if let Some(anchor) = anchor {
            self.charge(&node, nesting.depth, range.start)?;
            self.anchors.entry(anchor).or_insert_with(|| Arc::new(Anchored { node: node.clone(), at: range.start }));
        }
        Ok(node)
    }

    fn count(&mut self, values: usize) -> Result<(), ParseError> {
        self.values += values;
        if self.values > MAX_VALUES {
            return Err(ParseError { at: self.object.start, kind: ErrorKind::TooManyValues });
        }
        Ok(())
    }

    /// A name means its new node from that node's start.
    fn forget(&mut self, anchor: Option<&str>) {
        if let Some(anchor) = anchor {
            self.anchors.remove(anchor);
        }
    }

    fn alias(&mut self, name: String, at: usize, nesting: Nesting) -> Result<Node, ParseError> {
        let anchored = Arc::clone(self.anchors.get(&name).ok_or_else(|| invalid(at, "unknown anchor"))?);
        self.charge(&anchored.node, nesting.depth, at)?;
        if anchored.at < self.object.start {
            self.borrowed.entry(name).or_insert_with(|| Arc::clone(&anchored));
        }
        Ok(anchored.node.clone())
    }

    /// Counts a copy of a node against the limits.
    fn charge(&mut self, node: &Node, depth: usize, at: usize) -> Result<(), ParseError> {
        let bytes = match &node.shape {
            Shape::Scalar(value) => value.as_str().map_or(0, str::len),
            _ if depth >= MAX_DEPTH => return Err(ParseError { at, kind: ErrorKind::TooDeep }),
            Shape::List(items) => items.iter().try_for_each(|item| self.charge(item, depth + 1, at)).map(|()| 0)?,
            Shape::Map(fields) => {
                fields.entries.values().try_for_each(|entry| self.charge(&entry.node, depth + 1, at))?;
                fields.entries.keys().chain(&fields.repeated).map(String::len).sum()
            }
        };
        let left = self.values_left.checked_sub(1).zip(self.bytes_left.checked_sub(bytes));
        (self.values_left, self.bytes_left) = left.ok_or(ParseError { at, kind: ErrorKind::TooManyAliases })?;
        self.count(1 + if let Shape::Map(fields) = &node.shape { fields.entries.len() } else { 0 })
    }

    /// The offset of a scalar's own text, after its anchor and tag. One that has no text keeps theirs.
    fn past_properties(&self, range: &Range<usize>) -> usize {
        let mut rest = self.events.input.file.get(range.clone()).unwrap_or_default();
        while rest.starts_with(['&', '!', '#']) {
            let end = if rest.starts_with('#') { rest.find('\n') } else { rest.find(char::is_whitespace) };
            rest = rest.get(end.unwrap_or(rest.len())..).unwrap_or_default().trim_start();
        }
        if rest.is_empty() { range.start } else { range.end - rest.len() }
    }

    fn scalar(
        &self,
        value: String,
        style: ScalarStyle,
        tag: Option<&str>,
        range: Range<usize>,
        nesting: Nesting,
    ) -> Result<Value, ParseError> {
        let (at, spelling) = (range.start, self.events.input.file.get(range).unwrap_or_default());
        // libyaml takes these two, and go-yaml does not.
        match style {
            ScalarStyle::DoubleQuoted if let Some(offset) = escaped_slash(spelling) => {
                return Err(invalid(at + offset, "kubectl knows the escape `\\/` only in JSON; write `/`"));
            }
            ScalarStyle::Plain if nesting.in_flow && value.contains('?') => {
                return Err(invalid(at, "between brackets, kubectl takes no `?` in an unquoted value; quote it"));
            }
            _ => {}
        }
        let text = self.events.input.restore(value);
        if tag.is_none() && style != ScalarStyle::Plain {
            return Ok(text.into());
        }
        scalar::resolve(self.dialect, tag, text).map_err(|problem| invalid(at, problem))
    }

    fn list(&mut self, nesting: Nesting) -> Result<Node, ParseError> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            let event = self.events.next()?;
            if event.data == EventData::SequenceEnd {
                return Ok(Node { at: items.first().and_then(|first| first.at), shape: Shape::List(items) });
            }
            items.push(self.node(event, nesting)?);
        }
    }

    fn map(&mut self, nesting: Nesting) -> Result<Node, ParseError> {
        let (mut fields, mut at) = (Fields::default(), None);
        loop {
            let event = self.events.next()?;
            if event.data == EventData::MappingEnd {
                return Ok(Node { at, shape: Shape::Map(fields) });
            }
            let (key_at, key) = self.key(event, nesting)?;
            at = at.or(Some(key_at));
            let value = self.events.next()?;
            let node = self.node(value, nesting)?;
            match key {
                Some(key) => fields.insert(key, Entry { key_at: Some(key_at), node, merged: false }),
                None => self.merge(&mut fields, key_at, node)?,
            }
        }
    }

    /// A key's offset, and its text unless it is the `<<` that merges.
    pub(super) fn key(&mut self, mut event: Event, nesting: Nesting) -> Result<(usize, Option<String>), ParseError> {
        let start = event.range.start;
        if let EventData::Scalar { value, tag, style, plain_implicit, .. } = &mut event.data {
            if value == "<<" && (*plain_implicit || tag.as_deref().and_then(scalar::standard) == Some("merge")) {
                return Ok((start, None));
            }
            if let Some(key) =
                (tag.is_none() && *style == ScalarStyle::Plain).then(|| scalar::float_key(value)).flatten()
            {
                (*value, *style) = (key, ScalarStyle::SingleQuoted);
            }
        }
        let node = self.node(event, nesting)?;
        let at = node.at.unwrap_or(start);
        match node.shape {
            Shape::Scalar(Value::String(key)) => Ok((at, Some(key))),
            Shape::Scalar(Value::Null) => Err(invalid(at, "a key cannot be null; quote it")),
            Shape::Scalar(value) if value.is_u64() && !value.is_i64() => {
                Err(invalid(at, "a key cannot be so large a number; quote it"))
            }
            Shape::Scalar(value) => Ok((at, Some(value.to_string()))),
            Shape::List(_) | Shape::Map(_) => {
                Err(invalid(at, "a key cannot be a list or a map; is this an unrendered template?"))
            }
        }
    }

    fn merge(&self, fields: &mut Fields, at: usize, source: Node) -> Result<(), ParseError> {
        let sources = match source.shape {
            Shape::List(items) => items,
            Shape::Scalar(_) | Shape::Map(_) => vec![source],
        };
        // Of several maps, the first has the last word.
        for source in sources.into_iter().rev() {
            let Shape::Map(merged) = source.shape else {
                return Err(invalid(at, "`<<` takes a map or a list of maps"));
            };
            fields.repeated.extend(merged.repeated);
            for (key, entry) in merged.entries {
                let is_written = fields.entries.get(&key).is_some_and(|own| !own.merged);
                if !is_written || self.dialect == Dialect::Kubectl {
                    fields.insert(key, Entry { merged: true, ..entry });
                }
            }
        }
        Ok(())
    }
}

impl Nesting {
    /// The level of what a list or map holds that starts `at` this one.
    pub(super) fn inner(self, is_flow: bool, at: usize) -> Result<Self, ParseError> {
        if self.depth >= MAX_DEPTH {
            return Err(ParseError { at, kind: ErrorKind::TooDeep });
        }
        Ok(Nesting { depth: self.depth + 1, in_flow: self.in_flow || is_flow })
    }
}

fn escaped_slash(spelling: &str) -> Option<usize> {
    let is_escape =
        |at: &usize| spelling.as_bytes()[..*at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0;
    memchr::memmem::find_iter(spelling.as_bytes(), "\\/").find(is_escape)
}
