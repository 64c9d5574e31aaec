//! A suite once it has been read, with the place of each part.

use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use celadmit_manifest::document::Document;

use super::object::ExpectedObject;

/// A file and a line in it.
#[derive(Clone, Debug)]
pub(super) struct Location {
    pub(super) file: String,
    pub(super) line: usize,
}

impl Location {
    /// Where a field of the document is written, or else its nearest ancestor.
    pub(super) fn of(document: &Document, field: &str) -> Self {
        Self { file: document.file.name.clone(), line: document.file.line(document.origin.key_range(field).start) }
    }

    /// The text of an error at this place.
    pub(super) fn says(&self, message: impl fmt::Display) -> String {
        format!("{self}: {message}")
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// Something that holds tests.
pub(super) enum TestSource {
    Suite(Suite),
    /// A suite of gator's, and the folder that its paths start from.
    Gator(Document, PathBuf),
    /// The like of Kyverno's.
    Kyverno(Document, PathBuf),
    /// A `.rego` file.
    Rules(PathBuf),
}

pub(super) struct Suite {
    pub(super) name: Option<String>,
    pub(super) location: Location,
    /// Its `cluster`, then its `params`.
    pub(super) state: Vec<Fixture>,
    pub(super) cases: Vec<Case>,
}

pub(super) struct Case {
    pub(super) name: String,
    pub(super) location: Location,
    /// One for each object that it judges.
    pub(super) requests: Vec<Objects>,
    pub(super) subresource: Option<String>,
    pub(super) namespace: Option<String>,
    pub(super) username: Option<String>,
    pub(super) groups: Vec<String>,
    /// Its own `now`, or else its suite's.
    pub(super) now: Option<SystemTime>,
    /// Its own `validate`, or else its suite's.
    pub(super) validates: bool,
    /// Its `cluster`, then its `params`.
    pub(super) state: Vec<Fixture>,
    pub(super) expectation: Expectation,
}

/// The objects of one request of a case.
pub(super) struct Objects {
    /// What tells it from the case's other requests, if the case names several objects.
    pub(super) label: Option<String>,
    /// At least one of the two objects is given. With no subresource, which of them tells the operation.
    pub(super) object: Option<Fixture>,
    pub(super) old_object: Option<Fixture>,
    /// The object after mutation, as a manifest, which gets its defaults as any other.
    pub(super) expected: Option<Fixture>,
}

impl Objects {
    pub(super) fn fixtures(&self) -> impl Iterator<Item = &Fixture> {
        [&self.object, &self.old_object, &self.expected].into_iter().flatten()
    }

    /// Its name in the report.
    pub(super) fn name(&self, case: &Case) -> String {
        self.label.as_ref().map_or_else(|| case.name.clone(), |label| format!("{} [{label}]", case.name))
    }
}

/// An object that a suite gives, inline or in a file.
#[derive(Clone)]
pub(super) struct Fixture {
    pub(super) document: Document,
    /// The path of an inline object within its suite, which the document's origin does not know of; or empty.
    pub(super) prefix: String,
}

impl Fixture {
    pub(super) fn location(&self, field: &str) -> Location {
        Location::of(&self.document, &child_path(&self.prefix, field))
    }
}

pub(super) fn child_path(parent: &str, child: &str) -> String {
    let dot = if parent.is_empty() || child.is_empty() { "" } else { "." };
    format!("{parent}{dot}{child}")
}

pub(super) struct Expectation {
    pub(super) location: Location,
    pub(super) verdict: Option<Verdict>,
    pub(super) policy: Option<String>,
    pub(super) message: Option<String>,
    pub(super) message_part: Option<String>,
    pub(super) annotations: Vec<(String, String)>,
    pub(super) is_error: bool,
    /// Whether some policy must match the request, or none may.
    pub(super) is_matched: Option<bool>,
    pub(super) cause: Option<ExpectedCause>,
    pub(super) object: ExpectedObject,
}

/// What one cause of the API server's 422 must have.
pub(super) struct ExpectedCause {
    pub(super) field: Option<String>,
    pub(super) reason: Option<String>,
    pub(super) message: Option<String>,
    pub(super) message_part: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Allow,
    Warn,
    Deny,
}

impl Verdict {
    pub(super) const ALL: [Verdict; 3] = [Verdict::Allow, Verdict::Warn, Verdict::Deny];

    pub(super) fn word(self) -> &'static str {
        match self {
            Verdict::Allow => "allow",
            Verdict::Warn => "warn",
            Verdict::Deny => "deny",
        }
    }
}
