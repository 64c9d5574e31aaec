//! What became of one object, in the form that every format prints from.

mod finding;

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use celadmit_manifest::document::Error;
use serde_json::Value;

pub(crate) use self::finding::{Cause, Finding, Violated};
use super::annotation::Annotation;
use super::assumptions::Assumption;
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
    /// The package and the name of each of conftest's rules that an `exception` turned off.
    pub(crate) exceptions: Vec<(&'static str, &'static str)>,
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
