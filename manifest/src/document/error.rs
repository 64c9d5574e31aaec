//! Why a file or one of its documents cannot be read, and where.

use std::sync::Arc;
use std::{fmt, io};

use super::{MAX_DEPTH, MAX_DOCUMENT_BYTES, MAX_FILE_BYTES, MAX_FILE_VALUES, MAX_OBJECT_BYTES, MAX_VALUES, SourceFile};

/// A file, folder or document that cannot be read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// What is wrong.
    pub kind: ErrorKind,
    /// The name of the file or folder.
    pub file: String,
    /// The file's text and the byte at fault, unless the fault lies with the file as a whole.
    pub position: Option<(Arc<SourceFile>, usize)>,
}

/// What is wrong with a file or document.
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file or folder cannot be opened or read.
    Io(io::Error),
    /// The file is longer than [`MAX_FILE_BYTES`].
    TooLarge,
    /// One document is longer than [`MAX_DOCUMENT_BYTES`].
    DocumentTooLarge,
    /// The bytes are neither UTF-8 nor UTF-16 with a byte order mark.
    Encoding,
    /// The text is not YAML, or holds something that JSON cannot.
    Yaml(String),
    /// The text is not JSON.
    Json(String),
    /// Lists and maps nest deeper than [`MAX_DEPTH`].
    TooDeep,
    /// Aliases expand past [`MAX_ALIASED_VALUES`](super::MAX_ALIASED_VALUES) or
    /// [`MAX_ALIASED_BYTES`](super::MAX_ALIASED_BYTES).
    TooManyAliases,
    /// A document, or an item of a `List`, is a scalar or a list.
    NotAnObject,
    /// A `List` has `items` twice, or `items` that are no list.
    InvalidList,
    /// One object is longer than [`MAX_OBJECT_BYTES`].
    ObjectTooLarge,
    /// One object has more than a million values and keys.
    TooManyValues,
    /// A file that is read whole has more than three million values and keys.
    TooManyValuesInFile,
}

/// An error whose file is not yet attached.
pub(super) struct ParseError {
    pub(super) at: usize,
    pub(super) kind: ErrorKind,
}

impl Error {
    pub(super) fn in_file(name: impl Into<String>, kind: ErrorKind) -> Self {
        Self { kind, file: name.into(), position: None }
    }

    pub(super) fn at(file: &Arc<SourceFile>, offset: usize, kind: ErrorKind) -> Self {
        let position = Some((Arc::clone(file), file.text.floor_char_boundary(offset)));
        Self { kind, file: file.name.clone(), position }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.position.as_ref().map(|(file, offset)| file.line(*offset))
    }

    /// The column at fault, in characters counted from 1.
    pub fn column(&self) -> Option<usize> {
        self.position.as_ref().map(|(file, offset)| file.column(*offset))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line().zip(self.column()) {
            Some((line, column)) => write!(formatter, "{}:{line}:{column}: {}", self.file, self.kind),
            None => write!(formatter, "{}: {}", self.file, self.kind),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for ErrorKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(cause) => write!(formatter, "cannot be read: {cause}"),
            Self::TooLarge => write!(formatter, "the file is larger than {} MiB; split it", MAX_FILE_BYTES >> 20),
            Self::DocumentTooLarge => {
                write!(formatter, "the document is larger than {} MiB; split it with `---`", MAX_DOCUMENT_BYTES >> 20)
            }
            Self::ObjectTooLarge => {
                write!(formatter, "the object is larger than {} MiB, which no API server takes", MAX_OBJECT_BYTES >> 20)
            }
            Self::TooManyValues => {
                write!(formatter, "the object has more than {MAX_VALUES} values and keys, which no API server stores")
            }
            Self::TooManyValuesInFile => {
                write!(formatter, "the file has more than {MAX_FILE_VALUES} values and keys, too many to load whole")
            }
            Self::Encoding => formatter.write_str("the text is neither UTF-8 nor UTF-16 with a byte order mark"),
            Self::Yaml(problem) => write!(formatter, "invalid YAML: {problem}"),
            Self::Json(problem) => write!(formatter, "invalid JSON: {problem}"),
            Self::TooDeep => write!(formatter, "lists and maps nest more than {MAX_DEPTH} deep"),
            Self::TooManyAliases => formatter.write_str("the document's aliases expand to too much data"),
            Self::NotAnObject => formatter.write_str("expected an object with `apiVersion` and `kind`"),
            Self::InvalidList => formatter.write_str("a `List` must have one `items`, which is a list of objects"),
        }
    }
}
