//! What Pod Security did with a request, beyond its answer: for metrics, and for reports that point at a field.

use super::Standard;
use crate::values::Action;

/// What a namespace asks to follow from a standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// A denial.
    Enforce,
    /// An audit annotation.
    Audit,
    /// A warning.
    Warn,
}

impl Mode {
    /// The name that labels use.
    pub fn as_str(self) -> &'static str {
        match self {
            Mode::Enforce => "enforce",
            Mode::Audit => "audit",
            Mode::Warn => "warn",
        }
    }
}

/// What the API server's three metrics count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are the metrics' labels")]
pub enum Event {
    /// Under `audit` and `warn`, only a failure counts.
    Evaluation { mode: Mode, standard: Standard, allowed: bool },
    /// The namespace, user or runtime class is exempt.
    Exemption,
    /// A bad label, or, if it is fatal, a namespace that could not be read.
    Error { fatal: bool },
}

/// One part of a violation: a check that failed, or a bad label.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Finding<'a> {
    /// That of the violation.
    pub action: Action,
    /// The violation's message, had this been its only part.
    pub message: &'a str,
    /// The fields to change.
    pub fields: &'a [&'a str],
}

/// What Pod Security did with one request.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Details<'a> {
    /// In the order in which they came.
    pub events: &'a [Event],
    /// Empty unless the evaluator was `traced`.
    pub findings: &'a [Finding<'a>],
}
