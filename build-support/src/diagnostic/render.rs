//! Writes a diagnostic as rustc would, on one line, or as JSON.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use celadmit_manifest::document::SourceFile;
use celadmit_manifest::escape::{push_json, push_visible, visible};

use super::{Diagnostic, Severity};

/// How many bytes of a line an excerpt takes on each side of the underline. The renderer shows fewer still.
const CONTEXT: usize = 300;

impl Diagnostic {
    /// The diagnostic as rustc would show it, with an excerpt, in plain text and without a final line break.
    pub fn render(&self) -> String {
        self.render_with(&Renderer::plain())
    }

    /// As [`render`](Self::render), with ANSI colours.
    pub fn render_colored(&self) -> String {
        self.render_with(&Renderer::styled())
    }

    /// One line of `lint --format json`, without the line break. What does not apply is `null`.
    pub fn to_json(&self) -> String {
        let json = serde_json::json!({
            "severity": self.severity.name(),
            "code": self.code.name(),
            "message": self.message,
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "field": self.field,
            "help": self.help,
            "kinds": self.kinds,
        });
        let mut line = String::new();
        push_json(&json.to_string(), &mut line);
        line
    }

    fn render_with(&self, renderer: &Renderer) -> String {
        let Some((source, underline)) = self.source.as_ref().zip(self.underline.as_ref()) else {
            return renderer.render(&[self.group(None)]);
        };
        let Excerpt { snippet, line, column, column_shown } = Excerpt::new(source, underline);
        // The renderer counts the column in the excerpt, which may be cut or hold escapes.
        let place = |column| format!("{}:{line}:{column}", visible(&source.name));
        renderer.render(&[self.group(Some(snippet))]).replacen(&place(column_shown), &place(column), 1)
    }

    fn group<'a>(&'a self, excerpt: Option<Snippet<'a, Annotation<'a>>>) -> Group<'a> {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(visible(&self.message)).id(self.code.name()));
        if let Some(excerpt) = excerpt {
            group = group.element(excerpt);
        } else if let Some(file) = &self.file {
            group = group.element(Origin::path(visible(file)));
        }
        if let Some(field) = &self.field {
            group = group.element(Level::NOTE.message(format!("in `{}`", visible(field))));
        }
        if !self.kinds.is_empty() {
            group = group.element(Level::NOTE.message(format!("for {}", visible(&self.kinds.join(", ")))));
        }
        if let Some(why) = self.raised {
            group = group.element(Level::NOTE.message(format!("this is an error because {why}")));
        } else if self.severity != self.code.severity() {
            let by = match self.annotated_level() {
                Some(level) => format!("the annotation `{}`", level.annotation()),
                None => "this build".to_owned(),
            };
            group = group.element(Level::NOTE.message(format!("this warning is denied by {by}")));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(visible(help)));
        }
        group
    }
}

/// Only what is near the underline goes to the renderer, which would otherwise scan the whole file or line for each
/// diagnostic.
struct Excerpt {
    snippet: Snippet<'static, Annotation<'static>>,
    line: usize,
    column: usize,
    column_shown: usize,
}

impl Excerpt {
    fn new(source: &SourceFile, underline: &Range<usize>) -> Self {
        // The field is public, and the renderer panics on a range that does not fit the text.
        let start = source.text.floor_char_boundary(underline.start);
        let end = source.text.ceil_char_boundary(underline.end).max(start);
        let first = source.line(start);
        let last = source.line(end.saturating_sub(1).max(start));
        let lines = source.line_range(first).start..source.line_range(last).end;
        let from = source.text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(lines.start);
        let to = source.text.ceil_char_boundary(end + CONTEXT).min(lines.end);

        let mut text = String::from(if from > lines.start { "..." } else { "" });
        let [before, through, _] = [from..start, start..end, end..to].map(|part| {
            for (at, letter) in source.text.get(part.clone()).unwrap_or_default().char_indices() {
                match letter {
                    '\n' => text.push(letter),
                    '\r' if source.text.as_bytes().get(part.start + at + 1) == Some(&b'\n') => text.push(letter),
                    _ => push_visible(letter, &mut text),
                }
            }
            text.len()
        });
        text.push_str(if to < lines.end { "..." } else { "" });
        let column_shown = text.get(..before).unwrap_or_default().chars().count() + 1;
        let underline = AnnotationKind::Primary.span(before..through);
        let snippet = Snippet::source(text).path(visible(&source.name)).line_start(first).annotation(underline);
        Excerpt { snippet, line: first, column: source.column(start), column_shown }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_deref().map(visible), self.line, self.column) {
            (Some(file), Some(line), Some(column)) => write!(formatter, "{file}:{line}:{column}: ")?,
            (Some(file), ..) => write!(formatter, "{file}: ")?,
            (None, ..) => {}
        }
        write!(formatter, "{}[{}]: {}", self.severity, self.code, visible(&self.message.replace(['\r', '\n'], " ")))
    }
}
