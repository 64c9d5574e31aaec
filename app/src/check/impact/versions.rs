//! Keeps each side's bindings and params from the other side.
//!
//! The checked objects are cluster state, and a repository's policies often lie among them. The new bindings and params
//! would then replace the old ones on both sides, and no change would show.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use celadmit::PolicySet;
use celadmit::host::gatekeeper::CONSTRAINTS;
use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use crate::offline::{SetAside, group};

/// For the old side: the bindings among the new policies, and the new versions of its own objects.
pub(super) fn of_new_policies(paths: &[PathBuf], before: &PolicySet) -> SetAside {
    let own = before.program().embedded_json().flat_map(|json| serde_json::from_str(&json));
    let own: HashSet<_> = own.map(|object: Value| key(&object)).collect();
    // A pipe has been read already, and is no part of the input.
    let readable = paths.iter().filter(|path| path.is_file() || path.is_dir());
    let new: HashSet<_> = (readable.flat_map(|path| document::read_path(path).documents))
        .filter(|document| binds(document) || own.contains(&key(&document.value)))
        .map(|document| key(&document.value))
        .collect();
    Arc::new(move |document: &Document| new.contains(&key(&document.value)))
}

/// For the new side: whatever stands in the files of the old policies, unless those are among the new ones too.
pub(super) fn of_old_policies(before: &[PathBuf], after: &[PathBuf]) -> SetAside {
    let [before, after] = [before, after].map(|paths| Vec::from_iter(paths.iter().flat_map(fs::canonicalize)));
    Arc::new(move |document: &Document| {
        fs::canonicalize(&document.file.name).is_ok_and(|file| {
            let is_under = |paths: &[PathBuf]| paths.iter().any(|path| file.starts_with(path));
            is_under(&before) && !is_under(&after)
        })
    })
}

fn binds(document: &Document) -> bool {
    document.kind().ends_with("AdmissionPolicyBinding") || group(document) == CONSTRAINTS
}

/// A namespace that is left out may be filled in on the way, so `default` is the same as none.
fn key(object: &Value) -> [String; 3] {
    let metadata = &object["metadata"];
    let namespace = metadata["namespace"].as_str().filter(|namespace| *namespace != "default");
    [object["kind"].as_str(), namespace, metadata["name"].as_str()].map(|text| text.unwrap_or_default().into())
}
