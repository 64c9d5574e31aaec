//! Writes a diagnostic as rustc would, on one line, or as JSON.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use celadmit_manifest::document::SourceFile;

use super::{Diagnostic, Severity};

impl Diagnostic {
    /// The diagnostic as rustc would show it, with an excerpt, in plain text and without a final line break.
    pub fn render(&self) -> String {
        Renderer::plain().render(&[self.group()])
    }

    /// As [`render`](Self::render), with ANSI colours.
    pub fn render_colored(&self) -> String {
        Renderer::styled().render(&[self.group()])
    }

    /// One line of `lint --format json`, without the line break. What does not apply is `null`.
    pub fn to_json(&self) -> String {
        serde_json::json!({
            "severity": self.severity.name(),
            "code": self.code.name(),
            "message": self.message,
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "field": self.field,
            "help": self.help,
            "kinds": self.kinds,
        })
        .to_string()
    }

    fn group(&self) -> Group<'_> {
        let level: Level<'_> = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group: Group<'_> = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        if let (Some(source), Some(underline)) = (&self.source, &self.underline) {
            group = group.element(excerpt(source, underline));
        } else if let Some(file) = &self.file {
            group = group.element(Origin::path(file));
        }
        if let Some(field) = &self.field {
            group = group.element(Level::NOTE.message(format!("in `{field}`")));
        }
        if !self.kinds.is_empty() {
            group = group.element(Level::NOTE.message(format!("for {}", self.kinds.join(", "))));
        }
        if self.severity != self.code.severity() {
            let by: String = match self.annotated_level() {
                Some(level) => format!("the annotation `{}`", level.annotation()),
                None => "this build".to_owned(),
            };
            group = group.element(Level::NOTE.message(format!("this warning is denied by {by}")));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        group
    }
}

/// Only the underlined lines go to the renderer, which would otherwise scan the whole file for each diagnostic.
fn excerpt<'a>(source: &'a SourceFile, underline: &Range<usize>) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    // The field is public, and the renderer panics on a range that does not fit the text.
    let start: usize = source.text.floor_char_boundary(underline.start);
    let end: usize = source.text.ceil_char_boundary(underline.end).max(start);
    let first: usize = source.line(start);
    let last: usize = source.line(end.saturating_sub(1).max(start));
    let lines: Range<usize> = source.line_range(first).start..source.line_range(last).end;
    Snippet::source(source.text.get(lines.clone()).unwrap_or_default())
        .path(&source.name)
        .line_start(first)
        .annotation(AnnotationKind::Primary.span(start - lines.start..end - lines.start))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line, self.column) {
            (Some(file), Some(line), Some(column)) => write!(formatter, "{file}:{line}:{column}: ")?,
            (Some(file), ..) => write!(formatter, "{file}: ")?,
            (None, ..) => {}
        }
        write!(formatter, "{}[{}]: {}", self.severity, self.code, self.message.replace(['\r', '\n'], " "))
    }
}
