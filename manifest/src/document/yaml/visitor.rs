//! Builds the tree from serde_yaml's events: offsets, YAML 1.1 scalars, `<<`, and the limits on depth and aliases.
//!
//! serde_yaml tells a position only in an error. So a scalar whose address does not give it away is set aside and
//! refused; the seed then reads the position from the error, drops the error, and parsing goes on.

use std::cell::RefCell;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::{self, DeserializeSeed, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::Value;

use super::Dialect;
use super::marks::Marks;
use crate::document::tree::{Entry, Fields, Node, Shape};
use crate::document::{ErrorKind, MAX_ALIASED_BYTES, MAX_ALIASED_VALUES, MAX_DEPTH, gator, plain, span};

/// What the seeds of one document share.
pub(super) struct State<'a> {
    text: &'a str,
    /// The offset of `text` in its file.
    start: usize,
    dialect: Dialect,
    /// Whether the text may hold a standard tag, which only a scalar's position reveals.
    has_tags: bool,
    values_left: usize,
    bytes_left: usize,
    set_aside: Option<Value>,
    pub(super) marks: Marks<'a>,
    /// Why parsing was stopped, and where if the parser's own position would not do.
    pub(super) refusal: Option<(Option<usize>, ErrorKind)>,
}

impl<'a> State<'a> {
    pub(super) fn new(text: &'a str, start: usize, dialect: Dialect) -> Self {
        Self {
            text,
            start,
            dialect,
            has_tags: text.contains("!!"),
            values_left: text.len() + MAX_ALIASED_VALUES,
            bytes_left: 2 * text.len() + MAX_ALIASED_BYTES,
            set_aside: None,
            marks: Marks::new(text),
            refusal: None,
        }
    }

    /// The offset in the file of a string that the parser borrowed, if it is certainly an untagged plain scalar.
    fn plain_offset(&self, scalar: &str) -> Option<usize> {
        let offset: usize = scalar.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        let quoted: bool = self.text.get(offset + scalar.len()..)?.starts_with(['"', '\'']);
        (!quoted && !self.has_tags).then_some(self.start + offset)
    }

    fn resolve(&self, plain: &str) -> Option<Value> {
        match self.dialect {
            Dialect::Kubectl => plain::resolve(plain),
            Dialect::Gator => gator::resolve(plain),
        }
    }

    fn is_quoted_or_block(&self, at: usize) -> bool {
        self.text.get(at - self.start..).is_some_and(|rest: &str| rest.starts_with(['"', '\'', '|', '>']))
    }

    /// Skips the anchor and tag at `offset` of the text. Returns the scalar's own offset in the file, and its tag.
    fn past_properties(&self, offset: usize) -> (usize, Option<&'a str>) {
        let mut rest: &'a str = self.text.get(offset..).unwrap_or_default();
        let mut tag: Option<&'a str> = None;
        while rest.starts_with(['&', '!', '#']) {
            let end: Option<usize> =
                if rest.starts_with('#') { rest.find('\n') } else { rest.find(char::is_whitespace) };
            let (property, after): (&str, &str) = rest.split_at(end.unwrap_or(rest.len()));
            if property.starts_with('!') {
                tag = Some(property);
            }
            rest = after.trim_start();
        }
        // The last line break may not be in the file.
        (self.start + self.text.len().saturating_sub(rest.len().max(1)), tag)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Seed<'s, 'a> {
    state: &'s RefCell<State<'a>>,
    depth: usize,
    /// Whether the value has a tag of the writer's own, such as the `!has(x)` of an unquoted expression.
    tagged: bool,
}

impl<'s, 'a> Seed<'s, 'a> {
    pub(super) fn root(state: &'s RefCell<State<'a>>) -> Self {
        Self { state, depth: 0, tagged: false }
    }

    fn refuse<E: de::Error>(self, at: Option<usize>, kind: ErrorKind) -> E {
        let error: E = E::custom(&kind);
        self.state.borrow_mut().refusal = Some((at, kind));
        error
    }

    fn invalid<E: de::Error>(self, at: Option<usize>, problem: &str) -> E {
        self.refuse(at, ErrorKind::Yaml(problem.to_owned()))
    }

    /// Counts one value, which holds `bytes` of text, against the limits on aliases.
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left: Option<(usize, usize)> = {
            let state: &State<'_> = &self.state.borrow();
            state.values_left.checked_sub(1).zip(state.bytes_left.checked_sub(bytes))
        };
        let left: (usize, usize) = left.ok_or_else(|| self.refuse(None, ErrorKind::TooManyAliases))?;
        let state: &mut State<'_> = &mut self.state.borrow_mut();
        (state.values_left, state.bytes_left) = left;
        Ok(())
    }

    fn descend<E: de::Error>(self) -> Result<Self, E> {
        self.spend(0)?;
        if self.depth >= MAX_DEPTH {
            return Err(self.refuse(None, ErrorKind::TooDeep));
        }
        Ok(Self { depth: self.depth + 1, tagged: false, ..self })
    }

    fn set_aside<E: de::Error>(self, value: impl Into<Value>) -> Result<Node, E> {
        let value: Value = value.into();
        self.spend(value.as_str().map_or(0, str::len))?;
        self.state.borrow_mut().set_aside = Some(value);
        Err(E::custom(""))
    }

    /// The node of a scalar that was set aside, given the text of the error that refused it.
    fn place<E: de::Error>(self, value: Value, error: &str) -> Result<Node, E> {
        let offset: usize = self.state.borrow_mut().marks.offset_in(error);
        let (at, tag): (usize, Option<&str>) = self.state.borrow().past_properties(offset);
        let value: Value = match value {
            Value::String(text) if tag == Some("!!binary") => {
                let Ok(bytes) = STANDARD.decode(text.replace(['\r', '\n'], "")) else {
                    return Err(self.invalid(Some(at), "the tag `!!binary` takes base64"));
                };
                Value::from(String::from_utf8_lossy(&bytes))
            }
            Value::String(text) if tag.is_none() && !self.state.borrow().is_quoted_or_block(at) => {
                self.state.borrow().resolve(&text).unwrap_or(Value::String(text))
            }
            // go-yaml drops a tag that it does not know, and takes what follows as a string.
            Value::Null if self.tagged => {
                let at: usize = self.state.borrow().start + offset;
                return Ok(Node { at: Some(at), shape: Shape::Scalar(Value::from("")) });
            }
            Value::Bool(_) | Value::Number(_) if self.tagged => Value::String(value.to_string()),
            // Past 64 bits a decimal integer is a float, but one in another base, such as a hash, is a string.
            Value::Number(number) if number.is_f64() => {
                let state: &State<'_> = &self.state.borrow();
                let spelling: &str = state.text.get(span::token(state.text, at - state.start)).unwrap_or_default();
                if spelling.contains(['x', 'o', 'b']) { Value::from(spelling) } else { Value::Number(number) }
            }
            value => value,
        };
        Ok(Node { at: Some(at), shape: Shape::Scalar(value) })
    }

    fn is_merge_key(self, key: &Node) -> bool {
        key.text() == Some("<<") && key.at.is_some_and(|at: usize| !self.state.borrow().is_quoted_or_block(at))
    }

    fn merge<E: de::Error>(self, fields: &mut Fields, key_at: Option<usize>, source: Node) -> Result<(), E> {
        let sources: Vec<Node> = match source.shape {
            Shape::List(items) => items,
            Shape::Scalar(_) | Shape::Map(_) => vec![source],
        };
        // Of several maps, the first has the last word.
        for source in sources.into_iter().rev() {
            let Shape::Map(merged) = source.shape else {
                return Err(self.invalid(key_at, "`<<` takes a map or a list of maps"));
            };
            fields.repeated.extend(merged.repeated);
            for (key, entry) in merged.entries {
                let is_written = fields.entries.get(&key).is_some_and(|own| !own.merged);
                if !is_written || self.state.borrow().dialect == Dialect::Kubectl {
                    fields.insert(key, Entry { merged: true, ..entry });
                }
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_, '_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self).or_else(|error: D::Error| {
            let set_aside: Option<Value> = self.state.borrow_mut().set_aside.take();
            match set_aside {
                Some(value) => self.place(value, &error.to_string()),
                None => Err(error),
            }
        })
    }
}

impl<'de> Visitor<'de> for Seed<'_, '_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node { at: None, shape: Shape::Scalar(Value::Null) })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        // Refusing the root would hide a syntax error that follows it, and with it the rest of the document.
        if self.depth == 0 { self.visit_none() } else { self.set_aside(Value::Null) }
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.set_aside(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.set_aside(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.set_aside(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node, E> {
        self.set_aside(value as f64)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        self.set_aside(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.set_aside(plain::float(value).ok_or_else(|| self.invalid(None, "JSON has no infinity or NaN"))?)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node, E> {
        self.set_aside(value)
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<Node, E> {
        let at: Option<usize> = self.state.borrow().plain_offset(value);
        if at.is_none() || self.tagged {
            return self.set_aside(value);
        }
        self.spend(value.len())?;
        Ok(Node { at, shape: Shape::Scalar(self.state.borrow().resolve(value).unwrap_or_else(|| Value::from(value))) })
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Node, A::Error> {
        let (_, content): (IgnoredAny, A::Variant) = access.variant()?;
        content.newtype_variant_seed(Self { tagged: true, ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inner: Self = self.descend()?;
        let mut items: Vec<Node> = Vec::new();
        while let Some(item) = access.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node { at: items.first().and_then(|first: &Node| first.at), shape: Shape::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inner: Self = self.descend()?;
        let mut fields: Fields = Fields::default();
        let mut at: Option<usize> = None;
        while let Some(key) = access.next_key_seed(inner)? {
            at = at.or(key.at);
            let node: Node = access.next_value_seed(inner)?;
            if self.is_merge_key(&key) {
                self.merge(&mut fields, key.at, node)?;
                continue;
            }
            let name: String = match key.shape {
                Shape::Scalar(Value::String(name)) => name,
                Shape::Scalar(value @ (Value::Bool(_) | Value::Number(_))) => value.to_string(),
                Shape::Scalar(_) => return Err(self.invalid(key.at, "a key cannot be null; quote it")),
                Shape::List(_) | Shape::Map(_) => {
                    return Err(
                        self.invalid(key.at, "a key cannot be a list or a map; is this an unrendered template?")
                    );
                }
            };
            fields.insert(name, Entry { key_at: key.at, node, merged: false });
        }
        Ok(Node { at, shape: Shape::Map(fields) })
    }
}
