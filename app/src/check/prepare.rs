//! Makes a request of a manifest and its old object, and takes it through mutating admission.

use celadmit::Scratch;
use celadmit_manifest::admit::Problem;
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::apply::Sent;
use super::assumptions::cluster::Observed;
use super::judge::Judge;
use super::locate::line;
use crate::offline::pipeline::{Manifest, Prepared};
use crate::report::record::Finding;

impl Judge<'_> {
    /// What is sent, the object that the request is about, and for an update the one that it replaces.
    pub(super) fn prepare<'d>(
        &self,
        document: &'d Document,
        old: Option<&Document>,
        observed: &Observed<'_>,
        scratch: &mut Scratch,
    ) -> Result<(Sent<'d>, Prepared, Option<Value>), Vec<Finding>> {
        let here = |message| Finding::error(Some(document.line), message);
        let located = |problems: Vec<Problem>| -> Vec<Finding> {
            let finding = |problem: &Problem| Finding::error(line(document, &problem.field), worded(problem, document));
            problems.iter().map(finding).collect()
        };
        let existing = |written| {
            let namespace = self.arguments.namespace.as_deref();
            self.state.existing(&self.pipeline.admitter, written, namespace, document.api_version())
        };
        if let Some(why) = self.state.unserved(document) {
            return Err(vec![here(why)]);
        }
        let stored = old.map(|old| {
            let about = |what| here(format!("the old object at {}:{}: {what}", old.file.name, old.line));
            if let Some(why) = self.state.unserved(old) {
                return Err(vec![about(why)]);
            }
            existing(old).map_err(|problems| problems.iter().map(Problem::to_string).map(about).collect())
        });
        let stored = stored.transpose()?;
        if self.arguments.delete {
            let mut admitted = stored.map_or_else(|| existing(document).map_err(located), Ok)?;
            // A delete sends no object, so no field of one can be wrong.
            admitted.unknown_fields.clear();
            return Ok((Sent::as_written(document), admitted.into(), None));
        }
        let old = stored.map(|stored| stored.object);
        let context = self.context(old.as_ref());
        let sent =
            self.arguments.apply.sent(self.state, document, old.as_ref()).map_err(|problem| located(vec![problem]))?;
        let as_written = |problem: Problem| Problem::new(&sent.source_of(&problem.field).0, problem.message);
        let prepared = (self.pipeline.send(Manifest::Written(sent.document()), &context, observed, scratch))
            .map_err(|problems| located(problems.into_iter().map(as_written).collect()))?;
        match self.refusals.of(document) {
            Some(why) => Err(vec![here(why.clone())]),
            None => Ok((sent, prepared, old)),
        }
    }
}

/// Names the key that is `apiVersion` or `kind` but for its case.
fn worded(problem: &Problem, document: &Document) -> String {
    let mut keys = document.value.as_object().into_iter().flat_map(|fields| fields.keys());
    match keys.find(|key| **key != problem.field && key.eq_ignore_ascii_case(&problem.field)) {
        Some(key) if matches!(&*problem.field, "apiVersion" | "kind") => format!("{problem}; {key:?} is misspelt"),
        _ => problem.to_string(),
    }
}
