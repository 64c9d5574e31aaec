//! Draws an excerpt as the compiler draws a diagnostic.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use celadmit_manifest::escape::{push_visible, visible};

use super::evidence::{Excerpt, Part, shortened};

/// The most characters of a part that a note quotes.
const QUOTED_CHARACTERS: usize = 60;

/// The deciding clauses are underlined. Other parts nest in those and in each other, so each has a note instead.
pub(super) fn lines(excerpt: &Excerpt, colour: bool) -> Vec<String> {
    let (deciding, operands): (Vec<_>, Vec<_>) = excerpt.parts.iter().partition(|part| part.decides);
    let underline = |part: &&Part| {
        let [start, end] = [part.range.start, part.range.end].map(|at| escaped(&excerpt.text[..at]).len());
        AnnotationKind::Primary.span(start..end).label(value(part))
    };
    let mut text = escaped(&excerpt.text);
    if deciding.iter().all(|part| part.range.end <= excerpt.text.trim_end().len()) {
        text.truncate(text.trim_end_matches([' ', '\n']).len());
    }
    let snippet =
        (Snippet::source(text).path(visible(&excerpt.file)).line_start(excerpt.line).fold(!deciding.is_empty()))
            .annotations(deciding.iter().map(underline));
    let mut notes = Vec::from_iter(excerpt.variable.iter().map(|name| format!("in `variables.{}`", visible(name))));
    for note in operands.into_iter().map(|part| note(excerpt, part)) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    let group = Group::with_level(Level::ERROR)
        .element(snippet)
        .elements(notes.into_iter().map(|note| Level::NOTE.no_name().message(note)));
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut lines = Vec::from_iter(renderer.render(&[group]).lines().map(String::from));
    // The renderer counts the column in the expression, which is not that in the file.
    if let Some(place) = lines.first_mut().filter(|_| !deciding.is_empty()) {
        place.truncate(place.rfind(':').unwrap_or(place.len()));
    }
    lines
}

fn note(excerpt: &Excerpt, part: &Part) -> String {
    let source = Vec::from_iter(excerpt.source(part).split_whitespace()).join(" ");
    // `object.spec.replicas` needs no mention of `spec.replicas`.
    let field = part.field.iter().find(|field| !source.ends_with(field.as_str()));
    let field = field.map(|field| format!(" ({})", visible(field))).unwrap_or_default();
    let verb = if part.is_error { "gave" } else { "is" };
    format!("`{}`{field} {verb} {}", visible(&shortened(&source, QUOTED_CHARACTERS)), value(part))
}

fn value(part: &Part) -> String {
    format!("{}{}", if part.is_error { "an error: " } else { "" }, visible(&part.value))
}

fn escaped(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        if letter == '\n' { out.push(letter) } else { push_visible(letter, &mut out) }
    }
    out
}
