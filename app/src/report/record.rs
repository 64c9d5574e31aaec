//! What became of one object, in the form that every format prints from.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use celadmit::{Action, pod_security};
use celadmit_manifest::document::Error;
use serde_json::Value;

use super::annotation::{Annotation, Level};
use super::assumptions::Assumption;
use super::evidence;
use super::explain::Explanation;
use super::mutation::Changed;
use super::secrets::Censor;
use super::tally::Counted;
use crate::offline::validation::Unevaluated;

/// The result for an object, or for text that gave none.
#[derive(Default)]
pub(crate) struct Record {
    pub(crate) file: String,
    /// Absent where a whole file is at fault.
    pub(crate) line: Option<usize>,
    pub(crate) subject: Option<Subject>,
    pub(crate) findings: Vec<Finding>,
    /// By position in `findings`, the mutating policy that wrote the field at fault.
    pub(crate) writers: BTreeMap<usize, &'static str>,
    /// By position in `findings`, the file of each that is not in `file`, as when a patch sets the field.
    pub(crate) files: BTreeMap<usize, String>,
    /// The overlay or chart that gave the object.
    pub(crate) rendered_from: Option<String>,
    /// The file and line where the object was read, if a `# Source:` comment gave it another `file`.
    pub(crate) input: Option<(String, Option<usize>)>,
    pub(crate) assumptions: Vec<Assumption>,
    /// What its CRD asks for and validation left out.
    pub(crate) unevaluated: Option<Unevaluated>,
    /// Absent if no verdict was reached.
    pub(crate) verdict: Option<Verdict>,
    /// Only where findings will be compared with those of another run.
    pub(crate) seen: Option<Box<Seen>>,
    /// For the closing notes: what a note says, and a name that it then lists.
    pub(crate) notes: Vec<(&'static str, String)>,
    /// Each adds one to a count in the summary line.
    pub(crate) counts: Vec<Counted>,
    /// Whether it is no result, and has only notes and counts of what was left out on purpose.
    pub(crate) is_skipped: bool,
}

/// The object as the policies saw it, whose list items give findings a lasting name.
pub(crate) struct Seen {
    pub(crate) object: Value,
    pub(crate) censor: Censor,
    /// Whether mutating admission refused it.
    pub(crate) is_stopped: bool,
}

#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// For a Pod, ReplicaSet or Job that stands in no file, the workload that would create it.
    pub(crate) workload: Option<String>,
}

#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) operation: &'static str,
    /// The AdmissionResponse.
    pub(crate) response: Value,
    pub(crate) has_schema: bool,
    /// Whether the API server's own validation came before the policies.
    pub(crate) is_validated: bool,
    /// The policies that applied.
    pub(crate) matched: Vec<&'static str>,
    /// The mutating policies that applied.
    pub(crate) mutating: Vec<&'static str>,
    pub(crate) is_mutated: bool,
    /// What each mutation changed, if that was asked for.
    pub(crate) changes: Option<Vec<Changed>>,
    pub(crate) object: Option<Value>,
    pub(crate) explanation: Option<Explanation>,
}

pub(crate) struct Finding {
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
    pub(crate) cause: Cause,
}

pub(crate) enum Cause {
    Violation(Violated),
    /// A mutation failed, and `failurePolicy: Ignore` let the request go on without it.
    Ignored(Violated),
    /// A cause of the API server's 422, whose `message` is the `detail`.
    Invalid {
        field: String,
        reason: &'static str,
        detail: String,
    },
    /// The API server's validation warns, as of a rule that an unchanged value fails.
    Tolerated,
    /// A CRD's rules, or its whole schema, were left out.
    NotEvaluated,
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
    /// It would fail, but is in the baseline.
    Known(Box<Cause>),
    /// The object could not be checked.
    Error,
}

/// The policy that an object broke.
pub(crate) struct Violated {
    pub(crate) policy: String,
    pub(crate) binding: Option<String>,
    /// `binding` or `constraint`.
    pub(crate) binder: &'static str,
    pub(crate) expression: Option<String>,
    pub(crate) action: Action,
    /// Whether it fails the run: its action is `Deny`, or one that `--fail-on` takes in.
    pub(crate) fails: bool,
    pub(crate) reason: &'static str,
    pub(crate) is_error: bool,
    /// The fields to change, where they are known.
    pub(crate) fields: Vec<String>,
}

impl Record {
    pub(crate) fn error(file: &str, line: Option<usize>, message: String) -> Self {
        Record { file: file.into(), line, findings: vec![Finding::error(line, message)], ..Record::default() }
    }

    pub(crate) fn skipped(file: &str, why: &'static str, counts: Vec<Counted>) -> Self {
        Record { file: file.into(), notes: vec![(why, file.into())], counts, is_skipped: true, ..Record::default() }
    }

    pub(crate) fn unreadable(error: &Error) -> Self {
        Record::error(&error.file, error.line(), error.kind.to_string())
    }

    /// Whether it makes the exit status 1.
    pub(crate) fn fails(&self) -> bool {
        self.findings.iter().any(Finding::fails)
    }

    /// Whether the API server would refuse it before any policy.
    pub(crate) fn is_invalid(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding.cause, Cause::Invalid { .. }))
    }

    /// The mutating policy that wrote the field at fault in one of its findings.
    pub(crate) fn writer(&self, finding: &Finding) -> Option<&'static str> {
        self.writers.get(&self.findings.element_offset(finding)?).copied()
    }

    /// The file that holds the line of one of its findings.
    pub(crate) fn file_of(&self, finding: &Finding) -> &str {
        self.findings.element_offset(finding).and_then(|position| self.files.get(&position)).unwrap_or(&self.file)
    }

    /// ` (rendered from overlays/prod)`, ` (rendered at <stdin>:12)`, or nothing.
    pub(crate) fn rendering(&self) -> String {
        match (&self.rendered_from, &self.input) {
            (Some(root), _) => format!(" (rendered from {root})"),
            (None, Some((file, line))) => format!(" (rendered at {})", place(file, *line)),
            (None, None) => String::new(),
        }
    }

    /// `at spec.hostPID, set by POLICY`, or as much of that as the message lacks.
    pub(crate) fn fields(&self, finding: &Finding) -> Option<String> {
        let writer = self.writer(finding).map(|policy| format!("set by the mutating policy {policy}"));
        match (finding.fields(), writer) {
            (Some(fields), Some(writer)) => Some(format!("{fields}, {writer}")),
            (fields, writer) => fields.or(writer),
        }
    }

    /// What a finding says, with the object that it is about.
    pub(crate) fn sentence(&self, finding: &Finding) -> String {
        match &self.subject {
            Some(subject) => {
                let mut sentence = String::with_capacity(100 + finding.message.len());
                // Writing to a string cannot fail.
                let _ = write!(sentence, "{subject}: {}", finding.message);
                sentence
            }
            None => finding.message.clone(),
        }
    }

    pub(crate) fn annotations(&self) -> impl Iterator<Item = Annotation<'_>> {
        self.findings.iter().map(|finding| Annotation {
            rule: finding.rule(),
            level: finding.level(),
            message: match self.fields(finding) {
                Some(fields) => format!("{} ({fields})", self.sentence(finding).trim_end()),
                None => self.sentence(finding),
            } + &self.rendering(),
            file: Some(self.file_of(finding)).filter(|file| !file.is_empty()),
            line: finding.line,
            column: None,
        })
    }

    pub(crate) fn place(&self, line: Option<usize>) -> String {
        place(&self.file, line)
    }

    pub(crate) fn place_of(&self, finding: &Finding) -> String {
        place(self.file_of(finding), finding.line)
    }
}

fn place(file: &str, line: Option<usize>) -> String {
    line.map_or_else(|| file.into(), |line| format!("{file}:{line}"))
}

impl Finding {
    pub(crate) fn error(line: Option<usize>, message: String) -> Self {
        Finding { line, message, cause: Cause::Error }
    }

    pub(crate) fn excuse(&mut self) {
        self.cause = Cause::Known(Box::new(std::mem::replace(&mut self.cause, Cause::Error)));
    }

    pub(crate) fn is_known(&self) -> bool {
        matches!(self.cause, Cause::Known(_))
    }

    /// Its cause, whether or not it is in the baseline.
    pub(crate) fn plain_cause(&self) -> &Cause {
        if let Cause::Known(cause) = &self.cause { cause } else { &self.cause }
    }

    pub(crate) fn is_error(&self) -> bool {
        matches!(self.cause, Cause::Error)
    }

    /// Whether it makes the exit status 1. Every format goes by `level`, and so agrees with this.
    pub(crate) fn fails(&self) -> bool {
        self.level() == Level::Error && !self.is_error()
    }

    /// The field of an error that reads `FIELD: problem`.
    pub(crate) fn field_in_message(&self) -> &str {
        self.message.split_once(": ").unwrap_or_default().0
    }

    /// `at spec.hostPID`. The messages of Pod Security name their fields themselves.
    fn fields(&self) -> Option<String> {
        match self.plain_cause() {
            Cause::Violation(violated) if violated.policy != pod_security::NAME => evidence::at(&violated.fields),
            _ => None,
        }
    }

    pub(crate) fn level(&self) -> Level {
        match &self.cause {
            Cause::Violation(Violated { fails: true, .. }) => Level::Error,
            Cause::Violation(Violated { action: Action::Warn, .. })
            | Cause::Ignored(_)
            | Cause::Tolerated
            | Cause::NotEvaluated
            | Cause::Assumption
            | Cause::UnknownField { fails: false, .. }
            | Cause::DuplicateField { fails: false, .. } => Level::Warning,
            Cause::Violation(Violated { action: Action::Audit, .. }) | Cause::Known(_) => Level::Note,
            _ => Level::Error,
        }
    }

    /// The policy's name, or one that no policy can have.
    pub(crate) fn rule(&self) -> &str {
        match self.plain_cause() {
            Cause::Violation(violated) | Cause::Ignored(violated) => &violated.policy,
            Cause::Invalid { .. } => "celadmit/invalid",
            Cause::Tolerated => "celadmit/validation-warning",
            Cause::NotEvaluated => "celadmit/not-evaluated",
            Cause::UnknownField { .. } => "celadmit/unknown-field",
            Cause::DuplicateField { .. } => "celadmit/duplicate-field",
            Cause::Assumption => "celadmit/assumption",
            Cause::Error | Cause::Known(_) => "celadmit/not-checked",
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
