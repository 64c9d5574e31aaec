//! Parses one YAML document into a tree, as kubectl understands it. Nothing outside this module knows libyaml.

mod events;
mod input;
mod list;
mod loader;
mod scalar;

use std::ops::Range;

pub(super) use list::outline;
pub(super) use loader::Anchors;
use loader::Loader;

use super::error::ParseError;
use super::tree::Node;

/// The versions of go-yaml differ in what an unquoted scalar means, and in how `<<` merges.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Kubectl,
    Gator,
}

/// Parses the document that `range` of `file` holds. An empty one is null.
pub(super) fn parse(file: &str, range: Range<usize>) -> Result<Node, ParseError> {
    parse_as(Dialect::Kubectl, file, range)
}

pub(super) fn parse_as(dialect: Dialect, file: &str, range: Range<usize>) -> Result<Node, ParseError> {
    Loader::new(&input::Input::new(file, range), dialect, Anchors::new()).document()
}

/// Parses an item of a `List`, whose aliases may name these anchors of earlier items.
pub(super) fn parse_item(file: &str, range: Range<usize>, anchors: &Anchors) -> Result<Node, ParseError> {
    Loader::new(&input::Input::new(file, range), Dialect::Kubectl, anchors.clone()).document()
}
