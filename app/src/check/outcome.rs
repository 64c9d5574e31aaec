//! What became of one object, in the form that every format prints from.

use std::fmt;

use celadmit::{Action, Reason};
use celadmit_manifest::document::Error;
use serde_json::Value;

use super::assumptions::Assumption;
use crate::annotation::{Annotation, Level};

/// The result for an object, or for text that gave none.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) file: String,
    /// Absent where a whole file is at fault.
    pub(crate) line: Option<usize>,
    pub(crate) subject: Option<Subject>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) assumptions: Vec<Assumption>,
    /// Absent if no verdict was reached.
    pub(crate) verdict: Option<Verdict>,
}

#[derive(Clone)]
pub(crate) struct Subject {
    pub(super) api_version: String,
    pub(super) kind: String,
    pub(super) namespace: String,
    pub(super) name: String,
    /// For a Pod that stands in no file, the workload that would create it.
    pub(super) workload: Option<String>,
}

pub(crate) struct Verdict {
    pub(super) operation: &'static str,
    /// The AdmissionResponse.
    pub(super) response: Value,
    pub(super) has_schema: bool,
    /// The policies that applied.
    pub(super) matched: Vec<&'static str>,
    pub(super) object: Option<Value>,
    pub(super) explanation: Option<Vec<Explained>>,
}

pub(crate) struct Finding {
    pub(super) line: Option<usize>,
    pub(super) message: String,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    Violation(Broken),
    UnknownField {
        field: String,
        fails: bool,
    },
    DuplicateField {
        field: String,
        fails: bool,
    },
    /// Verdicts rest on something that was not given.
    Assumption,
    /// The object could not be checked.
    Error,
}

/// The policy that an object broke.
pub(super) struct Broken {
    pub(super) policy: String,
    pub(super) binding: Option<String>,
    /// `binding` or `constraint`.
    pub(super) binder: &'static str,
    pub(super) expression: Option<String>,
    pub(super) action: Action,
    pub(super) reason: Reason,
    pub(super) is_error: bool,
    /// The fields to change, where they are known.
    pub(super) fields: Vec<String>,
}

/// What became of a policy under one binding and param.
pub(super) struct Explained {
    pub(super) policy: &'static str,
    pub(super) binding: Option<String>,
    /// `binding` or `constraint`.
    pub(super) binder: &'static str,
    /// `skipped`, `stopped` or `ran`.
    pub(super) course: &'static str,
    pub(super) reason: Option<String>,
    /// Each validation's expression, its result (`pass`, `fail` or `error`) and its message.
    pub(super) validations: Vec<(&'static str, &'static str, Option<String>)>,
}

impl Outcome {
    pub(crate) fn broken(file: &str, line: Option<usize>, message: String) -> Self {
        Outcome { file: file.into(), line, findings: vec![Finding::error(line, message)], ..Outcome::default() }
    }

    pub(super) fn unreadable(error: &Error) -> Self {
        Outcome::broken(&error.file, error.line(), error.kind.to_string())
    }

    /// Whether it makes the exit status 1.
    pub(super) fn fails(&self) -> bool {
        self.findings.iter().any(|finding| finding.level() == Level::Error && !finding.is_error())
    }

    /// What a finding says, with the object that it is about.
    pub(super) fn sentence(&self, finding: &Finding) -> String {
        match &self.subject {
            Some(subject) => format!("{subject}: {}", finding.message),
            None => finding.message.clone(),
        }
    }

    pub(super) fn annotations(&self) -> impl Iterator<Item = Annotation<'_>> {
        self.findings.iter().map(|finding| Annotation {
            rule: finding.rule(),
            level: finding.level(),
            message: self.sentence(finding),
            file: Some(self.file.as_str()).filter(|file| !file.is_empty()),
            line: finding.line,
            column: None,
        })
    }

    pub(super) fn place(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl Finding {
    pub(crate) fn error(line: Option<usize>, message: String) -> Self {
        Finding { line, message, cause: Cause::Error }
    }

    pub(super) fn is_error(&self) -> bool {
        matches!(self.cause, Cause::Error)
    }

    pub(super) fn level(&self) -> Level {
        match &self.cause {
            Cause::Violation(Broken { action: Action::Warn, .. })
            | Cause::Assumption
            | Cause::UnknownField { fails: false, .. }
            | Cause::DuplicateField { fails: false, .. } => Level::Warning,
            Cause::Violation(Broken { action: Action::Audit, .. }) => Level::Note,
            _ => Level::Error,
        }
    }

    /// The policy's name, or one that no policy can have.
    pub(super) fn rule(&self) -> &str {
        match &self.cause {
            Cause::Violation(broken) => &broken.policy,
            Cause::UnknownField { .. } => "celadmit/unknown-field",
            Cause::DuplicateField { .. } => "celadmit/duplicate-field",
            Cause::Assumption => "celadmit/assumption",
            Cause::Error => "celadmit/not-checked",
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.workload, self.namespace.as_str()) {
            (Some(workload), _) => write!(out, "{} of {workload}", self.kind),
            (None, _) if self.name.is_empty() => out.write_str(&self.kind),
            (None, "") => write!(out, "{} {}", self.kind, self.name),
            (None, namespace) => write!(out, "{} {namespace}/{}", self.kind, self.name),
        }
    }
}
