//! Finds what the paths hold: files, and the folders that are kustomizations or charts.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use celadmit_manifest::document;

use super::exclude::Excludes;
use super::gitignore::Gitignores;
use super::{Arguments, FILES_SKIPPED, STANDARD_INPUT, Source};
use crate::failure::Failure;
use crate::report::{Counted, Rendered};

/// Why a file or folder is left out, as its note and the summary line say it.
type Reason = (&'static str, Counted);

const IGNORED: Reason = ("ignored by .gitignore", ["path ignored", "paths ignored"]);
const EXCLUDED: Reason = ("excluded by --exclude", ["path excluded", "paths excluded"]);
const IDLE_GLOBS: &str =
    "--exclude matched nothing (a glob with a / starts at the working directory, and a named path is always checked)";
const FAULTY_GITIGNORES: &str = "what cannot be read of a .gitignore, and so ignores nothing";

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
    /// A folder with a `Chart.yaml`, or with the `Chart.template.yaml` from which a build makes one.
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
            "Chart.yaml" | "Chart.template.yaml" => Entry::Chart,
            _ => return None,
        };
        Some(entry(file.parent()?.into()))
    }
}

impl Found {
    /// What several of the paths reach is listed once. A path that is named is never ignored or excluded.
    pub(in crate::check) fn under(paths: &[PathBuf], arguments: &Arguments) -> Result<Self, Failure> {
        let (mut found, mut excludes, mut left_out) = (Found::default(), Excludes::new(arguments)?, Vec::new());
        for path in paths {
            match fs::metadata(path) {
                _ if path == Path::new("-") => {
                    found.entries.push(Entry::Ready(Source::spool(STANDARD_INPUT.into(), Ok(io::stdin().lock()))));
                }
                Ok(kind) if kind.is_dir() => found.search(path, &mut excludes, &mut left_out),
                Ok(kind) if !kind.is_file() => {
                    found.entries.push(Entry::Ready(Source::spool(path.display().to_string(), File::open(path))));
                }
                _ => found.entries.push(Entry::Named(path.clone())),
            }
        }
        if paths.len() > 1 {
            let mut named: HashSet<_> = paths.iter().map(|path| real(path)).collect();
            found.drop_repeats(&named);
            left_out.retain(|(_, path)| named.insert(real(path)));
        }
        for ((why, counted), path) in left_out {
            found.said.count(counted, 1);
            found.said.name(why, format!("{}{}", path.display(), if path.is_dir() { "/" } else { "" }));
        }
        excludes.idle().for_each(|glob| found.said.name(IDLE_GLOBS, glob.into()));
        Ok(found)
    }

    /// Counts a file as skipped, and names it in the note that begins with `why`.
    pub(in crate::check) fn skip(&mut self, why: &'static str, file: &Path) {
        self.said.count(FILES_SKIPPED, 1);
        self.said.name(why, file.display().to_string());
    }

    fn search(&mut self, folder: &Path, excludes: &mut Excludes, left_out: &mut Vec<(Reason, PathBuf)>) {
        let (mut gitignores, mut folders) = (Gitignores::of(folder), Vec::new());
        let listing = document::list_where(folder, |path, is_folder| {
            if excludes.excludes(path, is_folder) {
                left_out.push((EXCLUDED, path.into()));
                return false;
            } else if gitignores.ignores(path, is_folder) {
                left_out.push((IGNORED, path.into()));
                return false;
            } else if is_folder {
                gitignores.enter(path);
            } else {
                folders.extend(Entry::marked_by(path));
            }
            true
        });
        gitignores.faults.into_iter().for_each(|fault| self.said.name(FAULTY_GITIGNORES, fault));
        let unreadable = |error: document::Error| Entry::Ready(Source::Unreadable(error.file, error.kind.to_string()));
        self.entries.extend(listing.errors.into_iter().map(unreadable));
        folders.extend(listing.other_files.iter().filter_map(|file| Entry::marked_by(file)));
        let (start, has_folders) = (self.entries.len(), !folders.is_empty());
        self.entries.extend(folders.into_iter().chain(listing.files.into_iter().map(Entry::File)));
        if has_folders {
            self.entries[start..].sort_by(|left, right| left.path().cmp(&right.path()));
        }
    }

    /// A file keeps the place where it is first reached, and counts as named if any path names it.
    fn drop_repeats(&mut self, named: &HashSet<PathBuf>) {
        let mut seen = HashSet::new();
        self.entries.retain_mut(|entry| {
            let Some(real) = entry.path().map(real) else { return true };
            if let Entry::File(path) = entry
                && named.contains(&real)
            {
                *entry = Entry::Named(std::mem::take(path));
            }
            seen.insert((real, matches!(entry, Entry::Chart(_))))
        });
    }
}

/// What two spellings of one path have in common.
pub(in crate::check) fn real(path: &Path) -> PathBuf {
    fs::canonicalize(Path::new(".").join(path)).unwrap_or_else(|_| path.into())
}
