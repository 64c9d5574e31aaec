//! Mistakes found in policies, as values: what is wrong, where, and what to do.

mod code;
mod collector;
mod levels;
mod render;
mod site;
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

    /// Says what to do.
    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the matched kinds for which it holds.
    pub(crate) fn with_kinds(mut self, kinds: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.kinds.extend(kinds.into_iter().map(Into::into));
        self.kinds.sort();
        self.kinds.dedup();
        self
    }

    fn annotated_level(&self) -> Option<Level> {
        self.levels.as_ref()?.level(self.code)
    }

    /// The text that is underlined.
    pub fn underlined_text(&self) -> Option<&str> {
        self.source.as_ref()?.text.get(self.underline.clone()?)
    }
}
