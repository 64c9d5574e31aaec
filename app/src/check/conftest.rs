//! Adds the results of conftest's rules, which see each document as it was written, to the records.

use std::time::SystemTime;

use celadmit_manifest::document::{Document, ErrorKind, Piece};
use serde_json::Value;

use super::judge::{Judge, is_own_file, record_at};
use super::locate::line;
use crate::offline::rego;
use crate::report::decision::subject;
use crate::report::record::{Cause, Record, Seen, Subject, Verdict};
use crate::report::secrets::Censor;

pub(super) const NOT_CHOSEN: &str =
    "packages with conftest's rules that --conftest did not choose, and so were not enforced";
const EXCEPTED: &str = "rules that an `exception` turned off";
const LISTS: &str = "Lists, which conftest's rules saw whole and not item by item";
const NO_OBJECT: &str = "files with documents that no cluster is sent, and that only conftest's rules judged";
const UNREAD: &str = "files that are no YAML or JSON, and so escaped conftest's rules";

impl Judge<'_> {
    /// Adds to the record of an object, whatever became of it. A record with no result gives way to one that has.
    pub(super) fn add_conftest(&self, document: &Document, record: &mut Record) {
        let is_made = record.subject.as_ref().is_some_and(|subject| subject.workload.is_some());
        if self.packages.is_empty() || is_made || document.origin.is_item() {
            return;
        } else if record.is_skipped {
            *record = Record { notes: std::mem::take(&mut record.notes), ..self.bare_record(document) };
        }
        self.add_results(document, record);
    }

    fn add_results(&self, document: &Document, record: &mut Record) {
        let judged = rego::judge_written(self.policies, &self.packages, document, SystemTime::now());
        let censor = if self.arguments.with_object { Censor::default() } else { censor(&document.value) };
        for mut finding in judged.findings {
            if let Cause::Violation(violated) = &mut finding.cause {
                finding.line = line(document, violated.fields.first().map_or("", String::as_str));
                // A rule can look a field up by a Secret's value.
                violated.fields.retain(|field| censor.mask(field) == *field);
            }
            finding.message = censor.mask(&finding.message);
            record.findings.push(finding);
        }
        for (package, rule) in &judged.exceptions {
            record.counts.push(["exception", "exceptions"]);
            record.notes.push((EXCEPTED, format!("{package}.{rule} at {}", record.place(record.line))));
        }
        record.exceptions = judged.exceptions;
        record.notes.extend(judged.notes);
        if let Some(Verdict { matched, explanation, .. }) = &mut record.verdict {
            matched.extend(&self.packages);
            explanation
                .iter_mut()
                .for_each(|explanation| self.detail.explain.add_packages(&self.packages, explanation));
        }
    }

    /// Reports on what conftest reads in a piece, unless that is one object which `was_judged` already.
    pub(super) fn other_documents(&self, piece: &Piece, was_judged: bool, report: &mut dyn FnMut(Record)) {
        if was_judged && piece.read().documents.iter().any(|document| !document.origin.is_item()) {
            return;
        }
        let documents = match piece.read_whole() {
            Ok(whole) => whole.map(Document::into_elements).unwrap_or_default(),
            Err(error) if !was_judged => return report(Record::skipped(&error.file, UNREAD, Vec::new())),
            Err(error) if matches!(error.kind, ErrorKind::TooManyValues) => return report(Record::unreadable(&error)),
            Err(_) => return,
        };
        for document in documents.iter().filter(|document| !is_own_file(document)) {
            let mut record = self.bare_record(document);
            record.notes.extend((!was_judged).then(|| (NO_OBJECT, record.file.clone())));
            record.notes.extend(document.value["items"].is_array().then(|| (LISTS, record.place(record.line))));
            self.add_results(document, &mut record);
            self.relocate(&mut record, document);
            report(record);
        }
    }

    /// That of a document which no cluster is sent. One with no name goes by its file's.
    fn bare_record(&self, document: &Document) -> Record {
        let (api_version, namespace, name) = Default::default();
        let unknown = || Subject { api_version, kind: "document".into(), namespace, name, workload: None };
        let mut subject = subject(&document.value).unwrap_or_else(unknown);
        if subject.name.is_empty() {
            subject.name.clone_from(&document.file.name);
        }
        let seen = || Seen { object: document.value.clone(), censor: censor(&document.value), is_stopped: false };
        Record {
            verdict: Some(Verdict { has_schema: true, ..Verdict::default() }),
            seen: self.arguments.identifies().then(|| Box::new(seen())),
            ..record_at(document, Some(subject))
        }
    }
}

/// Masks the Secrets in a document, also those inside it, as in a `List` or an AdmissionReview.
fn censor(document: &Value) -> Censor {
    let (mut waiting, mut secrets) = (vec![(document, false)], Vec::new());
    while let Some((value, is_listed_secret)) = waiting.pop() {
        if value.is_object() && (is_listed_secret || value["kind"] == "Secret") {
            let mut secret = value.clone();
            secret["kind"] = "Secret".into();
            secrets.push(secret);
        } else if let Some(fields) = value.as_object() {
            let others = fields.iter().filter(|(key, field)| *key != "items" || !field.is_array());
            waiting.extend(others.map(|(_, field)| (field, false)));
        }
        let items = value.as_array().or(value["items"].as_array()).into_iter().flatten();
        waiting.extend(items.map(|item| (item, value["kind"] == "SecretList")));
    }
    Censor::of(&secrets)
}
