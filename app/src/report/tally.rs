//! The counts behind the summary and the exit status.

use std::collections::BTreeSet;
use std::fmt;
use std::process::ExitCode;

use celadmit::PolicySet;
use celadmit::host::gatekeeper::CONSTRAINTS;

use super::annotation::Level;
use super::assumptions::Assumed;
use super::evidence::listed;
use super::record::Record;
use super::unevaluated::UnevaluatedCrds;
use crate::failure::COULD_NOT_RUN;
use crate::offline::{CRD, mutation};

/// The most names of one sort that are kept for the closing notes.
const MAX_NOTED: usize = 50;
/// The most policies that are named as not compiled in, and the most CRDs that are named as not linted.
const MAX_FOREIGN: usize = 3;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) passed: usize,
    pub(super) failed: usize,
    /// The objects, documents and files that could not be checked.
    pub(super) errors: usize,
    pub(super) assumed: Assumed,
    pub(super) unevaluated: UnevaluatedCrds,
    warned: usize,
    /// Those of `failed` that validation refused.
    invalid: usize,
    /// The CRDs among the checked objects.
    crds: BTreeSet<String>,
    matched: BTreeSet<&'static str>,
    schemaless: BTreeSet<String>,
    /// The policies among the checked objects.
    policies: BTreeSet<String>,
    /// Whether the mutating policies run.
    pub(super) mutates: bool,
    mutated: usize,
    /// As `matched` and `policies`, since a mutating policy may have a validating one's name.
    mutating_matched: BTreeSet<&'static str>,
    mutating_policies: BTreeSet<String>,
}

impl Tally {
    pub(super) fn count(&mut self, record: &Record) {
        // Even one of a version that the cluster does not serve.
        if let Some(subject) = record.subject.as_ref().filter(|subject| subject.kind == mutation::POLICY_KIND) {
            self.mutating_policies.insert(subject.name.clone());
        }
        let (Some(verdict), Some(subject)) = (&record.verdict, &record.subject) else { return self.errors += 1 };
        if record.fails() {
            self.failed += 1;
            self.invalid += usize::from(record.is_invalid());
        } else {
            self.passed += 1;
            self.warned += usize::from(record.findings.iter().any(|found| found.level() == Level::Warning));
        }
        self.assumed.count(record);
        self.unevaluated.count(record);
        self.matched.extend(&verdict.matched);
        self.mutating_matched.extend(&verdict.mutating);
        self.mutated += usize::from(verdict.is_mutated);
        let group = subject.api_version.split_once('/').unwrap_or_default().0;
        // Gatekeeper's own kinds need no CRD here.
        if !verdict.has_schema && !group.ends_with(".gatekeeper.sh") {
            self.schemaless.insert(format!("{} {}", subject.api_version, subject.kind));
        }
        if matches!(&*subject.kind, "ValidatingAdmissionPolicy" | "ConstraintTemplate") {
            self.policies.insert(subject.name.clone());
        } else if subject.kind == CRD && verdict.is_validated {
            self.crds.insert(subject.name.clone());
        } else if group == CONSTRAINTS {
            // That is its template's name.
            self.policies.insert(subject.kind.to_ascii_lowercase());
        }
    }

    pub(super) fn merge(&mut self, other: Tally) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.errors += other.errors;
        self.warned += other.warned;
        self.invalid += other.invalid;
        self.crds.extend(other.crds);
        self.assumed.merge(other.assumed);
        self.unevaluated.merge(other.unevaluated);
        self.matched.extend(other.matched);
        self.schemaless.extend(other.schemaless.into_iter().take(MAX_NOTED.saturating_sub(self.schemaless.len())));
        self.policies.extend(other.policies);
        self.mutated += other.mutated;
        self.mutating_matched.extend(other.mutating_matched);
        self.mutating_policies.extend(other.mutating_policies);
    }

    pub(super) fn checked(&self) -> usize {
        self.passed + self.failed
    }

    /// What makes a pass mean less than it seems to.
    pub(super) fn notes(&self, policies: &PolicySet) -> Vec<String> {
        let idle: Vec<_> = policies.names().filter(|name| !self.matched.contains(name)).collect();
        let schemaless: Vec<_> = self.schemaless.iter().map(String::as_str).collect();
        let mut foreign: Vec<_> = (self.policies.iter().map(String::as_str))
            .filter(|name| !policies.names().any(|own| own == *name))
            .collect();
        let more = format!("and {} more", foreign.len().saturating_sub(MAX_FOREIGN));
        if foreign.len() > MAX_FOREIGN {
            foreign.truncate(MAX_FOREIGN);
            foreign.push(&more);
        }
        let crds = listed(&Vec::from_iter(self.crds.iter().cloned()), MAX_FOREIGN);
        let crds = Vec::from_iter((!crds.is_empty()).then_some(crds.as_str()));
        let mutating = || mutation::policies(policies).map(|policy| policy.name);
        let idle_mutating = mutating().filter(|name| self.mutates && !self.mutating_matched.contains(name)).collect();
        let unapplied = self.mutating_policies.iter().filter(|name| !mutating().any(|own| own == *name));
        let unapplied = listed(&Vec::from_iter(unapplied.cloned()), MAX_FOREIGN);
        [
            ("mutating policies that matched nothing (--explain says why)", idle_mutating),
            ("policies that matched nothing (--explain says why)", idle),
            (
                "kinds with no known schema, checked without defaults or validation (give their CRDs with --cluster)",
                schemaless,
            ),
            ("CRDs in the input, which the API server may refuse (`celadmit lint` checks them)", crds),
            ("policies in the input that are not compiled in, and so were not enforced", foreign),
            (
                "mutating policies in the input that are not compiled in, and so changed no object",
                Vec::from_iter((!unapplied.is_empty()).then_some(unapplied.as_str())),
            ),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty() && self.checked() > 0)
        .map(|(what, names)| format!("{what}: {}", names.join(", ")))
        .collect()
    }

    pub(super) fn status(&self) -> ExitCode {
        match self.errors > 0 || self.checked() == 0 {
            true => ExitCode::from(COULD_NOT_RUN),
            false => ExitCode::from(u8::from(self.failed > 0)),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.checked() == 1 { "" } else { "s" };
        write!(out, "{} object{plural} checked: {} passed", self.checked(), self.passed)?;
        if self.warned > 0 {
            write!(out, " ({} with warnings)", self.warned)?;
        }
        write!(out, ", {} denied", self.failed)?;
        if self.invalid > 0 {
            write!(out, " ({} as invalid)", self.invalid)?;
        }
        if self.mutated > 0 {
            write!(out, "; {} mutated", self.mutated)?;
        }
        if self.errors > 0 {
            write!(out, "; {} could not be checked", self.errors)?;
        }
        Ok(())
    }
}
