//! The CRDs whose rules were not all evaluated. Each gives one warning for the whole run.

use std::collections::BTreeMap;

use super::record::{Cause, Finding, Record};

/// By the CRD's name.
#[derive(Default)]
pub(super) struct UnevaluatedCrds(BTreeMap<String, Summary>);

struct Summary {
    /// The place of the first object concerned, and what was said of it.
    file: String,
    line: Option<usize>,
    message: String,
    objects: usize,
}

impl UnevaluatedCrds {
    /// The closing notes name the kinds that have no CRD at all.
    pub(super) fn count(&mut self, record: &Record) {
        if let Some(unevaluated) = &record.unevaluated
            && let Some(crd) = &unevaluated.crd
        {
            let (file, message) = (record.file.clone(), unevaluated.message.clone());
            self.add(crd.clone(), Summary { file, line: record.line, message, objects: 1 });
        }
    }

    pub(super) fn merge(&mut self, later: UnevaluatedCrds) {
        later.0.into_iter().for_each(|(crd, more)| self.add(crd, more));
    }

    fn add(&mut self, crd: String, more: Summary) {
        let objects = more.objects;
        self.0.entry(crd).and_modify(|first| first.objects += objects).or_insert(more);
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = Record> {
        self.0.values().map(|Summary { file, line, message, objects }| {
            let message =
                if *objects > 1 { format!("{message} (this concerns {objects} objects)") } else { message.clone() };
            let finding = Finding { line: *line, message, cause: Cause::NotEvaluated };
            Record { file: file.clone(), line: *line, findings: vec![finding], ..Record::default() }
        })
    }
}
