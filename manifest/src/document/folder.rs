//! Finds the files of a folder, each once and in a fixed order.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use super::{Error, ErrorKind};

/// What a path holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// The files to read, depth first and sorted by name.
    pub files: Vec<PathBuf>,
    /// The files passed over for their extension.
    pub other_files: Vec<PathBuf>,
    /// The folders searched.
    pub folders: Vec<PathBuf>,
    /// The folders that cannot be searched.
    pub errors: Vec<Error>,
}

/// Lists the `.yaml`, `.yml` and `.json` files under a folder. A path that is no folder is listed itself.
///
/// Links are followed, and what two of them reach is listed once. Entries whose names start with a dot are passed over:
/// `.git`, an editor's lock files, and the `..data` through which a mounted ConfigMap shows each file again.
pub fn list(path: &Path) -> Listing {
    let mut listing: Listing = Listing::default();
    if !path.is_dir() {
        listing.files.push(path.to_owned());
        return listing;
    }
    let mut seen: HashSet<PathBuf> = HashSet::new();
    let mut first_visit = |path: &Path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
    let mut pending: Vec<PathBuf> = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            if first_visit(&path) {
                match visible_entries(&path) {
                    Ok(entries) => pending.extend(entries.into_iter().rev()),
                    Err(cause) => listing.errors.push(Error::in_file(path.display().to_string(), ErrorKind::Io(cause))),
                }
                listing.folders.push(path);
            }
        } else if !has_manifest_extension(&path) {
            listing.other_files.push(path);
        } else if path.exists() && !path.is_file() {
            // Opening a named pipe would wait for ever.
            let cause: io::Error = io::Error::other("not a regular file");
            listing.errors.push(Error::in_file(path.display().to_string(), ErrorKind::Io(cause)));
        } else if first_visit(&path) {
            listing.files.push(path);
        }
    }
    listing
}

fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut entries: Vec<PathBuf> = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry: DirEntry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            entries.push(entry.path());
        }
    }
    entries.sort();
    Ok(entries)
}

fn has_manifest_extension(path: &Path) -> bool {
    let extension: &OsStr = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known: &&str| extension.eq_ignore_ascii_case(known))
}
