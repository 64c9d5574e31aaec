//! Finds the suites of `kyverno test`, which lie in hidden folders as a rule.

use std::path::Path;

use super::{Document, Listing, list};

/// The name of the files that `kyverno test` runs.
const FILE: &str = "kyverno-test.yaml";
const FOLDER: &str = ".kyverno-test";

/// Whether a file has the name of a suite of Kyverno's.
pub fn is_suite_file(file: &Path) -> bool {
    file.ends_with(FILE)
}

/// Whether a document is a suite of Kyverno's. In a file of the usual name it needs no `apiVersion` and no `kind`.
pub fn is_suite(document: &Document) -> bool {
    is_suite_file(Path::new(&document.file.name))
        || (document.kind() == "Test" && document.api_version().starts_with("cli.kyverno.io/"))
}

/// As [`list`], and with the suites in `.kyverno-test` folders. The other files of those folders are left out.
pub fn list_with_suites(path: &Path) -> Listing {
    let mut listing = list(path);
    for folder in listing.folders.iter().map(|folder| folder.join(FOLDER)).filter(|folder| folder.is_dir()) {
        let hidden = list(&folder);
        listing.files.extend(hidden.files.into_iter().filter(|file| is_suite_file(file)));
        listing.errors.extend(hidden.errors);
    }
    listing
}
