//! The input of `check`, in a form that can be read more than once.

mod exclude;
mod gitignore;
mod header;
mod sieve;
mod walk;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;

use celadmit_manifest::document::{self, Error, Piece};

use self::sieve::Sieve;
pub(super) use self::sieve::is_sifted_out;
pub(super) use self::walk::{Entry, Found, real};
use crate::report::Counted;
use crate::report::record::Record;

const FILES_SKIPPED: Counted = ["file skipped", "files skipped"];
pub(super) const DOCUMENTS_SKIPPED: Counted = ["document skipped", "documents skipped"];
pub(super) const STANDARD_INPUT: &str = "<stdin>";
/// The most bytes that are taken from a pipe, so that an endless one does not fill the disk.
const MAX_SPOOLED_BYTES: u64 = 4 << 30;
/// How much text a worker is given at a time.
const BATCH_BYTES: usize = 64 << 10;
/// What an item counts for beyond its text, so that a batch of tiny ones stays small.
const ITEM_BYTES: usize = 256;

/// A piece of text, or the report of why there is none.
pub(super) type Item = Result<Piece, Box<Record>>;

/// Which files of a folder are checked.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Leave out what matches this glob, written as in a .gitignore of the working directory (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// As --exclude, for a glob that is relative to another folder, such as that of a configuration file
    #[arg(long, num_args = 2, value_names = ["FOLDER", "GLOB"], allow_hyphen_values = true, hide = true)]
    exclude_in: Vec<String>,
}

pub(super) struct Sources(Vec<Source>);

pub(super) enum Source {
    /// A file that must hold objects.
    File(PathBuf),
    /// A file of a folder, which may be something else.
    Found(PathBuf),
    /// A name, and a copy of what could be read only once.
    Spooled(String, File),
    /// A name, and what is wrong.
    Unreadable(String, String),
}

impl Sources {
    /// A kustomization or chart that is still among the entries adds nothing to the files under it.
    pub(super) fn new(entries: Vec<Entry>) -> Self {
        let source = |entry| match entry {
            Entry::File(path) => Some(Source::Found(path)),
            Entry::Named(path) => Some(Source::File(path)),
            Entry::Ready(source) => Some(source),
            Entry::Kustomization(_) | Entry::Chart(_) => None,
        };
        Sources(entries.into_iter().filter_map(source).collect())
    }

    /// Each uncut piece that may be other than one object, and whether [`batches`](Self::batches) passes it on.
    pub(super) fn unusual_pieces(&self) -> impl Iterator<Item = (Piece, bool)> + Send {
        self.0.iter().flat_map(|source| {
            let mut sieve = if let Source::Found(path) = source { Some(Sieve::new(path)) } else { None };
            let pieces = source.open().into_iter().flat_map(|(name, file)| document::pieces(&name, file)).flatten();
            pieces.filter_map(move |piece| {
                let is_usual = header::is_plainly_object(piece.text()) && !piece.text().contains("items");
                let is_passed = sieve.as_mut().is_none_or(|sieve| sieve.take(Ok(piece.clone())).1.is_some());
                (!is_usual).then_some((piece, is_passed))
            })
        })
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
    pub(super) fn spool(name: String, reader: io::Result<impl Read>) -> Self {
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

    /// Its name and its text from the start.
    fn open(&self) -> Result<(String, File), Box<Record>> {
        let failed = |name: &str, message| Box::new(Record::error(name, None, message));
        let (name, file) = match self {
            Source::File(path) | Source::Found(path) => (path.display().to_string(), File::open(path)),
            Source::Spooled(name, file) => {
                (name.clone(), file.try_clone().and_then(|mut file| file.rewind().map(|()| file)))
            }
            Source::Unreadable(name, message) => return Err(failed(name, message.clone())),
        };
        let file = file.map_err(|cause| failed(&name, format!("cannot be read: {cause}")))?;
        Ok((name, file))
    }

    fn items(&self) -> Box<dyn Iterator<Item = Item> + Send + '_> {
        let mut wholes = match self.open() {
            Ok((name, file)) => document::pieces(&name, file),
            Err(record) => return Box::new(std::iter::once(Err(record))),
        };
        let Source::Found(path) = self else { return Box::new(wholes.flat_map(split)) };
        let mut sieve = Some(Sieve::new(path));
        let sifted = std::iter::from_fn(move || match wholes.next() {
            Some(whole) => Some(sieve.as_mut()?.take(whole)),
            None => Some((Sieve::finish(&sieve.take()?), None)),
        });
        Box::new(sifted.flat_map(|(report, whole)| report.into_iter().chain(whole.into_iter().flat_map(split))))
    }
}

/// A document, or each item of a long `List`.
fn split(whole: Result<Piece, Error>) -> impl Iterator<Item = Item> + Send {
    let (items, error) = whole.map_or_else(|error| (None, Some(error)), |whole| (Some(whole.split()), None));
    let pieces = items.into_iter().flatten().chain(error.map(Err));
    pieces.map(|piece| piece.map_err(|error| Box::new(Record::unreadable(&error))))
}
