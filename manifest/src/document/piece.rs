//! A stream as unparsed documents, which one thread can cut off and others parse.

use std::fmt;
use std::io::Read;
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::cutter::{Cut, Cutter};
use super::origin::Chunk;
use super::{Contents, Document, Error, ErrorKind, Origin, SourceFile, Template, decoded, objects};

/// One YAML document or JSON value, not yet parsed.
#[derive(Clone)]
pub struct Piece {
    pub(super) chunk: Arc<Chunk>,
    /// Whether U+FFFD stands in the text for bytes that were not UTF-8.
    pub(super) has_invalid_bytes: bool,
}

impl Piece {
    /// The text as written, in UTF-8.
    pub fn text(&self) -> &str {
        self.chunk.file.text.get(self.chunk.range.clone()).unwrap_or_default()
    }

    /// Parses it as one value of any type, with a `List` left whole. `None` if it is null or holds only comments.
    ///
    /// # Errors
    ///
    /// If it is no YAML or JSON, or is past a limit.
    pub fn read_whole(&self) -> Result<Option<Document>, Error> {
        let file = &self.chunk.file;
        let node = self.chunk.parse().map_err(|fault| Error::at(file, fault.at, fault.kind))?;
        let (line, mut duplicate_keys) = (file.line(node.at.unwrap_or(self.chunk.range.start)), Vec::new());
        let value = node.into_value(&mut String::new(), &mut duplicate_keys);
        let origin = Origin::new(&self.chunk, "");
        Ok((!value.is_null()).then(|| Document { value, file: Arc::clone(file), line, duplicate_keys, origin }))
    }

    /// Parses it: no object if it holds only comments, and several if it is a `List`.
    pub fn read(&self) -> Contents {
        let contents = objects::read(&self.chunk);
        // A Latin-1 comment does no harm. In a value, kubectl would silently store something other than was meant.
        let is_garbled = |document: &Document| document.value.to_string().contains(char::REPLACEMENT_CHARACTER);
        match self.has_invalid_bytes.then(|| self.text().find(char::REPLACEMENT_CHARACTER)).flatten() {
            Some(at) if !contents.errors.is_empty() || contents.documents.iter().any(is_garbled) => {
                Error::at(&self.chunk.file, self.chunk.range.start + at, ErrorKind::Encoding).into()
            }
            _ => contents,
        }
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Piece({}, {:?})", self.chunk.file.name, self.chunk.range)
    }
}

/// Cuts a stream of any length into its documents, and holds no more than one of them.
///
/// The [`SourceFile`] of each has that document's text alone, with the lines and columns that it has in the stream.
///
/// ```
/// let mut pieces = celadmit_manifest::document::pieces("-", "kind: Pod\n---\nkind: Job\n".as_bytes());
/// let job = pieces.nth(1).unwrap()?;
/// assert_eq!(job.text(), "kind: Job\n");
/// assert_eq!(job.read().documents[0].line, 3);
/// # Ok::<(), celadmit_manifest::document::Error>(())
/// ```
pub fn pieces<R: Read>(name: &str, reader: R) -> impl Iterator<Item = Result<Piece, Error>> + use<R> {
    Pieces { name: name.to_owned(), cutter: Some(Cutter::new(decoded(reader))), whole: None, template: None }
}

/// The pieces of a text that is held whole, so that a diagnostic can quote any of its lines.
pub(super) fn pieces_of(file: &Arc<SourceFile>) -> impl Iterator<Item = Result<Piece, Error>> {
    let cutter = Some(Cutter::new(file.text.as_bytes()));
    Pieces { name: file.name.clone(), cutter, whole: Some(Arc::clone(file)), template: None }
}

struct Pieces<R> {
    name: String,
    cutter: Option<Cutter<R>>,
    whole: Option<Arc<SourceFile>>,
    /// That of the last piece.
    template: Option<Template>,
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Cut { bytes, position, syntax } = match self.cutter.as_mut()?.next() {
            Ok(cut) => cut?,
            Err(cause) => {
                self.cutter = None;
                return Some(Err(Error::in_file(&self.name, ErrorKind::Io(cause))));
            }
        };
        // Files that were joined with `---` each bring their byte order mark.
        let (text, has_invalid_bytes) = UTF_8.decode_with_bom_removal(bytes);
        let (length, end) = (text.len(), position.offset + bytes.len());
        let (file, range) = match &self.whole {
            Some(whole) => (Arc::clone(whole), end - length..end),
            None => {
                self.template = Template::of(&text, self.template.take());
                (Arc::new(SourceFile::part(&self.name, text, position).made_by(self.template.clone())), 0..length)
            }
        };
        Some(match syntax {
            Ok(syntax) => Ok(Piece { chunk: Chunk::new(&file, range, syntax), has_invalid_bytes }),
            Err(kind) => Err(Error::at(&file, range.start, kind)),
        })
    }
}
