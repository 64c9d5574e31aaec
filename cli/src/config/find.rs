//! Finds the configuration file that applies in the working folder.

use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Document};
use celadmit_manifest::escape::visible;

use super::paths::working_folder;
use crate::failure::Failure;

const NAMES: [&str; 2] = ["celadmit.yaml", "celadmit.yml"];

/// The file of the working folder or of its nearest parent that has one, up to the repository's root.
pub(super) fn nearest() -> Result<Option<PathBuf>, Failure> {
    let mut relative = PathBuf::new();
    for folder in working_folder()?.ancestors() {
        // A broken link is found too, and then cannot be read.
        let present = |path: &PathBuf| path.symlink_metadata().is_ok() && !path.is_dir();
        let mut found = NAMES.iter().map(|name| relative.join(name)).filter(present).filter(|path| !is_other(path));
        match (found.next(), found.next()) {
            (Some(one), Some(other)) => {
                let (one, other) = (one.display(), other.display());
                return Err(Failure::Stopped(format!("there is both {one} and {other}; keep one of them")));
            }
            (Some(only), None) => return Ok(Some(only)),
            _ if is_repository(folder) => break,
            _ => relative.push(".."),
        }
    }
    Ok(None)
}

/// In a worktree or a submodule, `.git` is a file.
pub(super) fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The manifests that install celadmit, or a suite, may well have this name. Says so if they do.
fn is_other(path: &Path) -> bool {
    let is_object = |document: &Document| match document.kind() {
        "" | super::file::KIND => false,
        "Suite" => document.value.get("cases").is_some(),
        _ => !document.api_version().starts_with("celadmit") && document.value.get("metadata").is_some(),
    };
    let documents = document::read_file(path).documents;
    let Some(first) = documents.first().filter(|_| documents.iter().all(is_object)) else { return false };
    crate::tell(&visible(&format!("note: {} holds a {}, so it is no configuration", path.display(), first.kind())));
    true
}
