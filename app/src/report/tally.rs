//! The counts behind the summary and the exit status.

use std::collections::BTreeMap;
use std::fmt;
use std::process::ExitCode;

use super::annotation::Level;
use super::assumptions::Assumed;
use super::by_policy::ByPolicy;
use super::fail_on;
use super::notes::Notes;
use super::record::Record;
use super::unevaluated::UnevaluatedCrds;
use crate::failure::COULD_NOT_RUN;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) passed: usize,
    pub(super) failed: usize,
    /// The objects, documents and files that could not be checked.
    pub(super) errors: usize,
    pub(super) assumed: Assumed,
    pub(super) unevaluated: UnevaluatedCrds,
    pub(super) notes: Notes,
    pub(super) by_policy: ByPolicy,
    warned: usize,
    /// Those of `failed` that only `--fail-on` fails.
    admitted: usize,
    /// Those of `failed` that validation refused.
    invalid: usize,
    mutated: usize,
    /// Further counts for the summary line, by the words that follow the number.
    counts: BTreeMap<Counted, usize>,
}

/// What a count in the summary line is of: the words after 1, and those after any other number.
pub(crate) type Counted = [&'static str; 2];

impl Tally {
    pub(super) fn add(&mut self, what: Counted, count: usize) {
        *self.counts.entry(what).or_default() += count;
    }

    pub(super) fn count(&mut self, record: &Record) {
        self.notes.count(record);
        record.counts.iter().for_each(|what| self.add(*what, 1));
        let (Some(verdict), Some(_)) = (&record.verdict, &record.subject) else {
            return self.errors += usize::from(!record.is_skipped);
        };
        if record.fails() {
            self.failed += 1;
            self.invalid += usize::from(record.is_invalid());
            self.admitted += usize::from(fail_on::is_only_cause(record));
        } else {
            self.passed += 1;
            self.warned += usize::from(record.findings.iter().any(|found| found.level() == Level::Warning));
        }
        self.by_policy.count(record);
        self.assumed.count(record);
        self.unevaluated.count(record);
        self.mutated += usize::from(verdict.is_mutated);
    }

    pub(super) fn merge(&mut self, other: Tally) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.errors += other.errors;
        self.warned += other.warned;
        self.invalid += other.invalid;
        self.mutated += other.mutated;
        self.admitted += other.admitted;
        self.by_policy.merge(other.by_policy);
        self.assumed.merge(other.assumed);
        self.unevaluated.merge(other.unevaluated);
        self.notes.merge(other.notes);
        other.counts.into_iter().for_each(|(what, count)| self.add(what, count));
    }

    pub(super) fn checked(&self) -> usize {
        self.passed + self.failed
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
        if self.admitted > 0 {
            write!(out, " ({} only by --fail-on)", self.admitted)?;
        }
        if self.mutated > 0 {
            write!(out, "; {} mutated", self.mutated)?;
        }
        for ([one, many], count) in self.counts.iter().filter(|(_, count)| **count > 0) {
            write!(out, "; {count} {}", if *count == 1 { one } else { many })?;
        }
        if self.errors > 0 {
            write!(out, "; {} could not be checked", self.errors)?;
        }
        Ok(())
    }
}
