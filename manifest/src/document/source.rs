//! The text of one file, and the lines and columns of its bytes.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use super::Template;

const BLOCK: usize = 256;

/// How many bytes and lines of a stream precede a point, and how many characters of its line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Position {
    pub(super) offset: usize,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Position {
    pub(super) fn advance(&mut self, mut bytes: &[u8]) {
        self.offset += bytes.len();
        if let Some(last) = memchr::memrchr(b'\n', bytes) {
            self.line += memchr::memchr_iter(b'\n', bytes).count();
            self.column = 0;
            bytes = bytes.get(last + 1..).unwrap_or_default();
        }
        self.column += characters(bytes);
    }
}

/// How many characters start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| !(0x80..0xc0).contains(*byte)).count()
}

/// A file's name and text, or with [`pieces`](super::pieces) the text of one of its documents.
pub struct SourceFile {
    /// The path as the user gave it, or the name given to inline text.
    pub name: String,
    /// The content as UTF-8, without a byte order mark. Every byte range in this module refers to it.
    pub text: String,
    pub(super) start: Position,
    template: Option<Template>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters precede each [`BLOCK`] of bytes.
    block_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// Names a text.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::part(name, text, Position::default())
    }

    /// Names the part of a stream that begins at `start`.
    pub(super) fn part(name: impl Into<String>, text: impl Into<String>, start: Position) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            start,
            template: None,
            line_starts: OnceLock::new(),
            block_starts: OnceLock::new(),
        }
    }

    pub(super) fn made_by(self, template: Option<Template>) -> Self {
        Self { template, ..self }
    }

    /// For a document of [`pieces`](super::pieces), the Helm template that a `# Source:` comment gives it.
    pub fn template(&self) -> Option<&Template> {
        self.template.as_ref()
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> usize {
        self.start.line + self.line_starts().partition_point(|start| *start <= offset)
    }

    /// The column, in characters counted from 1, of the byte at `offset`.
    pub fn column(&self, offset: usize) -> usize {
        let start = self.line_range(self.line(offset)).start;
        let end = self.text.floor_char_boundary(offset);
        let before = match self.text.as_bytes().get(start..end).unwrap_or_default() {
            near if near.len() <= BLOCK => characters(near),
            _ => self.characters_before(end) - self.characters_before(start),
        };
        before + 1 + if start == 0 { self.start.column } else { 0 }
    }

    /// Counts at most one block, so that the many diagnostics of one long line do not each go through it.
    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let counts = self.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += characters(block);
                Some(*total)
            });
            std::iter::once(0).chain(ends).collect()
        });
        let within = bytes.get(offset - offset % BLOCK..offset).unwrap_or_default();
        counts.get(offset / BLOCK).copied().unwrap_or_default() + characters(within)
    }

    /// The bytes of a line counted from 1, with its line break. Empty past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let line = line.saturating_sub(self.start.line);
        let start_of = |index| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start_of(line.saturating_sub(1))..start_of(line)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1)).collect()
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
        std::ptr::eq(self, other) || (self.name == other.name && self.start == other.start && self.text == other.text)
    }
}

impl Eq for SourceFile {}
