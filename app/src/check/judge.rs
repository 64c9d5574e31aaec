//! The second pass: takes each object through defaulting, validation and the policies.

use std::collections::HashMap;
use std::sync::Arc;

use celadmit::{PolicySet, Scratch};
use celadmit_manifest::admit::{Admitted, Admitter, Context, Problem, pod_of};
use celadmit_manifest::document::{Document, gator};
use serde_json::Value;

use super::Arguments;
use super::assumptions::cluster::{Given, Observed};
use super::gather::Refusals;
use super::locate::{self, line};
use super::old::OldObjects;
use super::sources::Item;
use crate::offline::lookups::Lookups;
use crate::offline::rego::unknown_parameters;
use crate::offline::submission::Submission;
use crate::offline::{ClusterState, SUITE_VERSION, admit};
use crate::report::Format;
use crate::report::decision::{Detail, subject};
use crate::report::explain::Explain;
use crate::report::record::{Cause, Finding, Record, Subject, Verdict};
use crate::report::secrets::Censor;

pub(super) struct Judge<'a> {
    pub(super) policies: &'a PolicySet,
    pub(super) arguments: &'a Arguments,
    pub(super) detail: Detail,
    pub(super) state: &'a ClusterState,
    pub(super) admitter: Admitter,
    pub(super) old_objects: OldObjects<'a>,
    pub(super) user: Value,
    pub(super) refusals: Refusals,
    pub(super) given: Given,
    pub(super) lookups: HashMap<&'static str, Lookups>,
    pub(super) stored_secrets: Arc<[String]>,
}

impl Judge<'_> {
    /// Reports on everything in a piece, in the order written.
    pub(super) fn item(&self, item: Item, scratch: &mut Scratch, report: &mut dyn FnMut(Record)) {
        let contents = match item {
            Ok(piece) => piece.read(),
            Err(record) => return report(*record),
        };
        let mut errors = contents.errors.iter().peekable();
        for document in &contents.documents {
            while let Some(error) = errors.next_if(|error| error.line() < Some(document.line)) {
                report(Record::unreadable(error));
            }
            // Suites lie among manifests, and are never sent to a cluster.
            let is_suite =
                gator::is_suite(document) || (document.api_version(), document.kind()) == (SUITE_VERSION, "Suite");
            if !is_suite {
                self.document(document, scratch, report);
            }
        }
        errors.map(Record::unreadable).for_each(report);
    }

    fn document(&self, document: &Document, scratch: &mut Scratch, report: &mut dyn FnMut(Record)) {
        let written_old = self.old_objects.of(document);
        let written_old = written_old.as_ref();
        let censor = match self.arguments.with_object {
            true => Censor::default(),
            false => Censor::new(
                self.policies.program().policies,
                std::iter::once(document).chain(written_old).map(|document| &document.value),
            )
            .with_stored(self.stored_secrets.clone()),
        };
        let mut record = record_at(document, subject(&document.value));
        let (admitted, old) = match self.prepare(document, written_old) {
            Ok(prepared) => prepared,
            Err(findings) => {
                let masked = |found: Finding| Finding { message: censor.mask(&found.message), ..found };
                record.findings.extend(findings.into_iter().map(masked));
                return report(record);
            }
        };
        record.subject = subject(&admitted.object);
        let fails = self.arguments.strict;
        let mut note =
            |field: &str, message, cause| record.findings.push(Finding { line: line(document, field), message, cause });
        for field in &admitted.unknown_fields {
            note(field, format!("unknown field {field:?}"), Cause::UnknownField { field: field.clone(), fails });
        }
        if !self.arguments.delete {
            for (field, message) in unknown_parameters(self.policies, document) {
                note(&field, message, Cause::UnknownField { field: field.clone(), fails });
            }
        }
        for field in &document.duplicate_keys {
            note(field, format!("duplicate field {field:?}"), Cause::DuplicateField { field: field.clone(), fails });
        }
        let pod = if self.arguments.pods { pod_of(&admitted.object) } else { None };
        let workload = pod.as_ref().and(record.subject.as_ref()).map(Subject::to_string);
        record.assumptions = self.assumed_nulls(document, &admitted, old.as_ref(), &censor, scratch);
        self.validate_and_decide(admitted, old.as_ref(), &censor, scratch, &mut record);
        locate::findings(&mut record, document, |field| locate::in_object(document, field));
        let is_invalid = record.is_invalid();
        report(record);
        if let Some(pod) = pod {
            let mut record = record_at(document, subject(&pod));
            match self.admitter.admit_value(&pod, &self.context(None)) {
                Ok(admitted) => {
                    record.subject = subject(&admitted.object);
                    let volumes = admitted.object["spec"]["volumes"].clone();
                    // The Pod of an invalid workload would repeat the faults of its template.
                    match is_invalid {
                        true => self.decide(admitted, None, &censor, scratch, &mut record),
                        false => self.validate_and_decide(admitted, None, &censor, scratch, &mut record),
                    }
                    locate::findings(&mut record, document, |field| locate::in_workload(document, &volumes, field));
                }
                Err(problems) => record
                    .findings
                    .extend(problems.iter().map(|problem| Finding::error(Some(document.line), problem.to_string()))),
            }
            record.subject = record.subject.map(|subject| Subject { workload, ..subject });
            report(record);
        }
    }

    pub(super) fn context<'c>(&'c self, old: Option<&'c Value>) -> Context<'c> {
        Context { namespace: self.arguments.namespace.as_deref(), old }
    }

    /// The object that the request is about, and for an update the one that it replaces.
    fn prepare(&self, document: &Document, old: Option<&Document>) -> Result<(Admitted, Option<Value>), Vec<Finding>> {
        let here = |message| Finding::error(Some(document.line), message);
        let located = |problems: Vec<Problem>| -> Vec<Finding> {
            let finding = |problem: &Problem| Finding::error(line(document, &problem.field), problem.to_string());
            problems.iter().map(finding).collect()
        };
        let existing = |written| {
            self.state.existing(&self.admitter, written, self.arguments.namespace.as_deref(), document.api_version())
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
            return Ok((admitted, None));
        }
        let old = stored.map(|stored| stored.object);
        let admitted = admit(&self.admitter, document, &self.context(old.as_ref())).map_err(located)?;
        match self.refusals.of(document) {
            Some(why) => Err(vec![here(why.clone())]),
            None => Ok((admitted, old)),
        }
    }

    pub(super) fn decide(
        &self,
        admitted: Admitted,
        old: Option<&Value>,
        censor: &Censor,
        scratch: &mut Scratch,
        record: &mut Record,
    ) {
        let submission = self.submission(&admitted, old, &self.user);
        let (review, observed) = (submission.review(), Observed::new(&self.state.cluster));
        let evaluator = self.state.evaluator_through(&observed, !self.arguments.isolated);
        let decision = match evaluator.explained(self.detail.explain.detail()).review(&review, scratch) {
            Ok(decision) => decision,
            Err(error) => {
                return record.findings.push(Finding::error(record.line, censor.mask(&error.to_string())));
            }
        };
        let verdict = self.detail.verdict(self.policies, &decision, submission.operation, censor, record);
        record.assumptions.extend(self.assumed_state(&admitted, &decision, &observed, record.line));
        let reads_user = |policy| self.lookups.get(policy).is_some_and(|lookups| lookups.user);
        if decision.trace().iter().any(|traced| reads_user(traced.policy) || self.records_user(&admitted, old)) {
            record.assumptions.extend(self.assumed_user(&admitted, old, record, censor, scratch));
        }
        let object = self.arguments.with_object.then_some(admitted.object);
        record.verdict = Some(Verdict { has_schema: admitted.known_kind, object, ..verdict });
    }

    /// What the policies find in a request that is not reported itself.
    pub(super) fn violations(
        &self,
        admitted: &Admitted,
        old: Option<&Value>,
        user: &Value,
        censor: &Censor,
        scratch: &mut Scratch,
    ) -> Vec<Finding> {
        let submission = self.submission(admitted, old, user);
        let (review, mut record) = (submission.review(), Record::default());
        if let Ok(decision) = self.state.evaluator(!self.arguments.isolated).review(&review, scratch) {
            let detail = Detail { format: Format::Text, explain: Explain::Nothing };
            detail.verdict(self.policies, &decision, submission.operation, censor, &mut record);
        }
        record.findings
    }

    fn submission<'s>(&self, target: &'s Admitted, old: Option<&'s Value>, user: &'s Value) -> Submission<'s> {
        if self.arguments.delete { Submission::delete(target, user) } else { Submission::write(target, old, user) }
    }
}

fn record_at(document: &Document, subject: Option<Subject>) -> Record {
    Record { file: document.file.name.clone(), line: Some(document.line), subject, ..Record::default() }
}
