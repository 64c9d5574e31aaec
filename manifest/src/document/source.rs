//! The text of one file, and the lines and columns of its bytes.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

/// A file's name and text.
pub struct SourceFile {
    /// The path as the user gave it, or the name given to inline text.
    pub name: String,
    /// The content as UTF-8, without a byte order mark. Every byte range in this module refers to it.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// Names a text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|start: &usize| *start <= offset)
    }

    /// The column, in characters counted from 1, of the byte at `offset`.
    pub fn column(&self, offset: usize) -> usize {
        let start: usize = self.line_range(self.line(offset)).start;
        self.text.get(start..self.text.floor_char_boundary(offset)).map_or(0, |before: &str| before.chars().count()) + 1
    }

    /// The bytes of a line counted from 1, with its line break. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start_of(line.saturating_sub(1))..start_of(line)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _): (usize, &str)| at + 1)).collect()
        })
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SourceFile").field("name", &self.name).finish_non_exhaustive()
    }
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.name == other.name && self.text == other.text)
    }
}

impl Eq for SourceFile {}
