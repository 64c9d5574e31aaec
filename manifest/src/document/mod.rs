//! Reads files, folders and text into objects as kubectl does, and finds where a field stands in its file.
//!
//! The `read_` functions give [`Contents`], which holds a [`Document`] for each object.

mod cutter;
mod definition;
mod error;
mod folder;
pub mod gator;
mod json;
pub mod kyverno;
mod list;
mod objects;
mod origin;
mod piece;
mod plain;
mod quick;
mod source;
mod span;
#[cfg(test)]
mod stream_tests;
mod template;
#[cfg(test)]
mod tests;
mod tree;
mod yaml;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;

pub use error::{Error, ErrorKind};
pub use folder::{Listing, list, list_where};
pub use origin::Origin;
pub use piece::{Piece, pieces};
pub use source::SourceFile;
pub use template::Template;

/// The most bytes of a file that is read whole. [`pieces`] reads a stream of any length.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// The most bytes of one YAML document or JSON value. A `List` counts as one.
pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
/// The most bytes of one object, for [`Piece::split`]. The API server takes no more than 3 MiB of JSON.
pub const MAX_OBJECT_BYTES: usize = 8 << 20;
/// The most values and keys of a document that is parsed whole. In JSON they take at least 2 MB, and an API server
/// stores 1.5 MiB.
const MAX_VALUES: usize = 1_000_000;
/// The most values and keys of a file that is read whole.
const MAX_FILE_VALUES: usize = 3_000_000;
/// The most levels that lists and maps may nest.
pub const MAX_DEPTH: usize = 120;
/// The most values that aliases may give a YAML document, beyond one for each byte of its text.
pub const MAX_ALIASED_VALUES: usize = 200_000;
/// The most bytes of strings that aliases may give a YAML document, beyond twice the length of its text.
pub const MAX_ALIASED_BYTES: usize = 16 << 20;

/// One object of a file. Each item of a `List` is a document of its own.
///
/// ```
/// let contents = celadmit_manifest::document::read_text("pod.yaml", "kind: Pod\nspec:\n  hostPID: yes\n");
/// let pod = &contents.documents[0];
/// assert_eq!(pod.value["spec"]["hostPID"], true);
/// assert_eq!(pod.file.line(pod.origin.value_range("spec.hostPID").start), 3);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The JSON object that kubectl would make of it. Of two equal keys, the last is kept.
    pub value: Value,
    /// The file that holds it.
    pub file: Arc<SourceFile>,
    /// The line of its first key, counted from 1.
    pub line: usize,
    /// The paths of the fields that are written more than once, for strict validation to refuse.
    pub duplicate_keys: Vec<String>,
    /// Finds its fields in the file.
    pub origin: Origin,
}

impl Document {
    /// `apiVersion`, or the empty string where that is no string.
    pub fn api_version(&self) -> &str {
        self.text_at("/apiVersion")
    }

    /// `kind`, or the empty string.
    pub fn kind(&self) -> &str {
        self.text_at("/kind")
    }

    /// `metadata.name`, or the empty string.
    pub fn name(&self) -> &str {
        self.text_at("/metadata/name")
    }

    /// `metadata.namespace`, or the empty string.
    pub fn namespace(&self) -> &str {
        self.text_at("/metadata/namespace")
    }

    /// Whether this is celadmit's configuration file or a baseline, which lie among manifests but are none.
    pub fn configures_celadmit(&self) -> bool {
        self.api_version().starts_with("celadmit.dev/") && matches!(self.kind(), "Configuration" | "Baseline")
    }

    /// Each element, if [`Piece::read_whole`] gave an array, and otherwise the document itself.
    pub fn into_elements(self) -> Vec<Document> {
        let Value::Array(elements) = self.value else { return vec![self] };
        let element = |(index, value)| {
            let (origin, file) = (self.origin.element(index), Arc::clone(&self.file));
            Document { value, line: file.line(origin.key_range("").start), file, duplicate_keys: Vec::new(), origin }
        };
        elements.into_iter().enumerate().map(element).collect()
    }

    fn text_at(&self, pointer: &str) -> &str {
        self.value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }
}

/// What was read. A broken document is an error here, and does not hide those around it.
///
/// ```
/// let contents = celadmit_manifest::document::read_text("all.yaml", "a: b: c\n---\nkind: Pod\n");
/// assert_eq!(contents.errors[0].line(), Some(1));
/// assert_eq!(contents.documents[0].kind(), "Pod");
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// The objects, in the order written.
    pub documents: Vec<Document>,
    /// What could not be read.
    pub errors: Vec<Error>,
}

impl From<Error> for Contents {
    fn from(error: Error) -> Self {
        Self { documents: Vec::new(), errors: vec![error] }
    }
}

/// Reads a file whatever its extension, or those files of a folder that [`list`] finds.
pub fn read_path(path: &Path) -> Contents {
    let listing = list(path);
    let mut all = Contents { documents: Vec::new(), errors: listing.errors };
    for file in &listing.files {
        let contents = read_file(file);
        all.documents.extend(contents.documents);
        all.errors.extend(contents.errors);
    }
    all
}

/// Reads one file.
pub fn read_file(path: &Path) -> Contents {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(_) => read_bytes(&name, &bytes),
        Err(cause) => Error::in_file(name, ErrorKind::Io(cause)).into(),
    }
}

/// Reads UTF-8, or UTF-16 that has a byte order mark. Errors and documents give `name` as their file.
pub fn read_bytes(name: &str, bytes: &[u8]) -> Contents {
    if bytes.len() > MAX_FILE_BYTES {
        return Error::in_file(name, ErrorKind::TooLarge).into();
    }
    match read_to_string(bytes) {
        Ok(text) => read_all(name, piece::pieces_of(&Arc::new(SourceFile::new(name, text)))),
        Err(_) => read_all(name, pieces(name, bytes)),
    }
}

/// Reads YAML documents or a stream of JSON objects. Errors and documents give `name` as their file.
pub fn read_text(name: &str, text: &str) -> Contents {
    read_bytes(name, text.as_bytes())
}

/// All the text of a reader, decoded as every file is.
///
/// # Errors
///
/// If the reader fails, or its bytes are not text.
pub fn read_to_string(reader: impl Read) -> io::Result<String> {
    io::read_to_string(decoded(reader))
}

/// UTF-8 without a byte order mark. PowerShell's `>` writes UTF-16, and kubectl reads it.
fn decoded<R: Read>(reader: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Go ignores line breaks, and the spare bits of the last character.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    LENIENT.decode(text.replace(['\r', '\n'], "")).ok()
}

fn read_all(name: &str, pieces: impl Iterator<Item = Result<Piece, Error>>) -> Contents {
    let (mut all, mut values) = (Contents::default(), 0);
    for contents in pieces.flat_map(read_in_parts) {
        values += contents.documents.iter().map(|document| count(&document.value)).sum::<usize>();
        if values > MAX_FILE_VALUES {
            return Error::in_file(name, ErrorKind::TooManyValuesInFile).into();
        }
        all.documents.extend(contents.documents);
        all.errors.extend(contents.errors);
    }
    all
}

/// Reads a piece whole, or item by item if it is a `List` with too many values for that.
fn read_in_parts(piece: Result<Piece, Error>) -> impl Iterator<Item = Contents> {
    let (whole, parts) = match piece.map(|piece| (piece.read(), piece)) {
        Ok((Contents { errors, .. }, piece))
            if matches!(errors[..], [Error { kind: ErrorKind::TooManyValues, .. }]) =>
        {
            (None, Some(piece.split()))
        }
        Ok((contents, _)) => (Some(contents), None),
        Err(error) => (Some(error.into()), None),
    };
    let parts = parts.into_iter().flatten().map(|part| part.map_or_else(Contents::from, |part| part.read()));
    whole.into_iter().chain(parts)
}

/// How many values and keys a value is made of.
fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(fields) => fields.len() + fields.values().map(count).sum::<usize>(),
        _ => 0,
    }
}

/// A value's type, as a message names what it found.
#[doc(hidden)]
pub fn type_in_words(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}
