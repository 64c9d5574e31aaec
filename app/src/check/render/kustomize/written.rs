//! Finds where a field of a built object is written: in its own file, or in a patch.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::Names;
use super::file::items;
use super::graph::Tree;
use super::patches::{self, Patch};
use crate::check::locate;
use crate::check::render::origins::{Origins, Place};
use crate::offline::path::{Path, Step};

/// The keys by which a strategic merge tells a list's items apart.
const MERGE_KEYS: [&str; 7] = ["mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"];
/// No valid name is longer.
const MAX_NAME_BYTES: usize = 253;
/// How many files stay parsed. A large overlay's objects do not come in the order of their files.
const MAX_PARSED_FILES: usize = 1024;

/// What kustomize says of an object.
pub(super) enum Source {
    File(PathBuf),
    /// The file that configures the generator that made it.
    Generator(PathBuf),
}

/// A file's objects by their kind, and then by their name.
type Objects = HashMap<String, HashMap<String, Vec<Document>>>;

pub(super) struct Written {
    /// By an object's first line in the built text.
    sources: HashMap<usize, Source>,
    tree: Tree,
    names: Names,
    files: Mutex<HashMap<PathBuf, Arc<Objects>>>,
    patches: OnceLock<Vec<Patch>>,
}

/// How much of a field a written value has.
pub(super) struct Reach {
    /// That part of the field, with the indices that it has there.
    pub(super) path: Path,
    /// Whether it has the whole field, with the value that was built.
    pub(super) is_same: bool,
}

impl Written {
    pub(super) fn new(sources: HashMap<usize, Source>, tree: Tree, names: Names) -> Self {
        Written { sources, tree, names, files: Mutex::default(), patches: OnceLock::new() }
    }

    fn objects(&self, file: &std::path::Path) -> Arc<Objects> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if files.len() > MAX_PARSED_FILES {
            files.clear();
        }
        let read = || {
            let mut objects = Objects::new();
            for own in document::read_file(file).documents {
                objects.entry(own.kind().into()).or_default().entry(own.name().into()).or_default().push(own);
            }
            Arc::new(objects)
        };
        Arc::clone(files.entry(file.into()).or_insert_with(read))
    }

    /// The line of the generator's entry in its kustomization.
    fn generator(&self, file: &PathBuf, built: &Document) -> Option<usize> {
        let own = self.tree.members.iter().find(|own| own.file == *file)?;
        let key = if built.kind() == "Secret" { "secretGenerator" } else { "configMapGenerator" };
        let names = items(own.get(key)).enumerate().filter_map(|(index, item)| Some((index, item["name"].as_str()?)));
        let names =
            names.filter(|(_, name)| matches!(built.kind(), "Secret" | "ConfigMap") && built.name().contains(name));
        let field = match names.max_by_key(|(_, name)| name.len()) {
            Some((index, _)) => format!("{key}[{index}]"),
            None => "helmCharts".into(),
        };
        locate::line(own.document.as_ref()?, &field)
    }
}

impl Origins for Written {
    fn place(&self, built: &Document, field: &Path) -> Option<Place> {
        // The place, how many of the field's steps are written there, and the object's name there if the value is too.
        let (own, depth, unchanged) = match self.sources.get(&built.line) {
            Some(Source::File(file)) => {
                let (objects, file) = (self.objects(file), self.names.of(file));
                match original(&objects, built) {
                    Some(written) => {
                        let Reach { path, is_same } = reach(&written.value, &built.value, &field.0);
                        let place = Place { file, line: locate::line(written, &path.to_string()) };
                        (Some(place), path.0.len(), is_same.then(|| written.name().to_owned()))
                    }
                    None => (Some(Place { file, line: None }), 0, None),
                }
            }
            Some(Source::Generator(file)) => {
                (Some(Place { file: self.names.of(file), line: self.generator(file, built) }), field.0.len(), None)
            }
            None => (None, field.0.len(), None),
        };
        // A patch repeats a name or a merge key only to say what it applies to.
        let is_key = matches!(field.0.last(), Some(Step::Key(key)) if MERGE_KEYS.contains(&key.as_str()));
        if field.0.is_empty() || (unchanged.is_some() && is_key) {
            return own;
        }
        let patches = self.patches.get_or_init(|| patches::read(&self.tree, &self.names));
        // A patch that has more of the field than the object's own file has added that part.
        let own_patches = patches.iter().rev().filter(|patch| unchanged.as_ref().is_none_or(|name| patch.is_for(name)));
        let set = own_patches.filter_map(|patch| patch.reach(built, &field.0));
        let set = set.filter(|(_, steps, is_same)| *is_same || *steps > depth);
        let best = set.min_by_key(|(_, steps, is_same)| (!is_same, std::cmp::Reverse(*steps)));
        best.map(|(place, ..)| place).or(own)
    }
}

/// The object that a built one was made from. Its name may since have gained prefixes and suffixes.
fn original<'o>(objects: &'o Objects, built: &Document) -> Option<&'o Document> {
    let (by_name, name) = (objects.get(built.kind())?, built.name());
    let length = name.len().min(MAX_NAME_BYTES);
    let mut parts =
        (1..=length).rev().flat_map(|size| (0..=length - size).filter_map(move |at| name.get(at..at + size)));
    let alike = match by_name.len() {
        1 => by_name.values().next(),
        _ => parts.find_map(|part| by_name.get(part)),
    }?;
    alike.iter().find(|own| own.namespace() == built.namespace()).or(alike.first())
}

/// Follows a field of a built value through a written one, whose lists may be in another order.
pub(super) fn reach(mut written: &Value, mut built: &Value, field: &[Step]) -> Reach {
    let mut path = Path::default();
    for step in field {
        let next = match step {
            Step::Key(key) => written.get(key).map(|inner| (step.clone(), inner, &built[key])),
            Step::Index(index) => position(written, &built[index], *index)
                .map(|position| (Step::Index(position), &written[position], &built[index])),
        };
        let Some((step, inner, built_inner)) = next else { return Reach { path, is_same: false } };
        path.0.push(step);
        (written, built) = (inner, built_inner);
    }
    Reach { path, is_same: written == built }
}

/// Where the item that was built at `index` stands in a written list.
fn position(written: &Value, item: &Value, index: usize) -> Option<usize> {
    let written = written.as_array()?;
    let first = |is_it: &dyn Fn(&Value) -> bool| {
        written.get(index).filter(|own| is_it(own)).map(|_| index).or_else(|| written.iter().position(is_it))
    };
    match MERGE_KEYS.into_iter().find(|key| item.get(key).is_some()) {
        Some(key) => first(&|own| own.get(key) == item.get(key)),
        None => first(&|own| own == item).or((index < written.len()).then_some(index)),
    }
}
