//! Cuts a stream into documents where kubectl does, without parsing them, and holds one at a time.

use std::io::{self, Read};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::origin::Syntax;
use super::source::Position;
use super::{ErrorKind, MAX_DOCUMENT_BYTES, MAX_FILE_BYTES};

const BLOCK_BYTES: u64 = 64 << 10;
/// How much of a refused document is kept, to show where it starts.
const EXCERPT_BYTES: usize = 200;

/// The bytes of one document, and how to read them or why not to.
pub(super) struct Cut<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) position: Position,
    pub(super) syntax: Result<Syntax, ErrorKind>,
}

/// A stream that opens with `{` is JSON. Until two values have proved that, it may yet be YAML.
#[derive(Clone, Copy)]
enum Mode {
    Start,
    Json { values: usize },
    Yaml,
}

pub(super) struct Cutter<R> {
    /// It gives UTF-8.
    reader: R,
    has_ended: bool,
    buffer: Vec<u8>,
    /// How much of `buffer` has been cut off, and where in the stream the rest starts.
    taken: usize,
    position: Position,
    mode: Mode,
    /// Whether the rest starts with a document that was refused for its size.
    oversized: bool,
    separator: Finder<'static>,
}

impl<R: Read> Cutter<R> {
    pub(super) fn new(reader: R) -> Self {
        Self {
            reader,
            has_ended: false,
            buffer: Vec::new(),
            taken: 0,
            position: Position::default(),
            mode: Mode::Start,
            oversized: false,
            separator: Finder::new("\n---"),
        }
    }

    /// The next document. After an error there is none.
    pub(super) fn next(&mut self) -> io::Result<Option<Cut<'_>>> {
        if std::mem::take(&mut self.oversized) {
            self.skip_oversized()?;
        }
        let Some((length, syntax)) = self.measure()? else {
            return Ok(None);
        };
        let (length, syntax) = if length > MAX_DOCUMENT_BYTES {
            self.oversized = true;
            let first_line = self.rest().iter().take_while(|byte| byte.is_ascii() && **byte != b'\n');
            (first_line.take(EXCERPT_BYTES).count(), Err(ErrorKind::DocumentTooLarge))
        } else {
            (length, syntax)
        };
        let position = self.position;
        Ok(Some(Cut { bytes: self.take(length), position, syntax }))
    }

    /// Steps to the next document and finds its length, or any length past the limit.
    fn measure(&mut self) -> io::Result<Option<(usize, Result<Syntax, ErrorKind>)>> {
        let mut syntax = Syntax::Yaml;
        if !matches!(self.mode, Mode::Yaml) {
            let blank = self.length_until(0, |rest| rest.iter().position(|byte| !is_blank(*byte)))?;
            let values = if let Mode::Json { values } = self.mode { values } else { 0 };
            let is_object = self.rest().get(blank) == Some(&b'{');
            if values >= 2 || is_object {
                if values >= 2 {
                    self.take(blank);
                }
                let length = self.json_length()?;
                let bytes = self.rest().get(..length).unwrap_or_default();
                if values >= 2 || length > MAX_DOCUMENT_BYTES || serde_json::from_slice::<IgnoredAny>(bytes).is_ok() {
                    self.mode = Mode::Json { values: values.saturating_add(1) };
                    return Ok((length > 0).then_some((length, Ok(Syntax::Json))));
                }
                syntax = Syntax::YamlLikeJson;
            }
            self.mode = Mode::Yaml;
        }
        // kubectl cuts at these lines before it parses, so a broken document cannot swallow the next.
        while self.has(3)? && self.position.column == 0 && self.rest().starts_with(b"---") {
            let length = self.length_until(0, |rest| memchr::memchr(b'\n', rest).map(|at| at + 1))?;
            let after = self.rest().get(3..length).unwrap_or_default();
            if length > MAX_DOCUMENT_BYTES || String::from_utf8_lossy(after).trim().starts_with(|first| first != '#') {
                let problem = "only a comment may follow the document separator `---`";
                return Ok(Some((length, Err(ErrorKind::Yaml(problem.to_owned())))));
            }
            self.take(length);
        }
        let separator = self.separator.clone();
        let length = self.length_until(3, |rest| separator.find(rest).map(|at| at + 1))?;
        Ok((length > 0).then_some((length, Ok(syntax))))
    }

    fn json_length(&mut self) -> io::Result<usize> {
        let mut value = JsonValue::default();
        self.length_until(0, |rest| value.end_in(rest))
    }

    /// Steps to the next `---`, or in JSON the next line that starts with `{`.
    fn skip_oversized(&mut self) -> io::Result<()> {
        let next = Finder::new(if matches!(self.mode, Mode::Yaml) { "\n---" } else { "\n{" });
        let start = self.position.offset;
        while self.position.offset - start < MAX_FILE_BYTES {
            let found = next.find(self.rest()).into_iter().chain(self.separator.find(self.rest())).min();
            if let Some(at) = found {
                self.take(at + 1);
                return Ok(());
            }
            self.take(self.rest().len().saturating_sub(3));
            if !self.fill()? {
                self.take(self.rest().len());
                return Ok(());
            }
        }
        Err(io::Error::other(format!("no document ends within {} MiB", MAX_FILE_BYTES >> 20)))
    }

    /// Reads on until `find` gives an offset, the stream ends or the limit is passed. `find` sees each byte once, but
    /// for the last `overlap` of a block.
    fn length_until(&mut self, overlap: usize, mut find: impl FnMut(&[u8]) -> Option<usize>) -> io::Result<usize> {
        let mut from = 0;
        loop {
            if let Some(at) = find(self.rest().get(from..).unwrap_or_default()) {
                return Ok(from + at);
            }
            from = self.rest().len().saturating_sub(overlap);
            if from > MAX_DOCUMENT_BYTES || !self.fill()? {
                return Ok(self.rest().len());
            }
        }
    }

    fn has(&mut self, length: usize) -> io::Result<bool> {
        while self.rest().len() < length && self.fill()? {}
        Ok(self.rest().len() >= length)
    }

    fn rest(&self) -> &[u8] {
        self.buffer.get(self.taken..).unwrap_or_default()
    }

    fn take(&mut self, length: usize) -> &[u8] {
        let bytes = self.buffer.get(self.taken..self.taken + length).unwrap_or_default();
        self.taken += length;
        self.position.advance(bytes);
        bytes
    }

    fn fill(&mut self) -> io::Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        if self.has_ended {
            return Ok(false);
        }
        // The room that a long document took is not held for the rest of the stream.
        if self.buffer.len() < self.buffer.capacity() / 8 {
            self.buffer.shrink_to(4 * BLOCK_BYTES as usize);
        }
        self.buffer.reserve(BLOCK_BYTES as usize);
        self.has_ended = self.reader.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.buffer)? < BLOCK_BYTES as usize;
        Ok(true)
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// Follows the brackets and strings of a JSON value to its end, or to where it is certainly broken.
#[derive(Default)]
struct JsonValue {
    depth: usize,
    in_string: bool,
    escaped: bool,
    at_line_start: bool,
    /// The last byte that is neither blank nor within a string.
    last: Option<u8>,
}

impl JsonValue {
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            if self.in_string && byte != b'\n' {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                continue;
            }
            let at_line_start = std::mem::replace(&mut self.at_line_start, byte == b'\n');
            (self.in_string, self.escaped) = (byte == b'"', false);
            match byte {
                _ if is_blank(byte) => continue,
                // No value can stand here, so this is the next document, and the one before it was cut short.
                b'{' | b'-' if at_line_start && !matches!(self.last, None | Some(b'[' | b',' | b':')) => {
                    return Some(at);
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth == 1 => return Some(at + 1),
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.last = Some(byte);
        }
        None
    }
}
