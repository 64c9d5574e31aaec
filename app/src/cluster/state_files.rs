//! Reads the files of `--cluster` and `--old` one object at a time, since each may be a dump of a whole cluster.

use std::fs::File;
use std::path::PathBuf;

use celadmit_manifest::document::{self, Document, Piece};

use crate::failure::Failure;

/// An object that is needed later. Its text takes a tenth of the memory of its value.
pub(crate) enum Deferred {
    Text(Piece),
    /// One of several that share their text.
    Parsed(Box<Document>),
}

impl Deferred {
    pub(crate) fn document(&self) -> Option<Document> {
        match self {
            Deferred::Text(piece) => piece.read().documents.pop(),
            Deferred::Parsed(document) => Some(Document::clone(document)),
        }
    }
}

/// Hands `take` each object of files and folders, and the form in which to keep it. All must be readable.
pub(crate) fn read(
    paths: &[PathBuf],
    mut take: impl FnMut(&Document, Deferred) -> Result<(), Failure>,
) -> Result<(), Failure> {
    for listing in paths.iter().map(|path| document::list(path)) {
        listing.errors.into_iter().try_for_each(|error| Err(Failure::of(error)))?;
        for path in listing.files {
            let name = path.display().to_string();
            let file = File::open(&path).map_err(|cause| Failure(format!("{name}: cannot be read: {cause}")))?;
            for whole in document::pieces(&name, file) {
                for piece in whole.map_err(Failure::of)?.split() {
                    read_piece(piece.map_err(Failure::of)?, &mut take)?;
                }
            }
        }
    }
    Ok(())
}

fn read_piece(piece: Piece, take: &mut impl FnMut(&Document, Deferred) -> Result<(), Failure>) -> Result<(), Failure> {
    let contents = piece.read();
    contents.errors.into_iter().try_for_each(|error| Err(Failure::of(error)))?;
    match &contents.documents[..] {
        [only] if !only.configures_celadmit() => take(only, Deferred::Text(piece)),
        several => (several.iter().filter(|one| !one.configures_celadmit()))
            .try_for_each(|one| take(one, Deferred::Parsed(Box::new(one.clone())))),
    }
}
