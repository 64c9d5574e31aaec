//! Where an expression's brackets and comments are. The parser gives one token for each node; this gives the rest.

use std::ops::Range;

pub(super) struct Layout {
    /// The source, with each comment blanked and each byte of a string literal made a quote.
    masked: Vec<u8>,
    /// How many brackets are open before each byte, and at the end.
    depths: Vec<usize>,
}

impl Layout {
    pub(super) fn new(source: &str) -> Layout {
        let masked = mask(source.as_bytes());
        let mut depths = vec![0];
        let mut depth: usize = 0;
        for byte in &masked {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depths.push(depth);
        }
        Layout { masked, depths }
    }

    pub(super) fn depth(&self, offset: usize) -> usize {
        self.depths.get(offset).copied().unwrap_or(0)
    }

    /// The first bracket that leaves `depth` of them open.
    pub(super) fn first_at_depth(&self, depth: usize) -> Option<usize> {
        self.depths.iter().position(|open| *open == depth)?.checked_sub(1)
    }

    /// The innermost bracket that is never closed.
    pub(super) fn unclosed(&self) -> Option<usize> {
        let open = self.depth(self.masked.len());
        self.depths.iter().rposition(|depth| *depth < open)
    }

    /// Widens `span` until it takes in both halves of each bracket opened deeper than `anchor`.
    pub(super) fn balance(&self, mut span: Range<usize>, anchor: usize) -> Range<usize> {
        let depth = self.depth(anchor);
        while span.start > 0 && self.depth(span.start) > depth {
            span.start -= 1;
        }
        while span.end < self.masked.len() && self.depth(span.end) > depth {
            span.end += 1;
        }
        span
    }

    /// The end of the last token before `offset`.
    pub(super) fn end_before(&self, offset: usize) -> usize {
        let before = self.masked.get(..offset).unwrap_or(&self.masked);
        before.trim_ascii_end().len()
    }

    /// The name that ends last before `offset`.
    pub(super) fn name_before(&self, offset: usize, name: &str) -> Range<usize> {
        let end = self.end_before(offset);
        end.saturating_sub(name.trim_start_matches('.').len())..end
    }

    /// The same for a name that may have space around its dots.
    pub(super) fn dotted_name_before(&self, offset: usize, name: &str) -> Range<usize> {
        let mut parts = name.rsplit('.');
        let last = self.name_before(offset, parts.next().unwrap_or_default());
        let before_dot = |start: usize, part| self.name_before(self.end_before(start).saturating_sub(1), part).start;
        parts.fold(last.start, before_dot)..last.end
    }

    /// The field name that follows the dot at `offset`.
    pub(super) fn name_after(&self, offset: usize, name: &str) -> Range<usize> {
        let after = self.masked.get(offset..).unwrap_or_default();
        let start = offset + after.iter().position(is_word).unwrap_or(0);
        start..start + name.len()
    }

    /// The word, number or string that starts at `offset`; empty if something else does.
    pub(super) fn word_at(&self, offset: usize) -> Range<usize> {
        let after = self.masked.get(offset..).unwrap_or_default();
        offset..offset + after.iter().take_while(|byte| is_word(byte) || **byte == b'"').count()
    }
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn mask(source: &[u8]) -> Vec<u8> {
    let mut masked = Vec::with_capacity(source.len());
    while let Some(rest @ [first, ..]) = source.get(masked.len()..) {
        let (length, fill): (usize, u8) = match rest {
            [b'/', b'/', ..] => (rest.iter().take_while(|byte| **byte != b'\n').count(), b' '),
            [b'"' | b'\'', ..] => (string_length(rest, *first, matches!(masked.last(), Some(b'r' | b'R'))), b'"'),
            _ => (1, *first),
        };
        masked.resize(masked.len() + length, fill);
    }
    masked
}

/// The length of the string literal that `text` starts with, or of as much of it as there is.
fn string_length(text: &[u8], quote: u8, raw: bool) -> usize {
    let triple = text.starts_with(&[quote; 3]);
    let delimiter: &[u8] = if triple { &[quote; 3] } else { &[quote] };
    let mut length = delimiter.len();
    while let Some(rest @ [first, ..]) = text.get(length..) {
        match first {
            _ if rest.starts_with(delimiter) => return length + delimiter.len(),
            b'\n' | b'\r' if !triple => return length,
            b'\\' if !raw => length += 2,
            _ => length += 1,
        }
    }
    text.len()
}
