//! Cuts a stream into JSON documents without parsing them, so that a broken one costs one answer and no more.
//!
//! A document ends where its brackets balance. One whose brackets never do ends before the next line that starts in
//! the first column with something that cannot continue it. Whether a document is valid is the runtime's to say.
//!
//! A line that is valid JSON is always one document. So a caller that validates anyway can try [`Frames::peek_line`]
//! first, which spares the scan.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use crate::failure::Failure;

/// One document, cut short at the limit.
pub(super) struct Frame<'a> {
    pub(super) bytes: &'a [u8],
    /// The line of the stream where it starts, from 1.
    pub(super) line: u64,
}

/// The documents of a stream. It never waits for input past the end of a balanced document.
pub(super) struct Frames<R> {
    input: BufReader<R>,
    limit: usize,
    kept: Vec<u8>,
    line: u64,
}

impl<R: Read> Frames<R> {
    /// Keeps at most `limit` bytes of each document and discards the rest.
    pub(super) fn new(input: BufReader<R>, limit: usize) -> Self {
        Self { input, limit, kept: Vec::new(), line: 1 }
    }

    /// The next line, if all of it has been read and it may be one object. It never reads.
    pub(super) fn peek_line(&self) -> Option<&[u8]> {
        // Only at the start of a line, or each of the documents that share one would have the rest of it tried.
        let rest = self.input.buffer().strip_prefix(b"\r").unwrap_or(self.input.buffer()).strip_prefix(b"\n")?;
        let line = &rest[..memchr::memchr(b'\n', rest)?];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        (matches!(line, [b'{', .., b'}']) && line.len() < self.limit).then_some(line)
    }

    /// Passes the line of this length that [`Frames::peek_line`] gave, which has proved to be valid JSON.
    pub(super) fn pass_line(&mut self, length: usize) {
        let line_break = if self.input.buffer().starts_with(b"\r") { 2 } else { 1 };
        self.input.consume(line_break + length);
        self.line += 1;
    }

    /// Calls `before_read` before each read of the stream, since that can block.
    pub(super) fn next(
        &mut self,
        mut before_read: impl FnMut() -> Result<(), Failure>,
    ) -> Result<Option<Frame<'_>>, Failure> {
        self.kept.clear();
        let mut scanner = Scanner::default();
        let mut line = self.line;
        loop {
            if self.input.buffer().is_empty() {
                before_read()?;
            }
            let chunk = match self.input.fill_buf() {
                Ok([]) => break,
                Ok(chunk) => chunk,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(Failure::cannot("read standard input", error)),
            };
            let blank = if self.kept.is_empty() { chunk.len() - chunk.trim_ascii_start().len() } else { 0 };
            let (before, rest) = chunk.split_at(blank);
            let end = scanner.find_end(rest);
            let taken = &rest[..end.unwrap_or(rest.len())];
            line += count_lines(before);
            self.line += count_lines(before) + count_lines(taken);
            self.kept.extend_from_slice(&taken[..taken.len().min(self.limit - self.kept.len())]);
            let consumed = blank + taken.len();
            self.input.consume(consumed);
            if end.is_some() {
                break;
            }
        }
        // A line break after a truncated document would be reported as the fault, in place of the truncation.
        let bytes = if self.kept.len() < self.limit { self.kept.trim_ascii_end() } else { &self.kept };
        Ok((!bytes.is_empty()).then_some(Frame { bytes, line }))
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

#[derive(Clone, Copy, Default, PartialEq)]
enum ScanState {
    #[default]
    Start,
    Structure,
    LineStart,
    Text,
    Escape,
    /// What is left of a line that cannot be a review.
    Junk,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Layout {
    #[default]
    OneLine,
    Indented,
    /// Keys start in the first column, so nested values may too.
    FlushLeft,
}

#[derive(Default)]
struct Scanner {
    state: ScanState,
    layout: Layout,
    depth: u64,
    /// The last byte outside strings that was not blank.
    previous: u8,
}

impl Scanner {
    /// How many bytes of `chunk` finish the document, or `None` when it goes on.
    fn find_end(&mut self, chunk: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            if self.state == ScanState::Text {
                at += chunk[at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n'))?;
            }
            let byte = *chunk.get(at)?;
            match (self.state, byte) {
                (ScanState::Junk, b'\n') => return Some(at),
                (ScanState::Junk, _) => {}
                (ScanState::Text | ScanState::Escape, b'\n') if self.layout == Layout::OneLine => return Some(at),
                (_, b'\n') => self.state = ScanState::LineStart,
                (ScanState::Text, b'\\') => self.state = ScanState::Escape,
                (ScanState::Text, _) => self.state = ScanState::Structure,
                (ScanState::Escape, _) => self.state = ScanState::Text,
                (ScanState::LineStart, b'\r') => {}
                (ScanState::LineStart, _) if !self.continues_with(byte) => return Some(at),
                (ScanState::Start, _) if !matches!(byte, b'{' | b'[') => self.state = ScanState::Junk,
                (ScanState::Start | ScanState::Structure | ScanState::LineStart, _) => {
                    self.read_structure(byte);
                    if self.depth == 0 {
                        if may_follow_document(&chunk[at + 1..]) {
                            return Some(at + 1);
                        }
                        self.state = ScanState::Junk;
                    }
                }
            }
            at += 1;
        }
    }

    /// Whether a line that starts with `byte` belongs to the open document.
    fn continues_with(&self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'"' | b'}' | b']' | b',' | b':')
            || self.layout == Layout::FlushLeft && matches!(self.previous, b'[' | b',' | b':')
    }

    fn read_structure(&mut self, byte: u8) {
        if self.state == ScanState::LineStart && self.layout != Layout::FlushLeft {
            self.layout = if byte == b'"' { Layout::FlushLeft } else { Layout::Indented };
        }
        self.state = if byte == b'"' { ScanState::Text } else { ScanState::Structure };
        match byte {
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            self.previous = byte;
        }
    }
}

/// Anything else on the line means that the brackets balanced by accident.
fn may_follow_document(rest: &[u8]) -> bool {
    matches!(rest.iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r')), None | Some(b'\n' | b'{'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cuts with and without trying whole lines, which must come to the same.
    fn cut(input: &str, chunk: usize, limit: usize) -> Vec<(u64, String)> {
        let [scanned, tried] = [false, true].map(|tries_lines| {
            let mut frames = Frames::new(BufReader::with_capacity(chunk, input.as_bytes()), limit);
            let mut found = Vec::new();
            loop {
                let is_valid =
                    |line: &&[u8]| tries_lines && [&b"{}"[..], b"{\"a\":[1]}", b"{\"a\":      1}"].contains(line);
                if let Some(line) = frames.peek_line().filter(is_valid).map(<[u8]>::to_vec) {
                    frames.pass_line(line.len());
                    found.push((frames.line, String::from_utf8(line).unwrap()));
                } else if let Ok(Some(frame)) = frames.next(|| Ok(())) {
                    found.push((frame.line, String::from_utf8_lossy(frame.bytes).into_owned()));
                } else {
                    return found;
                }
            }
        });
        assert_eq!(scanned, tried);
        scanned
    }

    #[test]
    fn a_line_is_offered_only_from_its_start_and_once_all_of_it_is_read() {
        for (input, line) in
            [("{}\n{1}\n", Some("{1}")), ("{}\r\n{1}\r\n", Some("{1}")), ("{}{1}\n", None), ("{}\n{1}", None)]
        {
            let mut frames = Frames::new(BufReader::new(input.as_bytes()), 100);
            assert!(matches!(frames.next(|| Ok(())), Ok(Some(_))));
            assert_eq!(frames.peek_line(), line.map(str::as_bytes), "{input:?}");
        }
    }

    #[test]
    fn the_caller_is_told_before_each_read_and_at_no_other_time() {
        let mut frames = Frames::new(BufReader::with_capacity(7, &b"{}\n{}\n{}\n"[..]), 100);
        let reads = [(); 4].map(|()| {
            let mut reads = 0;
            let count = || {
                reads += 1;
                Ok(())
            };
            assert!(frames.next(count).is_ok());
            reads
        });
        assert_eq!(reads, [1, 0, 1, 1]);
    }

    #[test]
    fn documents_are_found_however_the_input_arrives() {
        let cases: &[&[&str]] = &[
            &[],
            &["{}", "{\"a\":[1]}"],
            &[r#"{"a":"}\"{\\"}"#, "{}"],
            &["{\n  \"a\": [\n    {}\n  ]\n}", "{\r\n\t\"b\": 1\r\n}"],
            &["{\n\"a\": [\n{\n\"b\": 1\n},\n2\n]\n}", "{}"],
            &["{\"a\":\"cut in a string", "{}"],
            &["{\"a\":\"cut in an escape\\", "{}"],
            &["{\"a\":", "{\"b\":[", "{}"],
            &["{\"a\":1", "not json {", "null", "[1]", "{}"],
            &["{\n  \"a\": \"unclosed,\n  \"b\": 1\n}", "{}"],
            &["{\n  \"a\": [", "{\n  \"b\": 1\n}"],
        ];
        for documents in cases {
            for separator in ["\n", "\r\n", "\n\n"] {
                for chunk in [1, 2, 7, 4096] {
                    let found = cut(&(documents.join(separator) + separator), chunk, 100);
                    let found: Vec<_> = found.iter().map(|(_, text)| text.as_str()).collect();
                    assert_eq!(&found, documents, "chunks of {chunk}");
                }
            }
        }
    }

    #[test]
    fn documents_may_share_a_line() {
        assert_eq!(cut("\n{}{} {}\n\n{}", 64, 100), [2, 2, 2, 4].map(|line| (line, "{}".to_owned())));
    }

    #[test]
    fn junk_after_a_document_is_part_of_it() {
        assert_eq!(cut("{}},{}\n{}", 64, 100), [(1, "{}},{}".to_owned()), (2, "{}".to_owned())]);
    }

    #[test]
    fn an_oversized_document_is_cut_at_the_limit() {
        assert_eq!(cut("{\"a\":      1}\n{}", 3, 8), [(1, "{\"a\":   ".to_owned()), (2, "{}".to_owned())]);
        assert_eq!(cut("{}\n{\"a\":      1}\n", 64, 8)[1], (2, "{\"a\":   ".to_owned()));
    }
}
