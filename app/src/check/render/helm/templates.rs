//! Finds the file and line of the repository behind a document that has a `# Source:` comment.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use celadmit_manifest::document::{self, SourceFile};

use super::chart::{CHART_FILE, Chart, Holder, only};
use super::lines::TemplateLines;
use crate::check::sources::STANDARD_INPUT;
use crate::report::Format;
use crate::report::record::{Record, Verdict};

/// How far the working directory is searched for charts. It may be a home folder, or `/`.
const MAX_SEARCHED: usize = 50_000;
const MAX_SEARCH_DEPTH: usize = 8;
const MAX_REMEMBERED: usize = 1024;
const MAX_TEMPLATE_BYTES: u64 = 1 << 20;

/// The default looks for the charts under the working directory.
#[derive(Default)]
pub(in crate::check) struct Templates {
    /// By name.
    charts: OnceLock<HashMap<String, Vec<Arc<Chart>>>>,
    files: Mutex<HashMap<Arc<str>, Option<Arc<TemplateFile>>>>,
}

pub(super) struct TemplateFile {
    pub(super) name: String,
    lines: Option<TemplateLines>,
    /// False if it cannot write a second document.
    may_continue: bool,
}

impl TemplateFile {
    fn read(holder: Holder) -> Self {
        let read = |path: &Path| document::read_to_string(File::open(path).ok()?.take(MAX_TEMPLATE_BYTES)).ok();
        let (text, path) = match holder {
            Holder::Template(path) => (read(&path).filter(|text| (text.len() as u64) < MAX_TEMPLATE_BYTES), path),
            Holder::Package(path) => (None, path),
        };
        let continues =
            |text: &String| ["---", "include", "template", "tpl", "toYaml"].iter().any(|own| text.contains(own));
        TemplateFile {
            name: path.display().to_string(),
            lines: text.as_deref().and_then(TemplateLines::of),
            may_continue: text.as_ref().is_none_or(continues),
        }
    }

    /// The line that wrote one of a rendered document's.
    pub(super) fn line(&self, rendered: &SourceFile, line: usize) -> Option<usize> {
        self.lines.as_ref()?.find(&rendered.text, line.checked_sub(rendered.line(0))?)
    }
}

impl Templates {
    pub(super) fn of(chart: Arc<Chart>) -> Self {
        Templates { charts: HashMap::from([(chart.name.clone(), vec![chart])]).into(), ..Templates::default() }
    }

    pub(super) fn file(&self, path: &Arc<str>) -> Option<Arc<TemplateFile>> {
        let (name, inner) = path.split_once('/')?;
        let charts = self.charts.get_or_init(search).get(name)?;
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if files.len() >= MAX_REMEMBERED {
            files.clear();
        }
        let find = || only(charts.iter().filter_map(|chart| chart.holder(inner))).map(TemplateFile::read).map(Arc::new);
        files.entry(Arc::clone(path)).or_insert_with(find).clone()
    }

    /// Moves the record of a document that helm rendered before this run to its template. A saved rendering is a better
    /// place than a template that is not in the repository, and standard input is not.
    pub(in crate::check) fn relocate(&self, record: &mut Record, rendered: &SourceFile, format: Format) {
        let Some(template) = rendered.template().filter(|_| shows_place(record, format)) else { return };
        let file = self.file(&template.path);
        let name = match &file {
            // Other manifests were appended to helm's output.
            Some(file) if template.is_inherited && !file.may_continue => return,
            Some(file) => file.name.clone(),
            None if rendered.name == STANDARD_INPUT => template.path.to_string(),
            None => return,
        };
        record.input = Some((std::mem::replace(&mut record.file, name), record.line));
        let findings = record.findings.iter_mut().map(|finding| &mut finding.line);
        let assumptions = record.assumptions.iter_mut().map(|assumption| &mut assumption.line);
        for line in findings.chain(assumptions).chain([&mut record.line]) {
            *line = line.and_then(|line| file.as_ref()?.line(rendered, line));
        }
    }
}

/// Most objects pass unmentioned, and then nothing is looked up.
fn shows_place(record: &Record, format: Format) -> bool {
    let is_shown =
        |verdict: &Verdict| verdict.explanation.is_some() || verdict.object.is_some() || verdict.changes.is_some();
    matches!(format, Format::Json | Format::Junit)
        || !record.findings.is_empty()
        || !record.assumptions.is_empty()
        || record.unevaluated.is_some()
        || record.verdict.as_ref().is_some_and(is_shown)
}

fn search() -> HashMap<String, Vec<Arc<Chart>>> {
    let walk = ignore::WalkBuilder::new(".").max_depth(Some(MAX_SEARCH_DEPTH)).build().take(MAX_SEARCHED);
    let files = walk.flatten().filter(|entry| entry.file_name() == CHART_FILE).map(ignore::DirEntry::into_path);
    let mut charts: HashMap<_, Vec<_>> = HashMap::new();
    for chart in files.filter(|file| file.is_file()).filter_map(|file| file.parent().map(Chart::read)) {
        charts.entry(chart.name.clone()).or_default().push(Arc::new(chart));
    }
    charts
}
