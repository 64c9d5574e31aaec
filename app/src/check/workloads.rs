//! `--pods`: judges what the controllers would make of a workload.

use celadmit::Scratch;
use celadmit_manifest::admit::{Problem, pod_of};
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::assumptions::cluster::Observed;
use super::judge::{Judge, Request, record_at};
use super::locate;
use crate::offline::pipeline::{Manifest, Prepared};
use crate::report::decision::subject;
use crate::report::record::{Finding, Record, Subject};
use crate::report::secrets::Censor;

impl Judge<'_> {
    /// With `--pods`, the Pod of a workload that reaches validation.
    pub(super) fn pod_of(&self, workload: &Prepared) -> Option<Value> {
        (self.arguments.pods && workload.mutations.denial.is_none()).then(|| pod_of(&workload.admitted.object))?
    }

    /// Judges the Pod of a workload that has been judged.
    pub(super) fn pod(
        &self,
        pod: &Value,
        document: &Document,
        (workload, judged): (&Request<'_>, &Record),
        censor: &Censor,
        scratch: &mut Scratch,
    ) -> Record {
        let (mut record, observed) = (record_at(document, subject(pod)), Observed::new(&self.state.cluster));
        let manifest = Manifest::Made(pod);
        match self.pipeline.send(manifest, &self.context(None), &observed, scratch) {
            Ok(prepared) => {
                let Prepared { admitted, mutations, .. } = &prepared;
                record.subject = subject(&admitted.object);
                let censor = censor.clone().and_mutated(&admitted.object, mutations, &self.state.secrets);
                let shown = if self.arguments.with_object { workload.censor } else { &censor };
                let request = Request { manifest, prepared: &prepared, old: None, observed: &observed, censor: shown };
                // The Pod of an invalid workload would repeat the faults of its template.
                match judged.is_invalid() {
                    true => self.decide(&request, scratch, &mut record),
                    false => self.validate_and_decide(&request, scratch, &mut record),
                }
                let owner = &workload.prepared.admitted.object;
                locate::findings(&mut record, document, owner, |field| {
                    let (field, writer) = mutations.source_of(field);
                    let field = locate::in_workload(owner, &pod["spec"]["volumes"], &field);
                    let (field, earlier) = workload.prepared.mutations.source_of(&field);
                    (field, writer.or(earlier))
                });
                self.show(prepared, &censor, &mut record);
            }
            Err(problems) => {
                let finding = |problem: &Problem| Finding::error(record.line, censor.mask(&problem.to_string()));
                record.findings = problems.iter().map(finding).collect();
            }
        }
        let workload = judged.subject.as_ref().map(Subject::to_string);
        Record { subject: record.subject.map(|subject| Subject { workload, ..subject }), ..record }
    }
}
