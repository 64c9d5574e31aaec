//! Names a `${VAR}`, which Flux or envsubst would have replaced, in the findings that it causes.

use celadmit_manifest::document::{Document, Error, ErrorKind};
use serde_json::Value;

use super::Marks;
use crate::report::record::{Cause, Record};

/// The most bytes of a variable with its default.
const MAX_BYTES: usize = 200;
/// Stands for a variable whose name may be a part of a Secret's value.
const UNNAMED: &str = "${…}";

/// Adds to each finding whose field holds a variable.
pub(super) fn name(record: &mut Record, document: &Document) {
    if record.findings.is_empty() || !document.file.text.contains("${") {
        return;
    }
    let is_secret = document.kind() == "Secret";
    let mut all = marks(&document.value, is_secret);
    if is_secret {
        all.merge_string_data();
    }
    let made = record.subject.as_ref().filter(|subject| subject.workload.is_some());
    let Some(marks) = made.map_or(Some(&all), |subject| all.in_made(&subject.kind)) else { return };
    for finding in &mut record.findings {
        let at = |field: &str| marks.find(field)?.value.clone();
        // Where the API server names only a map, as for a label, it quotes the key or value.
        let quoted = || {
            let value = finding.message.split('"').skip(1).step_by(2).find_map(first)?;
            Some(if is_secret { without_default(value) } else { value.into() })
        };
        let found = match &finding.cause {
            Cause::Violation(violated) => violated.fields.iter().find_map(|field| at(field)),
            Cause::Invalid { field, .. } | Cause::UnknownField { field, .. } => at(field).or_else(quoted),
            Cause::Error => at(finding.field_in_message()).or_else(quoted),
            _ => None,
        };
        if let Some(variable) = found {
            let length = finding.message.trim_end().trim_end_matches("; write it without quotes").len();
            finding.message.truncate(length);
            finding.message.push_str(&remark(&variable));
            if let Cause::Invalid { detail, .. } = &mut finding.cause {
                detail.push_str(&remark(&variable));
            }
        }
    }
}

/// The report of a document that cannot be parsed, as it cannot with a variable between braces or in a key's place.
pub(in crate::check) fn unreadable(error: &Error) -> Record {
    let mut record = Record::unreadable(error);
    if let (ErrorKind::Yaml(_) | ErrorKind::Json(_) | ErrorKind::NotAnObject, Some((file, offset))) =
        (&error.kind, &error.position)
    {
        let number = file.line(*offset);
        let line = |number| file.text.get(file.line_range(number)).unwrap_or_default().trim();
        let is_bare = |text: &&str| text.starts_with("${") && first(text) == Some(*text);
        // The parser stops at the variable's brace, or in JSON at its dollar.
        let here = file.text.get(file.text.floor_char_boundary(offset.saturating_sub(2))..).unwrap_or_default();
        let near = here.find("${").filter(|at| *at <= 3).and_then(|at| first(&here[at..]));
        if let Some(variable) = near.or([line(number), line(number.saturating_sub(1))].into_iter().find(is_bare)) {
            let shown = if file.text.contains("Secret") { UNNAMED.into() } else { without_default(variable) };
            record.findings.iter_mut().for_each(|finding| finding.message.push_str(&remark(&shown)));
        }
        // A template that starts with an action passes for JSON, whose parser has no such hint of its own.
        if matches!(error.kind, ErrorKind::Json(_)) && line(number).starts_with("{{") {
            record
                .findings
                .iter_mut()
                .for_each(|finding| finding.message.push_str("; is this an unrendered template?"));
        }
    }
    record
}

fn remark(variable: &str) -> String {
    format!(" ({variable} is an unsubstituted variable)")
}

fn marks(value: &Value, is_secret: bool) -> Marks {
    let mut found = Marks::default();
    match value {
        // Text of several lines, like a command and its arguments, is for a shell to expand.
        Value::String(text) if !text.contains('\n') => {
            found.value = first(text).map(|variable| match (is_secret, variable == text) {
                (false, _) => variable.into(),
                (true, true) => without_default(variable),
                (true, false) => UNNAMED.into(),
            });
        }
        Value::Object(fields) => (fields.iter())
            .filter(|(key, value)| !(matches!(key.as_str(), "command" | "args") && value.is_array()))
            .for_each(|(key, value)| found.add(key, marks(value, is_secret))),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, item)| found.add(&at, marks(item, is_secret))),
        _ => {}
    }
    found
}

/// The first `${NAME}` or `${NAME:=default}`, but for `$${NAME}`, which Flux leaves to a shell.
fn first(text: &str) -> Option<&str> {
    text.match_indices("${").filter(|(at, _)| !text[..*at].ends_with('$')).find_map(|(at, _)| {
        let length = text.as_bytes()[at..].iter().take(MAX_BYTES).position(|byte| *byte == b'}')?;
        let variable = &text[at..=at + length];
        let after = variable[2..].trim_start_matches(is_of_name);
        let has_name = variable[2..].starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_');
        (has_name && after.starts_with(['}', ':', '=', '-', '+', '?', '#', '%', '/', '^', ','])).then_some(variable)
    })
}

fn is_of_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn without_default(variable: &str) -> String {
    format!("${{{}}}", variable[2..].split(|letter| !is_of_name(letter)).next().unwrap_or_default())
}
