//! Reads a kustomization: what it lists, and whether it does more than list.

use std::fs;
use std::path::{Path, PathBuf};

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use crate::check::locate;

pub(super) const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The keys that leave every object as it is written. In lower case, since kustomize takes any.
const HARMLESS: &str = "apiversion kind metadata resources bases components sortoptions generatoroptions helmglobals";
/// The keys that change nothing while they are empty.
const KNOWN: &str = "buildmetadata commonannotations commonlabels configmapgenerator configurations crds generators \
    helmcharts images labels nameprefix namespace namesuffix openapi patches patchesjson6902 patchesstrategicmerge \
    replacements replicas secretgenerator transformers validators vars";
/// The keys whose text names a file, inside a patch, a generator, a chart or a plugin's configuration.
const FILE_KEYS: [&str; 8] =
    ["path", "paths", "files", "env", "envs", "valuesFile", "additionalValuesFiles", "targetFilePath"];

/// Its paths are real: absolute, and without links.
#[derive(Default)]
pub(super) struct Kustomization {
    pub(super) file: PathBuf,
    /// Absent if the file is empty or broken.
    pub(super) document: Option<Document>,
    /// Why it cannot be read.
    pub(super) fault: Option<Reason>,
    /// The first thing that it does beyond listing files and folders.
    pub(super) change: Option<Reason>,
    /// The files of objects that it lists.
    pub(super) resources: Vec<Listed>,
    /// The folders of its bases and Components.
    pub(super) bases: Vec<Listed>,
    /// The folders that configure its generators and transformers.
    pub(super) plugins: Vec<PathBuf>,
    /// Its patches, and the other files that it reads and that are no objects.
    pub(super) inputs: Vec<PathBuf>,
    /// The folders of the charts that it inflates.
    pub(super) charts: Vec<PathBuf>,
    /// A chart that kustomize would download into the repository.
    pub(super) download: Option<Reason>,
}

pub(super) struct Listed {
    pub(super) path: PathBuf,
    pub(super) written: String,
    pub(super) line: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Reason {
    pub(super) line: Option<usize>,
    pub(super) text: String,
}

impl Kustomization {
    /// `None` if the folder has no such file, or if that holds an ordinary object, such as Flux's `Kustomization`.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let mut files = NAMES.iter().map(|name| folder.join(name)).filter(|file| file.is_file());
        let mut own = Kustomization { file: files.next()?, ..Kustomization::default() };
        let contents = document::read_file(&own.file);
        let is_object = |document: &Document| {
            !document.api_version().starts_with("kustomize.config.k8s.io")
                && !document.name().is_empty()
                && (document.value.get("spec").is_some()
                    || !matches!(document.kind(), "" | "Kustomization" | "Component"))
        };
        if files.next().is_some() {
            own.fault =
                Some(Reason { line: None, text: "its folder has several kustomization files; keep one".into() });
        } else if contents.documents.first().is_some_and(is_object) {
            return None;
        } else if let Some(error) = contents.errors.first() {
            own.fault = Some(Reason { line: error.line(), text: error.kind.to_string() });
        }
        let mut documents = contents.documents.into_iter();
        own.document = documents.next();
        if let Some(document) = own.document.clone() {
            for (key, value) in document.value.as_object().into_iter().flatten() {
                own.read_key(folder, &document, key, value);
            }
            if let Some(key) = document.duplicate_keys.first() {
                own.changes(locate::line(&document, key), format!("has `{key}` twice"));
            }
        }
        if let Some(second) = documents.next() {
            own.changes(Some(second.line), "has a second document".into());
        }
        Some(own)
    }

    pub(super) fn is_component(&self) -> bool {
        self.document.as_ref().is_some_and(|document| document.kind() == "Component")
    }

    pub(super) fn get(&self, key: &str) -> &Value {
        self.document.as_ref().map_or(&Value::Null, |document| &document.value[key])
    }

    fn changes(&mut self, line: Option<usize>, text: String) {
        if self.change.as_ref().is_none_or(|earlier| line < earlier.line) {
            self.change = Some(Reason { line, text });
        }
    }

    fn read_key(&mut self, folder: &Path, document: &Document, key: &str, value: &Value) {
        let name = key.to_ascii_lowercase();
        let is_in = |keys: &str| keys.split_whitespace().any(|known| known == name);
        let line = locate::line(document, key);
        let is_empty = value.is_null()
            || value == ""
            || value.as_array().is_some_and(Vec::is_empty)
            || value.as_object().is_some_and(|fields| fields.is_empty());
        if !(is_in(HARMLESS) || (is_empty && is_in(KNOWN))) {
            self.changes(line, format!("has `{key}`"));
        }
        match name.as_str() {
            "resources" | "bases" | "components" if !is_empty && !value.is_array() => {
                self.changes(line, format!("has `{key}` that is no list"));
            }
            "resources" | "bases" | "components" => {
                for (index, item) in items(value).enumerate() {
                    let line = locate::line(document, &format!("{key}[{index}]"));
                    let written = item.as_str().map_or_else(|| item.to_string(), String::from);
                    match fs::canonicalize(folder.join(&written)) {
                        Ok(path) if path.is_dir() => self.bases.push(Listed { path, written, line }),
                        Ok(path) => self.resources.push(Listed { path, written, line }),
                        // A URL may hold a token.
                        Err(_) if written.contains([':', '@', '?']) => {
                            self.changes(line, "lists a remote resource".into())
                        }
                        Err(_) => self.changes(line, format!("lists {written}, which is remote or missing")),
                    }
                }
            }
            "generators" | "transformers" | "validators" => {
                items(value).filter_map(Value::as_str).for_each(|text| self.read_plugin(folder, text, line));
            }
            "patchesstrategicmerge" | "crds" | "configurations" => self.add_inputs(folder, value),
            "patches" | "patchesjson6902" | "replacements" | "openapi" | "configmapgenerator" | "secretgenerator" => {
                items(value).for_each(|item| self.add_files_of(folder, item));
            }
            "helmcharts" => {
                for (index, chart) in items(value).enumerate() {
                    self.add_files_of(folder, chart);
                    let line = locate::line(document, &format!("{key}[{index}]"));
                    self.add_chart(folder, &document.value["helmGlobals"], chart, line);
                }
            }
            "helmchartinflationgenerator" => {
                self.download = Some(Reason { line, text: format!("has `{key}`, which may download a chart") });
            }
            _ => {}
        }
    }

    /// `text` is a plugin's configuration, or names a file or a folder of such.
    fn read_plugin(&mut self, folder: &Path, text: &str, line: Option<usize>) {
        let contents = match fs::canonicalize(folder.join(text)) {
            Ok(path) if path.is_dir() => return self.plugins.push(path),
            Ok(path) if path.is_file() => {
                self.inputs.push(path.clone());
                document::read_file(&path)
            }
            _ => document::read_text("", text),
        };
        for Document { value, .. } in &contents.documents {
            self.add_files_of(folder, value);
            items(&value["replacements"]).for_each(|item| self.add_files_of(folder, item));
            if value["kind"] == "HelmChartInflationGenerator" {
                self.add_chart(folder, value, value, line);
            }
        }
    }

    /// Looks where kustomize looks before it pulls a chart.
    fn add_chart(&mut self, folder: &Path, globals: &Value, chart: &Value, line: Option<usize>) {
        let [name, version, repo] = ["name", "version", "repo"].map(|key| chart[key].as_str().unwrap_or_default());
        let home = Path::new(globals["chartHome"].as_str().filter(|home| !home.is_empty()).unwrap_or("charts"));
        let place = match version.is_empty() || repo.is_empty() {
            true => home.join(name),
            false => home.join(format!("{name}-{version}")).join(name),
        };
        match fs::canonicalize(folder.join(&place)) {
            Ok(path) if path.is_dir() => self.charts.push(path),
            _ => {
                let text = format!("inflates the chart {name}, which is not in {}", place.display());
                self.download.get_or_insert(Reason { line, text });
            }
        }
    }

    fn add_files_of(&mut self, folder: &Path, item: &Value) {
        FILE_KEYS.iter().for_each(|key| self.add_inputs(folder, &item[*key]));
    }

    /// A generator's file may be written `KEY=PATH`.
    fn add_inputs(&mut self, folder: &Path, paths: &Value) {
        let real = |path: &str| fs::canonicalize(folder.join(path)).ok().filter(|path| path.is_file());
        let paths = items(paths).filter_map(Value::as_str);
        self.inputs.extend(paths.filter_map(|path| real(path).or_else(|| real(path.split_once('=')?.1))));
    }
}

/// The items of a list, or a value that stands alone.
pub(super) fn items(value: &Value) -> std::slice::Iter<'_, Value> {
    match value {
        Value::Array(items) => items.iter(),
        Value::Null => [].iter(),
        alone => std::slice::from_ref(alone).iter(),
    }
}
