//! `--fail-on`: which of a binding's actions fail the run.

use celadmit::Action;

use super::record::{Cause, Record};

/// Each takes in those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum FailOn {
    #[default]
    Deny,
    Warn,
    Audit,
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
