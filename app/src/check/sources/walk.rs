//! Finds what the paths hold: files, and the folders that are kustomizations or charts.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use celadmit_manifest::document;

use super::{Arguments, STANDARD_INPUT, Source};
use crate::failure::Failure;
use crate::report::Rendered;

/// Everything that the paths reach, in order. A folder stands before the entries under it, which are listed too.
#[derive(Default)]
pub(in crate::check) struct Found {
    pub(in crate::check) entries: Vec<Entry>,
    /// The counts and notes of what was left out.
    pub(in crate::check) said: Rendered,
}

pub(in crate::check) enum Entry {
    /// A file found in a folder.
    File(PathBuf),
    /// A file that was named, and so must hold objects.
    Named(PathBuf),
    /// A folder with a `kustomization.yaml`, `kustomization.yml` or `Kustomization`.
    Kustomization(PathBuf),
    /// A folder with a `Chart.yaml`.
    Chart(PathBuf),
    /// Text that is in no file, or an error.
    Ready(Source),
}

impl Entry {
    pub(in crate::check) fn path(&self) -> Option<&Path> {
        match self {
            Entry::File(path) | Entry::Named(path) | Entry::Kustomization(path) | Entry::Chart(path) => Some(path),
            Entry::Ready(_) => None,
        }
    }

    /// The entry that this file makes of its folder.
    fn marked_by(file: &Path) -> Option<Entry> {
        let entry = match file.file_name()?.to_str()? {
            "kustomization.yaml" | "kustomization.yml" | "Kustomization" => Entry::Kustomization,
            "Chart.yaml" => Entry::Chart,
            _ => return None,
        };
        Some(entry(file.parent()?.into()))
    }
}

impl Found {
    /// What several of the paths reach is listed once.
    pub(in crate::check) fn under(paths: &[PathBuf], arguments: &Arguments) -> Result<Self, Failure> {
        let mut found = Found::default();
        for path in paths {
            match fs::metadata(path) {
                _ if path == Path::new("-") => {
                    found.entries.push(Entry::Ready(Source::spool(STANDARD_INPUT.into(), Ok(io::stdin().lock()))));
                }
                Ok(kind) if kind.is_dir() => found.search(path),
                Ok(kind) if !kind.is_file() => {
                    found.entries.push(Entry::Ready(Source::spool(path.display().to_string(), File::open(path))));
                }
                _ => found.entries.push(Entry::Named(path.clone())),
            }
        }
        if paths.len() > 1 {
            found.drop_repeats();
        }
        Ok(found)
    }

    /// Counts a file as skipped, and names it in the note that begins with `why`.
    pub(in crate::check) fn skip(&mut self, why: &'static str, file: &Path) {
        self.said.count(["file skipped", "files skipped"], 1);
        self.said.name(why, file.display().to_string());
    }

    fn search(&mut self, folder: &Path) {
        let listing = document::list(folder);
        let unreadable = |error: document::Error| Entry::Ready(Source::Unreadable(error.file, error.kind.to_string()));
        self.entries.extend(listing.errors.into_iter().map(unreadable));
        let start = self.entries.len();
        self.entries.extend(listing.files.iter().chain(&listing.other_files).filter_map(|file| Entry::marked_by(file)));
        let has_folders = self.entries.len() > start;
        self.entries.extend(listing.files.into_iter().map(Entry::File));
        if has_folders {
            self.entries[start..].sort_by(|left, right| left.path().cmp(&right.path()));
        }
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.entries.retain(|entry| {
            let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.into());
            entry.path().is_none_or(|path| seen.insert((real(path), matches!(entry, Entry::Chart(_)))))
        });
    }
}
