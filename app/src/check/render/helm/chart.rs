//! What a chart's folder says of itself, and where the files of its subcharts lie.

use std::fs;
use std::path::{Component, Path, PathBuf};

use celadmit_manifest::document;
use serde_json::Value;

pub(super) const CHART_FILE: &str = "Chart.yaml";

pub(super) struct Chart {
    /// Empty for the working directory.
    pub(super) folder: PathBuf,
    /// Empty if `Chart.yaml` cannot be read, which helm will report.
    pub(super) name: String,
    pub(super) is_library: bool,
    dependencies: Vec<Value>,
}

/// The file of the repository that stands for a template.
pub(super) enum Holder {
    Template(PathBuf),
    /// The archive of its subchart, or the `Chart.yaml` that asks for that.
    Package(PathBuf),
}

impl Chart {
    pub(super) fn read(folder: &Path) -> Self {
        let read = |name| document::read_file(&folder.join(name)).documents.pop().map_or(Value::Null, |own| own.value);
        // A chart of `apiVersion: v1` lists its dependencies apart.
        let (own, requirements) = (read(CHART_FILE), read("requirements.yaml"));
        let lists = [&own, &requirements].into_iter().filter_map(|file| file["dependencies"].as_array());
        Chart {
            folder: tidy(folder),
            name: own["name"].as_str().unwrap_or_default().into(),
            is_library: own["type"] == "library",
            dependencies: lists.flatten().cloned().collect(),
        }
    }

    pub(super) fn shown(&self) -> String {
        if self.folder.as_os_str().is_empty() { ".".into() } else { self.folder.display().to_string() }
    }

    pub(super) fn file(&self) -> String {
        self.folder.join(CHART_FILE).display().to_string()
    }

    /// The folders of its `file://` dependencies.
    pub(super) fn local_dependencies(&self) -> impl Iterator<Item = PathBuf> {
        self.dependencies.iter().filter_map(|dependency| self.local(dependency))
    }

    fn local(&self, dependency: &Value) -> Option<PathBuf> {
        Some(tidy(&self.folder.join(dependency["repository"].as_str()?.strip_prefix("file://")?)))
    }

    /// Finds a path such as `charts/db/templates/a.yaml`, in which `db` is a subchart's name or alias, not its folder.
    pub(super) fn holder(&self, path: &str) -> Option<Holder> {
        let Some((alias, rest)) = path.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) else {
            return Some(self.folder.join(path)).filter(|file| file.is_file()).map(Holder::Template);
        };
        let dependency = self.dependencies.iter().find(|own| own.get("alias").unwrap_or(&own["name"]) == alias);
        let name = dependency.and_then(|own| own["name"].as_str()).unwrap_or(alias);
        let vendored = Vec::from_iter(fs::read_dir(self.folder.join("charts")).into_iter().flatten().flatten());
        let vendored = || vendored.iter().map(fs::DirEntry::path);
        let unpacked = only(vendored().map(|folder| Chart::read(&folder)).filter(|chart| chart.name == name));
        let source = unpacked.or_else(|| Some(Chart::read(&self.local(dependency?)?)));
        source.and_then(|chart| chart.holder(rest)).or_else(|| {
            let archive = only(vendored().filter(|file| is_archive_of(file, name)));
            archive.or_else(|| dependency.map(|_| self.folder.join(CHART_FILE))).map(Holder::Package)
        })
    }
}

/// `helm package` writes `NAME-VERSION.tgz`.
fn is_archive_of(file: &Path, name: &str) -> bool {
    let version = || file.file_name()?.to_str()?.strip_suffix(".tgz")?.strip_prefix(name)?.strip_prefix('-');
    version().is_some_and(|version| version.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit()))
}

/// The item, if there is exactly one.
pub(super) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Without `.` and `folder/..`, which code hosts do not match to a file.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part == Component::ParentDir && tidy.file_name().is_some() && !tidy.is_symlink() {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}
