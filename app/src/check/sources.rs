//! The input of `check`, in a form that can be read more than once.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Error, Piece};

use crate::report::record::Record;

const STANDARD_INPUT: &str = "<stdin>";
/// The most bytes that are taken from a pipe, so that an endless one does not fill the disk.
const MAX_SPOOLED_BYTES: u64 = 4 << 30;
/// How much text a worker is given at a time.
const BATCH_BYTES: usize = 64 << 10;
/// What an item counts for beyond its text, so that a batch of tiny ones stays small.
const ITEM_BYTES: usize = 256;

/// A piece of text, or the report of why there is none.
pub(super) type Item = Result<Piece, Box<Record>>;

pub(super) struct Sources(Vec<Source>);

enum Source {
    File(PathBuf),
    /// A name, and a copy of what could be read only once.
    Spooled(String, File),
    /// A name, and what is wrong.
    Unreadable(String, String),
}

impl Sources {
    /// A file that several of the paths reach is read once.
    pub(super) fn open(paths: &[PathBuf]) -> Self {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        let mut is_new = |path: &Path| paths.len() == 1 || seen.insert(fs::canonicalize(path).unwrap_or(path.into()));
        for path in paths {
            if path == Path::new("-") {
                sources.push(Source::spool(STANDARD_INPUT.into(), Ok(io::stdin().lock())));
            } else if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
                sources.push(Source::spool(path.display().to_string(), File::open(path)));
            } else {
                let listing = document::list(path);
                let unreadable = |error: Error| Source::Unreadable(error.file, error.kind.to_string());
                sources.extend(listing.errors.into_iter().map(unreadable));
                sources.extend(listing.files.into_iter().filter(|file| is_new(file)).map(Source::File));
            }
        }
        Sources(sources)
    }

    /// All the input from its start, in portions that are worth sending to a thread.
    pub(super) fn batches(&self) -> impl Iterator<Item = Vec<Item>> + Send {
        let mut items = Box::new(self.0.iter().flat_map(Source::items));
        std::iter::from_fn(move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(item) = items.next()
            {
                bytes += ITEM_BYTES + item.as_ref().map_or(0, |piece| piece.text().len());
                batch.push(item);
            }
            (!batch.is_empty()).then_some(batch)
        })
    }
}

impl Source {
    /// The copy has no name in the file system and only its owner can read it, since it may hold Secrets.
    fn spool(name: String, reader: io::Result<impl Read>) -> Self {
        let copy = || -> io::Result<(u64, File)> {
            let mut file = tempfile::tempfile()?;
            Ok((io::copy(&mut reader?.take(MAX_SPOOLED_BYTES + 1), &mut file)?, file))
        };
        match copy() {
            Ok((..=MAX_SPOOLED_BYTES, file)) => Source::Spooled(name, file),
            Ok(_) => Source::Unreadable(name, format!("is longer than {} GiB; use files", MAX_SPOOLED_BYTES >> 30)),
            Err(cause) => Source::Unreadable(name, format!("cannot be copied to a temporary file: {cause}")),
        }
    }

    fn items(&self) -> Box<dyn Iterator<Item = Item> + Send + '_> {
        let failed = |name, message| Box::new(std::iter::once(Err(Box::new(Record::error(name, None, message)))));
        let (name, file) = match self {
            Source::File(path) => (path.display().to_string(), File::open(path)),
            Source::Spooled(name, file) => {
                (name.clone(), file.try_clone().and_then(|mut file| file.rewind().map(|()| file)))
            }
            Source::Unreadable(name, message) => return failed(name, message.clone()),
        };
        match file {
            Ok(file) => {
                let pieces = document::pieces(&name, file).flat_map(|whole| {
                    let (items, error) =
                        whole.map_or_else(|error| (None, Some(error)), |whole| (Some(whole.split()), None));
                    items.into_iter().flatten().chain(error.map(Err))
                });
                Box::new(pieces.map(|piece| piece.map_err(|error| Box::new(Record::unreadable(&error)))))
            }
            Err(cause) => failed(&name, format!("cannot be read: {cause}")),
        }
    }
}
