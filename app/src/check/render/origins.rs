//! Moves findings from rendered text, which nobody can open, to the files that it was made from.

use std::collections::HashMap;

use celadmit_manifest::document::Document;
use serde_json::Value;

use crate::check::locate;
use crate::offline::path::{Path, Step};
use crate::report::record::{Cause, Finding, Record};

#[derive(Clone)]
pub(in crate::check) struct Place {
    pub(in crate::check) file: String,
    pub(in crate::check) line: Option<usize>,
}

/// What a tool tells of where its objects come from.
pub(in crate::check) trait Origins: Send + Sync {
    /// Where a field of a rendered object is written. The empty path is the object itself.
    fn place(&self, rendered: &Document, field: &Path) -> Option<Place>;
}

/// Replaces every line of a record on `document`. An object of unknown origin points at `fallback`, or stays as it is.
pub(in crate::check) fn relocate(
    record: &mut Record,
    document: &Document,
    origins: &dyn Origins,
    fallback: Option<&str>,
) {
    let fallback = || fallback.map(|file| Place { file: file.into(), line: None });
    let Some(object) = origins.place(document, &Path::default()).or_else(fallback) else { return };
    let lines = record.findings.iter().map(|found| found.line).chain(record.assumptions.iter().map(|own| own.line));
    let mut fields = lines.flatten().filter(|line| *line != document.line).map(|line| (line, Vec::new())).collect();
    find_fields(document, &document.value, &mut Path::default(), &mut fields);
    let place = |line: Option<usize>, hint: &str| {
        let fields: &Vec<Path> = fields.get(&line?)?;
        // A list's item shares its line with its first key.
        let is_meant =
            |field: &&Path| matches!(field.0.last(), Some(Step::Key(key)) if hint.contains(&format!("].{key}")));
        origins.place(document, fields.iter().rfind(is_meant).or(fields.first())?)
    };
    for (position, finding) in record.findings.iter_mut().enumerate() {
        let Place { file, line } = place(finding.line, hint(finding)).unwrap_or_else(|| object.clone());
        finding.line = line;
        record.files.extend((file != object.file).then_some((position, file)));
    }
    for assumption in &mut record.assumptions {
        let own = place(assumption.line, &assumption.name).filter(|own| own.file == object.file);
        assumption.line = own.map_or(object.line, |own| own.line);
    }
    (record.file, record.line) = (object.file, object.line);
}

/// A text that names the field at fault.
fn hint(finding: &Finding) -> &str {
    match &finding.cause {
        Cause::Violation(violated) if let Some(field) = violated.fields.first() => field,
        Cause::Invalid { field, .. } => field,
        _ => &finding.message,
    }
}

/// Lists the fields that stand on each of the wanted lines, the outermost first.
fn find_fields(document: &Document, value: &Value, path: &mut Path, wanted: &mut HashMap<usize, Vec<Path>>) {
    if wanted.is_empty() {
        return;
    }
    let keys = value.as_object().into_iter().flatten().map(|(key, child)| (Step::Key(key.clone()), child));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, child)| (Step::Index(index), child));
    for (step, child) in keys.chain(items) {
        path.0.push(step);
        if let Some(fields) = locate::line(document, &path.to_string()).and_then(|line| wanted.get_mut(&line)) {
            fields.push(path.clone());
        }
        find_fields(document, child, path, wanted);
        path.0.pop();
    }
}
