//! Finds the files that test suites take objects from, so that those may lie among the policies unremarked, and the
//! templates that they test.

use std::fs;
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Contents, Document};
use serde_json::Value;

use super::role::Role;

/// The real paths of the files and folders that suites name.
pub(super) struct Fixtures(Vec<PathBuf>);

impl Fixtures {
    pub(super) fn named_by<'a>(documents: impl Iterator<Item = &'a Document>) -> Self {
        let mut paths: Vec<PathBuf> = Vec::new();
        for suite in documents.filter(|document: &&Document| Role::of(document, &[]) == Role::Suite) {
            let folder: &Path = Path::new(&suite.file.name).parent().unwrap_or(Path::new(""));
            let of_gator = items(&suite.value, "tests").iter().flat_map(|test: &Value| items(test, "cases"));
            for parent in items(&suite.value, "cases").iter().chain([&suite.value]).chain(of_gator) {
                let objects = ["object", "oldObject"].into_iter().filter_map(|key: &str| parent.get(key));
                let names = objects
                    .chain(items(parent, "params"))
                    .chain(items(parent, "cluster"))
                    .chain(items(parent, "inventory"));
                let real_path = |name: &Value| fs::canonicalize(folder.join(name.as_str()?)).ok();
                paths.extend(names.filter_map(real_path));
            }
        }
        Self(paths)
    }

    pub(super) fn hold(&self, document: &Document) -> bool {
        fs::canonicalize(&document.file.name)
            .is_ok_and(|file: PathBuf| self.0.iter().any(|path: &PathBuf| file.starts_with(path)))
    }
}

/// The files of the templates that gator's suites in a file name.
pub(super) fn templates_named_in(file: &Path) -> Vec<PathBuf> {
    let (contents, folder): (Contents, &Path) = (document::read_file(file), file.parent().unwrap_or(Path::new("")));
    (contents.documents.iter().filter(|document: &&Document| Role::of(document, &[]) == Role::Suite))
        .flat_map(|suite: &Document| items(&suite.value, "tests"))
        .filter(|test: &&Value| test["skip"] != true)
        .filter_map(|test: &Value| Some(folder.join(test["template"].as_str()?)))
        .collect()
}

fn items<'a>(parent: &'a Value, key: &str) -> &'a [Value] {
    parent.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
