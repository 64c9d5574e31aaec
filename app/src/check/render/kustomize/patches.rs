//! Reads an overlay's patches, to tell which of them set a field. That is judged by the value, as kustomize does not say.

use std::fs::{self, File};

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::Names;
use super::file::{Kustomization, items};
use super::graph::Tree;
use super::written::{Reach, reach};
use crate::check::locate;
use crate::check::render::origins::Place;
use crate::offline::path::Step;

/// A JSON patch is a list, and so is read as the value of this key.
const OPERATIONS: &str = "operations";

pub(super) struct Patch {
    file: String,
    /// A strategic merge patch, or one that has only [`OPERATIONS`].
    document: Document,
    is_json_patch: bool,
    /// The kind and the name, or a pattern of names, that it applies to. Empty for any.
    target: [String; 2],
    /// For a patch written inside its kustomization, the line there of each of its own lines.
    lines: Option<Vec<usize>>,
}

/// In the order in which they are applied.
pub(super) fn read(tree: &Tree, names: &Names) -> Vec<Patch> {
    let mut patches = Vec::new();
    for own in &tree.members {
        for key in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
            for (index, entry) in items(own.get(key)).enumerate() {
                patches.extend(read_entry(own, entry, &format!("{key}[{index}]"), names).into_iter().flatten());
            }
        }
    }
    patches
}

fn read_entry(own: &Kustomization, entry: &Value, field: &str, names: &Names) -> Option<Vec<Patch>> {
    let path = entry.as_str().or(entry["path"].as_str());
    let path = path.and_then(|path| fs::canonicalize(own.file.parent()?.join(path)).ok()).filter(|path| path.is_file());
    let (file, text, lines) = match path {
        Some(path) => (names.of(&path), File::open(&path).and_then(document::read_to_string).ok()?, None),
        None => {
            let (host, text) = (own.document.as_ref()?, entry.as_str().or(entry["patch"].as_str())?);
            let field = if entry.is_string() { field.into() } else { format!("{field}.patch") };
            let mut start = 0;
            let line = |line: &str| {
                let at = start + line.len() - line.trim_start_matches(' ').len();
                start += line.len();
                host.file.line(host.origin.range_in_string(&field, at..at + 1).start)
            };
            (names.of(&own.file), text.to_owned(), Some(text.split_inclusive('\n').map(line).collect::<Vec<_>>()))
        }
    };
    let mut documents = document::read_text("", &text).documents;
    let is_json_patch = documents.is_empty();
    if is_json_patch {
        let indented = text.lines().flat_map(|line| ["\n ", if line.trim_end() == "---" { "" } else { line }]);
        documents = document::read_text("", &format!("{OPERATIONS}:{}", String::from_iter(indented))).documents;
    }
    let patch = |document: Document| {
        let target = match entry.get("target") {
            Some(target) => ["kind", "name"].map(|key| target[key].as_str().unwrap_or_default().into()),
            None => [document.kind(), document.name()].map(String::from),
        };
        Patch { file: file.clone(), document, is_json_patch, target, lines: lines.clone() }
    };
    Some(documents.into_iter().map(patch).collect())
}

impl Patch {
    /// Whether its target has exactly this name.
    pub(super) fn is_for(&self, name: &str) -> bool {
        self.target[1] == name
    }

    /// Where it has the field or a part of it, how many steps that is, and whether it has the value that was built.
    pub(super) fn reach(&self, built: &Document, field: &[Step]) -> Option<(Place, usize, bool)> {
        let [kind, name] = &self.target;
        let is_pattern = |text: &str| text.is_empty() || text.contains(['*', '+', '|', '[', '(', '^', '$']);
        if !((is_pattern(kind) || kind == built.kind()) && (is_pattern(name) || built.name().contains(name.as_str()))) {
            return None;
        }
        let (path, steps, is_same) = if self.is_json_patch {
            items(&self.document.value[OPERATIONS]).enumerate().rev().find_map(|(index, operation)| {
                let (steps, Reach { path, is_same }) = reach_of_operation(operation, &built.value, field)?;
                let inner = if path.0.is_empty() { String::new() } else { format!(".value.{path}") };
                Some((format!("{OPERATIONS}[{index}]{inner}"), steps + path.0.len(), is_same))
            })?
        } else {
            let Reach { path, is_same } = reach(&self.document.value, &built.value, field);
            (path.to_string(), path.0.len(), is_same)
        };
        let line = locate::line(&self.document, &path)?.checked_sub(usize::from(self.is_json_patch))?;
        let line = self.lines.as_ref().map_or(Some(line), |lines| lines.get(line.checked_sub(1)?).copied());
        Some((Place { file: self.file.clone(), line }, steps, is_same))
    }
}

/// How many steps of the field the operation's path takes, and how far its value goes on from there.
fn reach_of_operation(operation: &Value, mut built: &Value, field: &[Step]) -> Option<(usize, Reach)> {
    let value = operation.get("value").filter(|_| operation["op"] != "test")?;
    let mut rest = field.iter();
    for token in operation["path"].as_str()?.split('/').skip(1) {
        built = match rest.next()? {
            Step::Key(key) if *key == token.replace("~1", "/").replace("~0", "~") => &built[key],
            Step::Index(index) if token == "-" || token.parse() == Ok(*index) => &built[index],
            _ => return None,
        };
    }
    let reach = reach(value, built, rest.as_slice());
    (reach.is_same || value == built).then_some((field.len() - rest.len(), reach))
}
