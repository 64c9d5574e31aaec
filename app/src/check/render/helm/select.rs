//! Takes the charts and their files out of the input, and decides which charts are rendered on their own.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Document};

use super::chart::{CHART_FILE, Chart};
use super::options::Arguments;
use crate::check::sources::{Entry, Found, real};

/// The folders of a chart that helm renders.
const RENDERED: [&str; 3] = ["templates", "crds", "charts"];

/// `paths` are those of the command line. `inflated` are the real folders of the charts that kustomizations render.
pub(super) fn charts(
    found: &mut Found,
    paths: &[PathBuf],
    inflated: &HashSet<PathBuf>,
    arguments: &Arguments,
    renders: bool,
) -> Vec<Chart> {
    let mut folders = Vec::from_iter(paths.iter().filter_map(|path| chart_of(path, renders)).map(Path::to_path_buf));
    let named = folders.len();
    folders.extend(found.entries.iter().filter_map(|entry| match entry {
        Entry::Chart(folder) => Some(folder.clone()),
        _ => None,
    }));
    if folders.is_empty() && arguments.values.is_empty() {
        return Vec::new();
    }
    let spellings = HashSet::from_iter(folders.iter().map(PathBuf::as_path));
    take_files(found, &spellings, arguments);
    // A user who names a subchart, or gives it values, means it to stand alone too.
    let wanted = paths.iter().filter(|path| path.is_dir()).chain(&folders[..named]).chain(arguments.charts());
    let wanted: HashSet<_> = wanted.map(|folder| real(folder)).collect();
    let (mut seen, mut charts) = (HashSet::new(), Vec::new());
    for folder in folders.iter().filter(|folder| seen.insert(real(folder))) {
        let chart = Chart::read(folder);
        if chart.is_library {
            found.said.name("library charts, which render nothing on their own", chart.shown());
        } else if is_rendered_part(folder, &spellings) && !wanted.contains(&real(folder)) {
            found.said.name(SUBCHARTS, chart.shown());
        } else if inflated.contains(&real(folder)) && !wanted.contains(&real(folder)) {
            found.said.name("charts that are checked only as a kustomization inflates them", chart.shown());
        } else {
            charts.push(chart);
        }
    }
    let dependencies = local_dependencies(&charts);
    charts.retain(|chart| {
        let folder = real(&chart.folder);
        let stands_alone = wanted.contains(&folder) || !dependencies.contains(&folder);
        if !stands_alone {
            found.said.name(SUBCHARTS, chart.shown());
        }
        stands_alone
    });
    charts
}

const SUBCHARTS: &str = "subcharts, checked only as far as their parents render them";

/// The chart that is meant by naming its `Chart.yaml`, its `values.yaml` or one of its templates.
fn chart_of(path: &Path, renders: bool) -> Option<&Path> {
    let is_chart = |folder: &&Path| folder.join(CHART_FILE).is_file() && path.exists();
    if path.ends_with(CHART_FILE) || path.ends_with("values.yaml") {
        return path.parent().filter(is_chart);
    }
    let folder = path.ancestors().filter(|own| own.ends_with("templates")).filter_map(Path::parent).find(is_chart)?;
    // A template with no action is a manifest as it stands.
    (renders || !path.is_file() || has_actions(path)).then_some(folder)
}

fn has_actions(file: &Path) -> bool {
    fs::File::open(file).and_then(document::read_to_string).is_ok_and(|text| text.contains("{{"))
}

/// The path's place in each chart that holds it.
fn within<'p>(path: &'p Path, charts: &HashSet<&Path>) -> impl Iterator<Item = &'p Path> {
    path.ancestors().filter(|own| charts.contains(own)).filter_map(move |chart| path.strip_prefix(chart).ok())
}

fn is_rendered_part(path: &Path, charts: &HashSet<&Path>) -> bool {
    within(path, charts).any(|inner| RENDERED.iter().any(|folder| inner.starts_with(folder)))
}

/// Leaves the manifests that only lie beside a chart, as when it is at the top of a repository.
fn take_files(found: &mut Found, charts: &HashSet<&Path>, arguments: &Arguments) {
    let names: HashSet<_> = arguments.values.iter().filter_map(|values| values.file.file_name()).collect();
    let values: HashSet<_> = arguments.values.iter().map(|values| real(&values.file)).collect();
    let is_values =
        |file: &Path| file.file_name().is_some_and(|own| names.contains(own)) && values.contains(&real(file));
    let is_chart_own = |inner: &Path| {
        [CHART_FILE, "values.yaml", "values.schema.json", "requirements.yaml"].iter().any(|own| inner == Path::new(own))
    };
    for entry in std::mem::take(&mut found.entries) {
        match &entry {
            Entry::Chart(_) => {}
            Entry::File(file) | Entry::Named(file)
                if is_rendered_part(file, charts) || within(file, charts).any(is_chart_own) || is_values(file) => {}
            Entry::File(file) if within(file, charts).any(|inner| !is_manifest(file, inner)) => {
                found.skip("files in a chart that are no manifests and were not given to --values", file);
            }
            _ => found.entries.push(entry),
        }
    }
}

/// Values may well have a `kind`, and what templates read with `.Files` may have actions. A broken file is left for
/// its error.
fn is_manifest(file: &Path, inner: &Path) -> bool {
    let is_values = inner.starts_with("ci") || inner.to_string_lossy().contains("values");
    let contents = document::read_file(file);
    let is_object = |document: &Document| !document.api_version().is_empty() && !document.kind().is_empty();
    if contents.errors.is_empty() && contents.documents.iter().any(is_object) {
        return !(inner.starts_with("files") && has_actions(file));
    }
    !is_values && !has_actions(file)
}

/// The `file://` dependencies of the charts that are no dependencies themselves, so that a cycle hides none.
fn local_dependencies(charts: &[Chart]) -> HashSet<PathBuf> {
    let own = |chart: &Chart| Vec::from_iter(chart.local_dependencies().map(|folder| real(&folder)));
    let edges: HashMap<_, _> = charts.iter().map(|chart| (real(&chart.folder), own(chart))).collect();
    let all: HashSet<_> = edges.values().flatten().collect();
    let mut pending = Vec::from_iter(edges.keys().filter(|folder| !all.contains(folder)));
    let mut reached = HashSet::new();
    while let Some(folder) = pending.pop() {
        pending.extend(edges.get(folder).into_iter().flatten().filter(|own| reached.insert((*own).clone())));
    }
    reached
}
