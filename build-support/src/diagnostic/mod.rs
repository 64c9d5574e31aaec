//! Mistakes found in policies, as values: what is wrong, where, and what to do.

mod code;
mod collector;
mod levels;
mod render;
mod site;
mod suggest;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use celadmit_manifest::document::SourceFile;

pub use code::{Code, advice};
pub(crate) use collector::Diagnostics;
pub use levels::Level;
pub(crate) use levels::{Levels, check_annotations};
pub(crate) use site::Site;
pub(crate) use suggest::did_you_mean;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is generated.
    Error,
    /// The policies compile, but may not do what was meant.
    Warning,
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// One mistake. `Display` gives it on one line, and [`render`](Self::render) with an excerpt.
///
/// ```standalone_crate
/// use celadmit_build::{BuildError, Builder, Code};
/// # // The example runs itself again with OUT_DIR set, as Cargo runs a build script.
/// # if std::env::args().all(|argument| argument != "as-script") {
/// #   let mut script = std::process::Command::new(std::env::current_exe().unwrap());
/// #   return assert!(script.arg("as-script").env("OUT_DIR", std::env::temp_dir()).status().unwrap().success());
/// # }
///
/// let yaml = "apiVersion: admissionregistration.k8s.io/v1
/// kind: ValidatingAdmissionPolicy
/// metadata: {name: replicas}
/// spec:
///   matchConstraints:
///     resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
///   validations: [{expression: object.spec.replicaz <= 5}]";
/// let Err(BuildError::Policies(errors)) = Builder::new().inline("replicas.yaml", yaml).compile() else { panic!() };
/// assert_eq!((errors[0].code, errors[0].line), (Code::UnknownField, Some(7)));
/// assert_eq!(errors[0].help.as_deref(), Some("did you mean `replicas`?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// What kind of mistake it is.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// The file or folder, as the user named it.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The column, in characters counted from 1.
    pub column: Option<usize>,
    /// The field of the object, such as `spec.validations[0].expression`.
    pub field: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// The matched kinds for which it holds, sorted. Empty where it does not depend on the kind.
    pub kinds: Vec<String>,
    /// The underlined bytes of the file's text, taken as UTF-8 without a byte order mark.
    pub underline: Option<Range<usize>>,
    source: Option<Arc<SourceFile>>,
    /// What the annotations of the object at fault set.
    levels: Option<Arc<Levels>>,
    /// Why it is an error, where its code is a warning that nothing has denied.
    raised: Option<&'static str>,
}

impl Diagnostic {
    /// A diagnostic that belongs to no file. [`Site`] makes those that belong to a field.
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: code.severity(),
            code,
            message: message.into(),
            file: None,
            line: None,
            column: None,
            field: None,
            help: None,
            kinds: Vec::new(),
            underline: None,
            source: None,
            levels: None,
            raised: None,
        }
    }

    /// Attributes it to a file or folder as a whole.
    pub(crate) fn in_file(self, name: impl Into<String>) -> Self {
        Self { file: Some(name.into()), ..self }
    }

    /// Underlines bytes of a file.
    pub(crate) fn underlining(self, source: &Arc<SourceFile>, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let end = source.text.ceil_char_boundary(range.end).max(start);
        Self {
            file: Some(source.name.clone()),
            line: Some(source.line(start)),
            column: Some(source.column(start)),
            underline: Some(start..end),
            source: Some(Arc::clone(source)),
            ..self
        }
    }

    /// Makes a warning an error, with a note that says why.
    pub(crate) fn raised_because(self, why: &'static str) -> Self {
        Self { severity: Severity::Error, raised: Some(why), ..self }
    }

    /// Says what to do.
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says what to do, if there is anything to say.
    pub(crate) fn maybe_help(self, help: Option<impl Into<String>>) -> Self {
        help.into_iter().fold(self, Self::with_help)
    }

    /// Names the matched kinds for which it holds.
    pub(crate) fn with_kinds(mut self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.kinds.extend(kinds.into_iter().map(Into::into));
        self.kinds.sort();
        self.kinds.dedup();
        self
    }

    /// The level that the object at fault sets for its code.
    pub(crate) fn annotated_level(&self) -> Option<Level> {
        self.levels.as_ref()?.level(self.code)
    }

    /// The text that is underlined.
    pub fn underlined_text(&self) -> Option<&str> {
        self.source.as_ref()?.text.get(self.underline.clone()?)
    }
}
