//! The second pass: takes each object through defaulting, validation and the policies.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use celadmit::validation;
use celadmit::{PolicySet, Scratch};
use celadmit_manifest::admit::Context;
use celadmit_manifest::document::{Document, Error, gator};
use serde_json::Value;

use super::Arguments;
use super::assumptions::cluster::{Given, Observed};
use super::gather::Refusals;
use super::locate::{self, line};
use super::old::OldObjects;
use super::pod_policies::Unreached;
use super::render::Rendering;
use super::render::helm::Templates;
use super::sources::{Item, is_sifted_out};
use super::unresolved::{Marks, sops, unreadable};
use super::workloads::Owner;
use crate::offline::lookups::Lookups;
use crate::offline::pipeline::{Manifest, Pipeline, Prepared};
use crate::offline::rego::unknown_parameters;
use crate::offline::{ClusterState, SUITE_VERSION};
use crate::report::decision::{Detail, subject};
use crate::report::mutation;
use crate::report::record::{Cause, Finding, Record, Seen, Subject};
use crate::report::secrets::Censor;

pub(super) struct Judge<'a> {
    pub(super) policies: &'a PolicySet,
    pub(super) arguments: &'a Arguments,
    pub(super) detail: Detail,
    pub(super) state: &'a ClusterState,
    pub(super) pipeline: Pipeline<'a>,
    /// That of a user with no rights, to tell whether the user matters.
    pub(super) ordinary: OnceLock<Pipeline<'a>>,
    pub(super) old_objects: &'a OldObjects<'a>,
    /// The overlay or chart whose objects these are.
    pub(super) rendering: Option<&'a Rendering>,
    pub(super) unreached: OnceLock<Unreached>,
    pub(super) templates: &'a Templates,

    pub(super) refusals: Refusals,
    pub(super) given: &'a Given,
    pub(super) lookups: &'a HashMap<&'static str, Lookups>,
    pub(super) stored_secrets: Arc<[String]>,
    /// The packages whose rules run as in conftest.
    pub(super) packages: Vec<&'static str>,
}

/// A request that has been through mutating admission.
#[derive(Clone, Copy)]
pub(super) struct Request<'r> {
    pub(super) manifest: Manifest<'r>,
    pub(super) prepared: &'r Prepared,
    pub(super) old: Option<&'r Value>,
    /// What validation refuses for the way in which the object was sent.
    pub(super) causes: &'r [validation::Cause],
    /// What the policies have asked of the cluster so far.
    pub(super) observed: &'r Observed<'r>,
    pub(super) censor: &'r Censor,
    /// Where the written document has stand-ins for values that SOPS encrypted.
    pub(super) encrypted: Option<&'r Marks>,
}

impl Judge<'_> {
    /// Reports on everything in a piece, in the order written.
    pub(super) fn item(&self, item: Item, scratch: &mut Scratch, report: &mut dyn FnMut(Record)) {
        let contents = match item {
            Ok(piece) => piece.read(),
            // conftest's rules will be asked about what no cluster is sent.
            Err(record) if !self.packages.is_empty() && is_sifted_out(&record) => return,
            Err(record) => return report(*record),
        };
        let mut errors = contents.errors.iter().peekable();
        let unreadable = |error: &Error| {
            let mut record = unreadable(error);
            if let (None, Some((text, _))) = (self.rendering, &error.position) {
                self.templates.relocate(&mut record, text, self.arguments.format);
            }
            record
        };
        for document in &contents.documents {
            while let Some(error) = errors.next_if(|error| error.line() < Some(document.line)) {
                report(unreadable(error));
            }
            if !is_own_file(document) {
                self.as_far_as_known(document, scratch, &mut |mut record| {
                    self.add_conftest(document, &mut record);
                    self.relocate(&mut record, document);
                    report(record);
                });
            }
        }
        errors.map(unreadable).for_each(report);
    }

    /// Moves a record from rendered text to the files that it was made from.
    pub(super) fn relocate(&self, record: &mut Record, document: &Document) {
        match self.rendering {
            Some(rendering) => rendering.relocate(record, document),
            None => self.templates.relocate(record, &document.file, self.arguments.format),
        }
    }

    pub(super) fn document(
        &self,
        document: &Document,
        encrypted: Option<&Marks>,
        scratch: &mut Scratch,
        report: &mut dyn FnMut(Record),
    ) {
        let mut written_old = self.old_objects.of(document);
        if let Some(old) = written_old.as_mut().filter(|old| encrypted.is_some() && sops::is_encrypted(&old.value)) {
            sops::put_stand_ins(&mut old.value);
        }
        let written_old = written_old.as_ref();
        let written = std::iter::once(document).chain(written_old).map(|document| &document.value);
        let censor = Censor::new(self.policies.program().policies, written).with_stored(self.stored_secrets.clone());
        let (mut record, observed) =
            (record_at(document, subject(&document.value)), Observed::new(&self.state.cluster));
        let (sent, prepared, old) = match self.prepare(document, written_old, &observed, scratch) {
            Ok(prepared) => prepared,
            Err(findings) => {
                let masked = |found: Finding| Finding { message: censor.mask(&found.message), ..found };
                record.findings.extend(findings.into_iter().map(masked));
                return report(record);
            }
        };
        let Prepared { admitted, mutations, .. } = &prepared;
        let censor = censor.and_mutated(&admitted.object, mutations, &self.state.secrets);
        record.subject = subject(&admitted.object);
        // A mutation may have made the name from a Secret's data.
        if let Some(subject) = &mut record.subject
            && !self.arguments.with_object
            && mutations.source_of("metadata.name").1.is_some()
        {
            subject.name = censor.mask(&subject.name);
        }
        let (fails, is_applied) = (self.arguments.strict, self.arguments.apply.apply);
        let mut note =
            |field: &str, message, cause| record.findings.push(Finding { line: line(document, field), message, cause });
        // The old object may have fields that are newer than the schemas.
        for (field, _) in
            admitted.unknown_fields.iter().map(|field| sent.source_of(field)).filter(|(_, is_old)| !is_old)
        {
            let message =
                format!("unknown field {field:?}{}", if is_applied { ", which server-side apply refuses" } else { "" });
            note(&field, message, Cause::UnknownField { field: field.clone(), fails: fails || is_applied });
        }
        if !self.arguments.delete {
            for (field, message) in unknown_parameters(self.policies, document) {
                note(&field, message, Cause::UnknownField { field: field.clone(), fails });
            }
        }
        for field in &document.duplicate_keys {
            note(field, format!("duplicate field {field:?}"), Cause::DuplicateField { field: field.clone(), fails });
        }
        let (manifest, old) = (Manifest::Written(sent.document()), old.as_ref());
        let nothing = Censor::default();
        let shown = if self.arguments.with_object { &nothing } else { &censor };
        let request = Request {
            manifest,
            prepared: &prepared,
            old,
            causes: &sent.causes,
            observed: &observed,
            censor: shown,
            encrypted,
        };
        match is_applied {
            true => self.note_apply(&sent, &mut record),
            false => record.assumptions.extend(self.assumed_nulls(document, &request, scratch)),
        }
        self.validate_and_decide(&request, scratch, &mut record);
        let source = |field: &str| {
            let (field, writer) = mutations.source_of(field);
            (sent.source_of(&locate::in_object(document, &field)).0, writer)
        };
        locate::findings(&mut record, document, &admitted.object, source);
        let owner = Owner {
            document,
            prepared: &prepared,
            source: &source,
            censor: &censor,
            encrypted,
            is_invalid: record.is_invalid(),
        };
        let made = self.chain(owner, &mut record, scratch);
        if !self.arguments.pods && !self.arguments.delete {
            self.unreached
                .get_or_init(|| Unreached::new(self.policies, self.state, &self.arguments.choice))
                .note(&mut record);
        }
        self.show(prepared, &censor, &mut record);
        [record].into_iter().chain(made).for_each(report);
    }

    /// Adds the changes and the object, where they were asked for.
    pub(super) fn show(&self, Prepared { admitted, mutations, .. }: Prepared, censor: &Censor, record: &mut Record) {
        if let Some(verdict) = &mut record.verdict {
            verdict.changes = self.arguments.diff.then(|| mutation::changes(&mutations, censor));
            record.seen = self.arguments.identifies().then(|| {
                let (object, censor) = (admitted.object.clone(), censor.clone());
                Box::new(Seen { object, censor, is_stopped: mutations.denial.is_some() })
            });
            verdict.object = (self.arguments.with_object && mutations.denial.is_none()).then_some(admitted.object);
        }
    }

    pub(super) fn context<'c>(&'c self, old: Option<&'c Value>) -> Context<'c> {
        Context { namespace: self.arguments.namespace.as_deref(), old }
    }
}

/// Suites and celadmit's configuration lie among manifests, and are never sent to a cluster.
pub(super) fn is_own_file(document: &Document) -> bool {
    gator::is_suite(document)
        || (document.api_version(), document.kind()) == (SUITE_VERSION, "Suite")
        || document.configures_celadmit()
}

pub(super) fn record_at(document: &Document, subject: Option<Subject>) -> Record {
    Record { file: document.file.name.clone(), line: Some(document.line), subject, ..Record::default() }
}
