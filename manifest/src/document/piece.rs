//! A stream as unparsed documents, which one thread can cut off and others parse.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::cutter::{Cut, Cutter};
use super::origin::Syntax;
use super::{Contents, Document, Error, ErrorKind, SourceFile, objects};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One YAML document or JSON value, not yet parsed.
#[derive(Debug)]
pub struct Piece {
    pub(super) file: Arc<SourceFile>,
    pub(super) range: Range<usize>,
    syntax: Syntax,
    /// The offset of the first byte that was not UTF-8, and is now U+FFFD.
    invalid_at: Option<usize>,
}

impl Piece {
    /// The text as written, in UTF-8.
    pub fn text(&self) -> &str {
        self.file.text.get(self.range.clone()).unwrap_or_default()
    }

    /// Parses it: no object if it holds only comments, and several if it is a `List`.
    pub fn read(&self) -> Contents {
        let contents: Contents = objects::read(&self.file, self.range.clone(), self.syntax);
        // A Latin-1 comment does no harm. In a value, kubectl would silently store something other than was meant.
        let is_garbled = |document: &Document| document.value.to_string().contains(char::REPLACEMENT_CHARACTER);
        match self.invalid_at {
            Some(at) if !contents.errors.is_empty() || contents.documents.iter().any(is_garbled) => {
                Error::at(&self.file, at, ErrorKind::Encoding).into()
            }
            _ => contents,
        }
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
    Pieces { name: name.to_owned(), cutter: Some(Cutter::new(reader)), whole: None }
}

/// The pieces of a text that is held whole, so that a diagnostic can quote any of its lines.
pub(super) fn pieces_of(file: &Arc<SourceFile>) -> impl Iterator<Item = Result<Piece, Error>> {
    // The cutter drops one byte order mark, and offsets must count any that the text still has.
    let reader: io::Chain<&[u8], &[u8]> = BYTE_ORDER_MARK.chain(file.text.as_bytes());
    Pieces { name: file.name.clone(), cutter: Some(Cutter::new(reader)), whole: Some(Arc::clone(file)) }
}

struct Pieces<R> {
    name: String,
    cutter: Option<Cutter<R>>,
    whole: Option<Arc<SourceFile>>,
}

impl<R: Read> Iterator for Pieces<R> {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Cut { bytes, place, syntax }: Cut<'_> = match self.cutter.as_mut()?.next() {
            Ok(cut) => cut?,
            Err(cause) => {
                self.cutter = None;
                return Some(Err(Error::in_file(&self.name, ErrorKind::Io(cause))));
            }
        };
        let part = |text: &str| (Arc::new(SourceFile::part(&self.name, text, place)), 0..text.len());
        let ((file, mut range), invalid_at): ((Arc<SourceFile>, Range<usize>), Option<usize>) =
            match (&self.whole, str::from_utf8(bytes)) {
                (Some(whole), _) => ((Arc::clone(whole), place.offset..place.offset + bytes.len()), None),
                (None, Ok(text)) => (part(text), None),
                (None, Err(invalid)) => (part(&String::from_utf8_lossy(bytes)), Some(invalid.valid_up_to())),
            };
        // Files that were joined with `---` each bring their mark.
        if bytes.starts_with(BYTE_ORDER_MARK) {
            range.start += BYTE_ORDER_MARK.len();
        }
        Some(match syntax {
            Ok(syntax) => Ok(Piece { file, range, syntax, invalid_at }),
            Err(kind) => Err(Error::at(&file, range.start, kind)),
        })
    }
}
