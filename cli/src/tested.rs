//! Finds the Rego that the paths of `celadmit test` bring with them.

use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Listing, gator};

/// The `.rego` files under a path, its gator suites, and the templates that those name, wherever they lie.
pub(crate) fn sources(path: &Path) -> Vec<PathBuf> {
    let Listing { files, other_files, .. } = document::list(path);
    let mut sources: Vec<_> = other_files.into_iter().filter(|file| is_rego(file)).collect();
    // Reading a pipe would leave nothing for the binary.
    for file in files.into_iter().filter(|file| file.is_file()) {
        if is_rego(&file) {
            sources.push(file);
            continue;
        }
        for suite in document::read_file(&file).documents.iter().filter(|document| gator::is_suite(document)) {
            let tests = suite.value["tests"].as_array().into_iter().flatten();
            for template in tests.filter_map(|test| test["template"].as_str()) {
                sources.extend(document::list(&file.with_file_name(template)).files);
            }
            sources.push(file.clone());
        }
    }
    sources
}

pub(crate) fn is_rego(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rego"))
}
