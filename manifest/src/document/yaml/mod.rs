//! Parses one YAML document into a tree, as kubectl understands it. Nothing outside this module knows serde_yaml.

mod anchors;
mod marks;
mod visitor;

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use serde::de::DeserializeSeed;

use super::ErrorKind;
use super::error::Fault;
use super::tree::Node;
use visitor::{Seed, State};

/// The scanner takes time quadratic in the depth of brackets, and runs to the end before any depth is counted.
const MAX_OPEN_BRACKETS: usize = 5_000;

/// The versions of go-yaml differ in what an unquoted scalar means, and in how `<<` merges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Kubectl,
    Gator,
}

/// Parses the document that `range` of `file` holds. An empty one is null.
pub(super) fn parse(file: &str, range: Range<usize>) -> Result<Node, Fault> {
    parse_as(Dialect::Kubectl, file, range)
}

pub(super) fn parse_as(dialect: Dialect, file: &str, range: Range<usize>) -> Result<Node, Fault> {
    let start: usize = range.start;
    let text: &str = file.get(range).unwrap_or_default();
    if let Some(at) = excess_bracket(text) {
        return Err(Fault { at: start + at, kind: ErrorKind::TooDeep });
    }
    let mut text: Cow<'_, str> = anchors::made_unique(text).map_err(|at: usize| Fault {
        at: start + at,
        kind: ErrorKind::Yaml("anchors are defined again too often; give each a name of its own".to_owned()),
    })?;
    // kubectl ends the last line, which a block scalar there shows.
    if !text.ends_with('\n') {
        text.to_mut().push('\n');
    }
    let text: &str = &text;
    let state: RefCell<State<'_>> = RefCell::new(State::new(text, start, dialect));
    Seed::root(&state).deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error: serde_yaml::Error| {
        let mut state: State<'_> = state.into_inner();
        let message: String = error.to_string();
        let at: usize = match (error.location(), message.rsplit_once(" at position ")) {
            (_, Some((_, offset))) if let Ok(offset) = offset.parse() => offset,
            (Some(location), _) => state.marks.offset(location.line(), location.column()),
            (None, _) => 0,
        };
        // A fault at the end of the text would otherwise be shown on the next document's first line.
        let at: usize = start + at.min(text.trim_end().len());
        match state.refusal {
            Some((place, kind)) => Fault { at: place.unwrap_or(at), kind },
            // kubectl would silently drop all but the first of these documents.
            None if message.contains("more than one document") && text.contains("\r---") => {
                Fault { at, kind: ErrorKind::Yaml("lines end in a bare carriage return; use LF or CRLF".to_owned()) }
            }
            None => Fault { at, kind: kind_of(&message, file.get(at..).and_then(|rest: &str| rest.chars().next())) },
        }
    })
}

/// serde_yaml's errors can be told apart only by their text.
fn kind_of(message: &str, found: Option<char>) -> ErrorKind {
    if message.starts_with("repetition limit") {
        ErrorKind::TooManyAliases
    } else if let Some(found) = found.filter(|_: &char| message.contains("cannot start any token")) {
        ErrorKind::Yaml(match found {
            '\t' => "a tab cannot indent; use spaces".to_owned(),
            '`' => "a backtick cannot start a value; quote it, or remove the Markdown fence".to_owned(),
            _ => format!("{found:?} cannot start a value; quote it"),
        })
    } else if message.contains("more than one document") {
        ErrorKind::Yaml("documents must be separated by a line that holds only `---`".to_owned())
    } else {
        ErrorKind::Yaml(marks::without_positions(message))
    }
}

fn excess_bracket(text: &str) -> Option<usize> {
    let mut open: usize = 0;
    text.bytes().position(|byte: u8| {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open > MAX_OPEN_BRACKETS
    })
}
