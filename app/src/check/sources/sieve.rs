//! Passes on the objects of a file that was found in a folder, and reports the rest as skipped.
//!
//! A file is skipped only if none of its documents is an object. Beside one, a document with no header is most likely
//! the part of a manifest that a stray `---` cut off, and kubectl refuses the file.

use std::path::Path;

use celadmit_manifest::document::{Error, Piece};

use super::header::{self, Content};
use super::{DOCUMENTS_SKIPPED, FILES_SKIPPED, Item};
use crate::check::unresolved::sops;
use crate::report::record::Record;

const NO_OBJECT: &str = "skipped, since they hold no Kubernetes object";
const TOOL_CONFIGURATION: &str = "skipped, since they configure a tool and are never sent to a cluster";

pub(super) struct Sieve<'p> {
    file: &'p Path,
    has_object: bool,
    tool_configurations: usize,
    is_encrypted: bool,
    /// The error for the first document with no header, which stands if an object follows.
    stray: Option<Box<Record>>,
}

impl<'p> Sieve<'p> {
    pub(super) fn new(file: &'p Path) -> Self {
        Sieve { file, has_object: false, tool_configurations: 0, is_encrypted: false, stray: None }
    }

    /// What is to be reported first, and the document itself if it is to be judged.
    pub(super) fn take(&mut self, whole: Result<Piece, Error>) -> (Option<Item>, Option<Result<Piece, Error>>) {
        let content = match &whole {
            Ok(piece) if header::is_plainly_object(piece.text()) => Content::Object,
            Ok(piece) => header::of_piece(piece, self.file),
            Err(error) => header::of_error(error),
        };
        match content {
            Content::Blank => {}
            Content::ToolConfiguration => self.tool_configurations += 1,
            Content::Other | Content::Encrypted if !self.has_object => {
                self.is_encrypted |= content == Content::Encrypted;
                self.stray.get_or_insert_with(|| stray(self.file, &whole));
            }
            Content::Object | Content::Other | Content::Encrypted => {
                self.has_object = true;
                return (self.stray.take().map(Err), Some(whole));
            }
        }
        (None, None)
    }

    /// What is to be reported at the file's end.
    pub(super) fn finish(&self) -> Option<Item> {
        let (why, counted, count) = match self {
            Sieve { has_object: true, tool_configurations: 0, .. } => return None,
            Sieve { has_object: true, .. } => (TOOL_CONFIGURATION, DOCUMENTS_SKIPPED, self.tool_configurations),
            Sieve { tool_configurations: 1.., .. } => (TOOL_CONFIGURATION, FILES_SKIPPED, 1),
            Sieve { is_encrypted: true, .. } => (sops::NO_HEADER, FILES_SKIPPED, 1),
            _ => (NO_OBJECT, FILES_SKIPPED, 1),
        };
        Some(Err(Box::new(Record::skipped(&self.file.display().to_string(), why, vec![counted; count]))))
    }
}

/// Whether a record only says that a file holds nothing for a cluster.
pub(in crate::check) fn is_sifted_out(record: &Record) -> bool {
    record.is_skipped && record.notes.iter().any(|(why, _)| [NO_OBJECT, TOOL_CONFIGURATION].contains(why))
}

fn stray(file: &Path, whole: &Result<Piece, Error>) -> Box<Record> {
    let contents = match whole {
        Ok(piece) => piece.read(),
        Err(error) => return Box::new(Record::unreadable(error)),
    };
    let line = contents.documents.first().map(|document| document.line);
    let message = "expected an object with `apiVersion` and `kind`, like the file's other documents";
    let headless = || Record::error(&file.display().to_string(), line, message.into());
    Box::new(contents.errors.first().map_or_else(headless, Record::unreadable))
}
