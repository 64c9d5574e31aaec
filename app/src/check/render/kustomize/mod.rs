//! Decides what becomes of each kustomization: it is rendered, it is a mere list of checked files, or it is an error.

mod build;
mod file;
mod graph;
mod patches;
mod written;

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use self::build::Builder;
use self::file::{Kustomization, Listed, NAMES, Reason};
use self::graph::{Graph, Tree};
use super::{Arguments, Job};
use crate::check::sources::{Entry, Found};
use crate::report::record::Record;

/// What a file is to the kustomizations.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is checked as it is written.
    Manifest,
    /// Its objects are checked in a rendering, or an error says why not.
    Resource,
    /// It is a kustomization, a patch or the like.
    Input,
}

/// Spells real paths as the user would.
#[derive(Clone)]
struct Names {
    working_folder: PathBuf,
    /// Whether a file outside the working folder is named from the root of the file system.
    is_absolute: bool,
}

impl Names {
    fn of(&self, real: &Path) -> String {
        let is_relative = !self.is_absolute || real.starts_with(&self.working_folder);
        match pathdiff::diff_paths(real, &self.working_folder).filter(|_| is_relative) {
            Some(path) if path.as_os_str().is_empty() => ".".into(),
            path => path.as_deref().unwrap_or(real).display().to_string(),
        }
    }

    fn error(&self, own: &Kustomization, Reason { line, text }: Reason) -> Record {
        Record::error(&self.of(&own.file), line, text)
    }
}

/// A job for each root, and the real folders of the charts that they inflate. The roots' files are taken out of `found`.
pub(super) fn jobs(found: &mut Found, named: &[PathBuf], arguments: &Arguments) -> (Vec<Job>, HashSet<PathBuf>) {
    let folders = folders(&found.entries);
    if folders.is_empty() {
        return Default::default();
    }
    let working_folder = real(Path::new(".")).unwrap_or_default();
    let names = Names { working_folder, is_absolute: named.iter().any(|path| path.is_absolute()) };
    let graph = Graph::read(folders.iter().cloned());
    let named = named.iter().filter_map(|path| real(folder_of(path).unwrap_or(path))).collect();
    let reals = real_files(&found.entries, &graph);
    let checked = reals.values().map(PathBuf::as_path).collect();
    let builder = arguments.render.then(|| Builder::find(arguments)).flatten();
    let (mut jobs, mut roles, mut unbuilt) = (Vec::<Job>::new(), HashMap::new(), Vec::new());
    let fail = |record: Record| -> Job { Box::new(|| Err(Box::new(record))) };
    let (mut reported, mut built, mut bases) = (HashSet::new(), HashSet::new(), HashSet::new());
    let mut inflated = HashSet::new();
    for tree in graph.roots(&folders, &named) {
        let is_unused = tree.root.is_component() && !named.contains(&tree.folder);
        if !(is_unused && arguments.render) {
            inflated.extend(tree.members.iter().flat_map(|own| own.charts.iter().cloned()));
        }
        if let Some((own, fault)) = tree.members.iter().find_map(|own| Some((own, own.fault.clone()?))) {
            jobs.extend(reported.insert(own.file.clone()).then(|| fail(names.error(own, fault))));
        } else if !arguments.render {
            jobs.extend(unrendered(&tree, &graph, &checked, &names).map(fail));
        } else if is_unused {
            found.said.name("Components that no checked overlay uses, and so were not built", names.of(&tree.folder));
            assign(&Tree { members: vec![tree.root.clone()], ..tree }, &graph, |_| Role::Manifest, &mut roles);
            continue;
        } else {
            assign(&tree, &graph, |_| Role::Resource, &mut roles);
            built.insert(tree.root.file.clone());
            bases.extend(tree.members.iter().map(|own| own.file.clone()));
            match (builder.clone(), names.clone()) {
                (Some(builder), names) => jobs.push(Box::new(move || builder.render(tree, names))),
                (None, _) => unbuilt.push(tree),
            }
            continue;
        }
        let role = |own: &Kustomization| if own.change.is_some() { Role::Resource } else { Role::Manifest };
        assign(&tree, &graph, role, &mut roles);
    }
    for base in bases.difference(&built).filter_map(|file| file.parent()) {
        found.said.name("bases and Components that were checked only as their overlays build them", names.of(base));
    }
    if let [first, others @ ..] = &unbuilt[..] {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let text = format!("--render needs kustomize or kubectl in PATH, to build this kustomization{others}");
        jobs.push(fail(names.error(&first.root, Reason { line: None, text })));
    }
    take_out(found, &graph, &reals, &roles, arguments.render);
    (jobs, inflated)
}

fn real(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(Path::new(".").join(path)).ok()
}

/// The folder of a kustomization file.
fn folder_of(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| file.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known)))
}

/// The real folders of the kustomizations, but for those that are a chart's templates.
fn folders(entries: &[Entry]) -> Vec<PathBuf> {
    let (mut seen, mut templates) = (HashSet::new(), HashSet::new());
    let folder = |entry: &Entry| {
        let folder = match entry {
            Entry::Kustomization(folder) => folder,
            Entry::Named(file) if file.is_file() => folder_of(file)?,
            Entry::Chart(folder) => {
                templates.insert(folder.join("templates"));
                return None;
            }
            _ => return None,
        };
        let is_template = folder.ancestors().any(|above| templates.contains(above));
        real(folder).filter(|real| !is_template && seen.insert(real.clone()))
    };
    entries.iter().filter_map(folder).collect()
}

/// The real paths of those checked files that a kustomization may use. Resolving takes longer than reading a small
/// file, so the rest are told by their names.
fn real_files(entries: &[Entry], graph: &Graph) -> HashMap<PathBuf, PathBuf> {
    let mut names: HashSet<_> = NAMES.iter().map(OsStr::new).collect();
    for own in graph.all() {
        let listed = own.resources.iter().flat_map(|listed| [&*listed.path, Path::new(&listed.written)]);
        names.extend(listed.chain(own.inputs.iter().map(PathBuf::as_path)).filter_map(Path::file_name));
    }
    let resolved = |entry: &Entry| match entry {
        Entry::File(path) | Entry::Named(path) if names.contains(path.file_name()?) => {
            Some((path.clone(), real(path)?))
        }
        _ => None,
    };
    entries.iter().filter_map(resolved).collect()
}

/// The error for a root whose objects are not just those of the checked files.
fn unrendered(tree: &Tree, graph: &Graph, checked: &HashSet<&Path>, names: &Names) -> Option<Record> {
    let reason = |own: &Kustomization| {
        let because =
            |listed: &Listed, why| Reason { line: listed.line, text: format!("lists {}, {why}", listed.written) };
        let unseen = own.resources.iter().find(|listed| !checked.contains(&*listed.path));
        let bare = own.bases.iter().find(|listed| graph.get(&listed.path).is_none());
        (own.change.clone())
            .or_else(|| unseen.map(|listed| because(listed, "which is not among the checked files")))
            .or_else(|| bare.map(|listed| because(listed, "which has no kustomization")))
    };
    let inner = || {
        let (own, Reason { text, .. }) = tree.members.iter().rev().find_map(|own| Some((own, reason(own)?)))?;
        Some(Reason { line: None, text: format!("uses {}, which {text}", names.of(&own.file)) })
    };
    let cycle = || tree.has_cycle.then(|| Reason { line: None, text: "has bases that form a cycle".into() });
    let Reason { line, text } = reason(&tree.root).or_else(inner).or_else(cycle)?;
    let text = format!("the kustomization {text}, so its objects were not checked; use --render to build it");
    Some(names.error(&tree.root, Reason { line, text }))
}

/// Gives each file of a tree its role. One that any kustomization lists as a plain manifest stays one.
fn assign(
    tree: &Tree,
    graph: &Graph,
    of_resources: impl Fn(&Kustomization) -> Role,
    roles: &mut HashMap<PathBuf, Role>,
) {
    let plugins = tree.members.iter().flat_map(|own| &own.plugins).filter_map(|folder| graph.tree(folder));
    let plugins: HashSet<_> = plugins.flat_map(|tree| tree.members).map(|own| own.file.clone()).collect();
    for own in &tree.members {
        let role = if plugins.contains(&own.file) { Role::Input } else { of_resources(own) };
        let inputs = own.inputs.iter().cloned().chain(real(&own.file)).map(|path| (path, Role::Input));
        for (path, role) in inputs.chain(own.resources.iter().map(|listed| (listed.path.clone(), role))) {
            let known = roles.entry(path).or_insert(role);
            if role == Role::Manifest || *known == Role::Input {
                *known = role;
            }
        }
    }
}

/// Leaves the files that are checked as they are written.
fn take_out(
    found: &mut Found,
    graph: &Graph,
    reals: &HashMap<PathBuf, PathBuf>,
    roles: &HashMap<PathBuf, Role>,
    renders: bool,
) {
    let mut folders = HashSet::new();
    let mut entries = std::mem::take(&mut found.entries);
    entries.retain(|entry| {
        let Some(path) = entry.path() else { return true };
        match (entry, reals.get(path).and_then(|real| roles.get(real))) {
            (Entry::Kustomization(_), _) => {
                folders.extend(real(path).filter(|real| graph.get(real).is_some()).map(|_| path.to_owned()));
                false
            }
            (Entry::File(_), None) if renders && path.parent().is_some_and(|folder| folders.contains(folder)) => {
                found.said.name(
                    "files beside a kustomization that does not list them, taken as written",
                    path.display().to_string(),
                );
                true
            }
            (_, None | Some(Role::Manifest)) | (Entry::Named(_), Some(Role::Resource)) => true,
            (_, Some(role)) => {
                if !renders {
                    found.skip("skipped as a kustomization, or as a file that one changes or reads", path);
                } else if *role == Role::Input && folder_of(path).is_none() {
                    let why = "patches and other files that a kustomization reads, which were not checked on their own";
                    found.said.name(why, path.display().to_string());
                }
                false
            }
        }
    });
    found.entries = entries;
}
