//! Diagnostics as GitHub Actions annotations, and as a SARIF log.

use std::collections::BTreeSet;

use celadmit_app::annotation::sarif::{self, Rule};
use celadmit_app::annotation::{Annotation, Level, github};
use celadmit_build::{Code, Diagnostic, Severity};

pub(super) fn github(diagnostics: &[Diagnostic]) -> String {
    each(diagnostics, github::command)
}

pub(super) fn sarif(diagnostics: &[Diagnostic]) -> String {
    let codes = BTreeSet::from_iter(diagnostics.iter().map(|diagnostic| diagnostic.code));
    let opening = sarif::opening(&Vec::from_iter(codes.into_iter().map(rule)));
    opening + each(diagnostics, sarif::result).trim_start_matches(',') + &sarif::closing(true, &[])
}

fn each(diagnostics: &[Diagnostic], write: fn(&Annotation<'_>, &mut String)) -> String {
    let mut out = String::new();
    diagnostics.iter().for_each(|diagnostic| write(&annotation(diagnostic), &mut out));
    out
}

fn annotation(diagnostic: &Diagnostic) -> Annotation<'_> {
    let Diagnostic { code, severity, file, line, column, .. } = diagnostic;
    let mut message = diagnostic.message.clone();
    message.extend(diagnostic.field.iter().map(|field| format!("\nin {field}")));
    if !diagnostic.kinds.is_empty() {
        message += &format!("\nfor {}", diagnostic.kinds.join(", "));
    }
    message.extend(diagnostic.help.iter().map(|help| format!("\nhelp: {help}")));
    Annotation {
        rule: code.name(),
        level: level(*severity),
        message,
        file: file.as_deref(),
        line: *line,
        column: *column,
    }
}

fn rule(code: Code) -> Rule {
    let why = code.explanation().lines().take_while(|line| !line.is_empty());
    Rule {
        id: code.name().to_owned(),
        summary: code.summary().to_owned(),
        description: Vec::from_iter([code.summary()].into_iter().chain(why)).join(" "),
        help: format!("{}\n\n{}", code.summary(), code.explanation()),
        is_markdown: true,
        level: Some(level(code.severity())),
    }
}

fn level(severity: Severity) -> Level {
    if severity == Severity::Error { Level::Error } else { Level::Warning }
}
