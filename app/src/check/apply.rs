//! `--apply`: merges a manifest over its old object, and says what the merge had to assume.

use std::cell::OnceCell;

use celadmit::host::apply::{Applier, Guess, Refused};
use celadmit::validation::Cause;
use celadmit_manifest::admit::Problem;
use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Conversion, Origin};
use serde_json::Value;

use super::judge::Judge;
use super::old::OldObjects;
use crate::offline::diff::Diff;
use crate::offline::{ClusterState, group, is_crd};
use crate::report::assumptions::{Assumption, Topic};
use crate::report::record::{Record, Subject};

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Merge each manifest over its --old object, as `kubectl apply --server-side --force-conflicts` does
    #[arg(long, conflicts_with = "delete")]
    pub(super) apply: bool,
    /// Who applies; what it applied before and now leaves out is removed [default: the one in the old object's managedFields]
    #[arg(long, value_name = "NAME", requires = "apply", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    field_manager: Option<String>,
}

/// What a request sends: a manifest as it is written, or what applying it gave.
pub(super) struct Sent<'d> {
    written: &'d Document,
    merged: Option<Document>,
    /// From the first to the second. Only a finding needs it.
    diff: OnceCell<Diff>,
    guesses: Vec<Guess>,
    /// What validation refuses only in an apply.
    pub(super) causes: Vec<Cause>,
}

impl<'d> Sent<'d> {
    pub(super) fn as_written(written: &'d Document) -> Self {
        Sent { written, merged: None, diff: OnceCell::new(), guesses: Vec::new(), causes: Vec::new() }
    }

    pub(super) fn document(&self) -> &Document {
        self.merged.as_ref().unwrap_or(self.written)
    }

    /// Where a field is in the manifest. For one that only the old object gives, that is its nearest parent, and `true`.
    pub(super) fn source_of(&self, field: &str) -> (String, bool) {
        match &self.merged {
            Some(merged) => {
                self.diff.get_or_init(|| Diff::between(&self.written.value, &merged.value)).source_of(field)
            }
            None => (field.to_owned(), false),
        }
    }
}

impl Arguments {
    /// `old` is in the manifest's version.
    pub(super) fn sent<'d>(
        &self,
        state: &ClusterState,
        document: &'d Document,
        old: Option<&Value>,
    ) -> Result<Sent<'d>, Problem> {
        let Arguments { apply, field_manager } = self;
        if !apply {
            return Ok(Sent::as_written(document));
        }
        let mut applier = Applier::new(state.schemas.version().minor());
        applier.definition = state.definition(group(document), document.kind());
        applier.field_manager = field_manager.as_deref();
        let applied = applier.apply(&document.value, old).map_err(|refused| match &refused {
            Refused::Manifest { field, .. } => Problem::new(field, refused.to_string()),
            _ => Problem::new("", format!("{refused}; name the one that applies this manifest with --field-manager")),
        })?;
        let merged = applied.merged.map(|json| serde_json::from_str(&json)).transpose();
        let merged = merged.map_err(|error| Problem::new("", format!("it cannot be merged: {error}")))?.map(|value| {
            let mut merged = document.clone();
            merged.value = value;
            merged
        });
        Ok(Sent { merged, guesses: applied.guesses, causes: applied.causes, ..Sent::as_written(document) })
    }

    /// What a checked object is as cluster state. A Namespace keeps the labels that other managers gave it, for one.
    pub(super) fn as_state(&self, state: &ClusterState, old_objects: &OldObjects<'_>, document: Document) -> Document {
        // A CRD's versions are replaced whole, and its rules are read from its text.
        let old = (self.apply && !is_crd(&document)).then(|| old_objects.of(&document)).flatten();
        let Some(old) = old.filter(|old| old.api_version() == document.api_version()) else { return document };
        // The second pass reports a refusal.
        let merged = self.sent(state, &document, Some(&old.value)).ok().and_then(|sent| sent.merged);
        merged.unwrap_or(document)
    }
}

impl Judge<'_> {
    /// Takes down what an apply assumed.
    pub(super) fn note_apply(&self, sent: &Sent<'_>, record: &mut Record) {
        let name = record.subject.as_ref().map(Subject::to_string).unwrap_or_default();
        if sent.merged.is_none() {
            let what = match self.arguments.old.is_empty() {
                true => "--apply has no --old to merge over, so these were checked as new objects",
                false => "checked as new objects, since --old does not hold them",
            };
            return record.notes.push((what, name));
        }
        let kind = self.state.schemas.find(sent.written.api_version(), sent.written.kind());
        for guess in &sent.guesses {
            let topic = match guess {
                Guess::LastApplied => Topic::LastApplied,
                Guess::FirstApply => Topic::FirstApply,
                Guess::SoleApplier => Topic::SoleApplier,
                // Such versions differ only in name.
                Guess::OtherVersion if kind.is_some_and(|kind| kind.origin == Origin::Crd(Conversion::None)) => {
                    continue;
                }
                Guess::OtherVersion => Topic::AppliedVersion,
                Guess::NoSchema => Topic::ListTypes,
                _ => Topic::NoManagedFields,
            };
            let manager = self.arguments.apply.field_manager.as_deref();
            let cause = manager.map_or_else(|| "any known tool".into(), |name| format!("the field manager {name:?}"));
            record.assumptions.push(Assumption { topic, name: name.clone(), cause, line: record.line });
        }
    }
}
