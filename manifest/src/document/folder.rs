//! Finds the files of a folder, each once and in a fixed order.

use std::collections::HashSet;
use std::fs::{self, FileType};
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
    list_where(path, |_, _| true)
}

/// As [`list`], but only what `keep` takes. That is asked, depth first, of each folder under the path and of each file
/// with a manifest's extension, and is told whether the entry is a folder.
pub fn list_where(path: &Path, mut keep: impl FnMut(&Path, bool) -> bool) -> Listing {
    let mut listing = Listing::default();
    if !path.is_dir() {
        listing.files.push(path.to_owned());
        return listing;
    }
    let mut seen = HashSet::new();
    let mut pending = vec![PathEntry::resolved(path.to_owned())];
    while let Some(PathEntry { path, real, file_type }) = pending.pop() {
        if file_type.is_some_and(|found| found.is_dir()) {
            if (seen.is_empty() || keep(&path, true)) && seen.insert(real.clone()) {
                match visible_entries(&path, &real) {
                    Ok(entries) => pending.extend(entries.into_iter().rev()),
                    Err(cause) => listing.errors.push(Error::in_file(path.display().to_string(), ErrorKind::Io(cause))),
                }
                listing.folders.push(path);
            }
        } else if !has_manifest_extension(&path) {
            listing.other_files.push(path);
        } else if !keep(&path, false) {
            continue;
        } else if file_type.is_some_and(|found| !found.is_file()) {
            // Opening a named pipe would wait for ever.
            let cause = io::Error::other("not a regular file");
            listing.errors.push(Error::in_file(path.display().to_string(), ErrorKind::Io(cause)));
        } else if seen.insert(real) {
            listing.files.push(path);
        }
    }
    listing
}

/// A path, and what it is once links are followed.
struct PathEntry {
    path: PathBuf,
    real: PathBuf,
    file_type: Option<FileType>,
}

impl PathEntry {
    fn resolved(path: PathBuf) -> Self {
        let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        Self { real, file_type: fs::metadata(&path).ok().map(|found| found.file_type()), path }
    }
}

fn visible_entries(folder: &Path, real: &Path) -> io::Result<Vec<PathEntry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if !name.as_encoded_bytes().starts_with(b".") {
            // Resolving takes longer than reading a small file, and only a link needs it.
            entries.push(match entry.file_type() {
                Ok(own) if !own.is_symlink() => {
                    PathEntry { path: entry.path(), real: real.join(name), file_type: Some(own) }
                }
                _ => PathEntry::resolved(entry.path()),
            });
        }
    }
    entries.sort_unstable_by(|left, right| left.path.as_os_str().cmp(right.path.as_os_str()));
    Ok(entries)
}

fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
