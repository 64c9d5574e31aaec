//! `--fail-on`: which of a binding's actions fail the run.

use celadmit::Action;

use super::record::{Cause, Record, Violated};

/// Each takes in those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum FailOn {
    #[default]
    Deny,
    Warn,
    Audit,
}

/// Whether a record that fails would pass without the option.
pub(super) fn is_only_cause(record: &Record) -> bool {
    (record.findings.iter().filter(|finding| finding.fails()))
        .all(|finding| matches!(finding.cause, Cause::Violation(Violated { action: Action::Warn | Action::Audit, .. })))
}

impl FailOn {
    /// Marks the violations that fail the run although the API server would admit the object.
    pub(crate) fn mark(self, record: &mut Record) {
        if self == FailOn::Deny {
            return;
        }
        for finding in &mut record.findings {
            if let Cause::Violation(violated) = &mut finding.cause {
                violated.fails |= self == FailOn::Audit || violated.action == Action::Warn;
            }
        }
    }
}
