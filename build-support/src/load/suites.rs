//! Finds the files that test suites take objects from, so that those may lie among the policies unremarked, and the
//! templates that they test.

use std::fs;
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::kyverno_kinds;
use super::role::{self, Role};

/// The fields of Kyverno's suites that list files, those that name one, and those of a result that do.
const KYVERNO_LISTS: [&str; 5] = ["clusterResources", "jsonPayloads", "paramResources", "resources", "targetResources"];
const KYVERNO_FILES: [&str; 4] = ["context", "jsonPayload", "userinfo", "variables"];
const RESULT_FILES: [&str; 4] = ["cloneSourceResource", "generatedResource", "patchedResource", "patchedResources"];

/// The real paths of the files and folders that suites name.
#[derive(Default)]
pub(super) struct Fixtures {
    /// What cases judge, or look up as data.
    objects: Vec<PathBuf>,
    /// What cases take as params and cluster state, which may be in real use too.
    state: Vec<PathBuf>,
    /// What Kyverno's suites name beside their policies and exceptions. Old files of values have no `kind`.
    of_kyverno: Vec<PathBuf>,
}

impl Fixtures {
    pub(super) fn named_by<'a>(documents: impl Iterator<Item = &'a Document>) -> Self {
        let mut found = Fixtures::default();
        for suite in documents.filter(|document| Role::of(document, &[]) == Role::Suite) {
            let folder = Path::new(&suite.file.name).parent().unwrap_or(Path::new(""));
            let real_path =
                |name: &Value| fs::canonicalize(folder.join(name.as_str().filter(|name| !name.is_empty())?)).ok();
            if kyverno_kinds::is_for_tests(suite) {
                let results = items(&suite.value, "results").iter().flat_map(|it| RESULT_FILES.map(|key| &it[key]));
                let listed = KYVERNO_LISTS.into_iter().flat_map(|key| items(&suite.value, key));
                found.of_kyverno.extend(
                    listed.chain(KYVERNO_FILES.map(|key| &suite.value[key])).chain(results).filter_map(real_path),
                );
            }
            let of_gator = items(&suite.value, "tests").iter().flat_map(|test| items(test, "cases"));
            for parent in items(&suite.value, "cases").iter().chain([&suite.value]).chain(of_gator) {
                let objects = ["object", "oldObject"].into_iter().filter_map(|key| parent.get(key));
                found.objects.extend(objects.chain(items(parent, "inventory")).filter_map(real_path));
                found
                    .state
                    .extend(items(parent, "params").iter().chain(items(parent, "cluster")).filter_map(real_path));
            }
        }
        found
    }

    /// Whether an object is there only for a suite. A Config that a case judges could otherwise switch constraints off.
    pub(super) fn hold(&self, document: &Document, role: Role) -> bool {
        let lists: &[&[PathBuf]] = match role {
            Role::Unused => &[&self.objects, &self.state, &self.of_kyverno],
            Role::Untyped => &[&self.of_kyverno],
            Role::Gatekeeper if role::is_config(document) => &[&self.objects],
            _ => return false,
        };
        fs::canonicalize(&document.file.name)
            .is_ok_and(|file| lists.iter().copied().flatten().any(|path| file.starts_with(path)))
    }
}

/// The files of the templates that gator's suites in a file name.
pub(super) fn templates_named_in(file: &Path) -> Vec<PathBuf> {
    let (contents, folder) = (document::read_file(file), file.parent().unwrap_or(Path::new("")));
    (contents.documents.iter().filter(|document| Role::of(document, &[]) == Role::Suite))
        .filter(|suite| suite.value["skip"] != true)
        .flat_map(|suite| items(&suite.value, "tests"))
        .filter(|test| test["skip"] != true)
        .filter_map(|test| Some(folder.join(test["template"].as_str()?)))
        .collect()
}

fn items<'a>(parent: &'a Value, key: &str) -> &'a [Value] {
    parent.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
