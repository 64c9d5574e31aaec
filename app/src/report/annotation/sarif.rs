//! A SARIF 2.1.0 log, written result by result: the [`opening`], each [`result`], and the [`closing`].

use std::path::{MAIN_SEPARATOR, Path};

use celadmit_manifest::escape::push_json;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Annotation, Level};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub code scanning takes this many characters of a description.
const LONGEST_DESCRIPTION: usize = 1024;

/// What a `ruleId` stands for. GitHub code scanning requires all three texts.
pub struct Rule {
    /// The `ruleId`.
    pub id: String,
    /// One sentence.
    pub summary: String,
    /// One paragraph.
    pub description: String,
    /// What to do about a result.
    pub help: String,
    /// Whether `help` is Markdown, which users' text must never be taken for.
    pub is_markdown: bool,
    /// That of its results, unless something sets another.
    pub level: Option<Level>,
}

/// All that stands before the first result.
pub fn opening(rules: &[Rule]) -> String {
    let rules = Vec::from_iter(rules.iter().map(descriptor));
    let tool = json!({"driver": {"name": "celadmit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    let run = format!(r#"{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#);
    let mut out = String::new();
    push_json(&format!(r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{run}"#), &mut out);
    out
}

/// Appends a comma and a result. The caller drops the first comma of the log.
pub fn result(annotation: &Annotation<'_>, out: &mut String) {
    push_json(&format!(",\n{}", value(annotation)), out);
}

/// As [`result`], for one that a baseline lets pass.
pub(crate) fn known_result(annotation: &Annotation<'_>, out: &mut String) {
    let mut result = value(annotation);
    result["suppressions"] = json!([{"kind": "external", "status": "accepted", "justification": "In the baseline."}]);
    push_json(&format!(",\n{result}"), out);
}

fn value(annotation: &Annotation<'_>) -> Value {
    json!({
        "ruleId": annotation.rule,
        "level": annotation.level.name(),
        "message": message(&annotation.message),
        "locations": Vec::from_iter(location(annotation)),
    })
}

/// All that follows the last result. `is_complete` says that everything could be checked.
pub fn closing(is_complete: bool, notes: &[String]) -> String {
    let notes = Vec::from_iter(notes.iter().map(|note| json!({"level": "note", "message": message(note)})));
    let invocation = json!({"executionSuccessful": is_complete, "toolExecutionNotifications": notes});
    let mut out = String::new();
    push_json(&format!("\n],\"invocations\":[{invocation}]}}]}}\n"), &mut out);
    out
}

fn descriptor(rule: &Rule) -> Value {
    let mut descriptor = json!({
        "id": rule.id,
        "shortDescription": description(&rule.summary),
        "fullDescription": description(&rule.description),
        "help": if rule.is_markdown { json!({"text": rule.help, "markdown": rule.help}) } else { message(&rule.help) },
    });
    if let Some(level) = rule.level {
        descriptor["defaultConfiguration"] = json!({"level": level.name()});
    }
    descriptor
}

fn location(annotation: &Annotation<'_>) -> Option<Value> {
    let mut physical = json!({"artifactLocation": {"uri": uri(annotation.file?)}});
    for (key, number) in [("startLine", annotation.line), ("startColumn", annotation.column)] {
        if let Some(number) = number {
            physical["region"][key] = number.into();
        }
    }
    Some(json!({"physicalLocation": physical}))
}

fn description(text: &str) -> Value {
    let text = escaped(text);
    match text.char_indices().nth(LONGEST_DESCRIPTION - 1) {
        Some((end, _)) => json!({"text": format!("{}…", &text[..end])}),
        None => json!({"text": text}),
    }
}

fn message(text: &str) -> Value {
    json!({"text": escaped(text)})
}

/// SARIF reads `[text](target)` as a link and `{0}` as a placeholder. Text that can hold neither is left as it is.
fn escaped(text: &str) -> String {
    let mut text = text.to_owned();
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    if text.split('{').skip(1).any(|after| after.starts_with(|letter: char| letter.is_ascii_digit())) {
        text = text.replace('{', "{{").replace('}', "}}");
    }
    text
}

/// A relative path stays relative, so that a service can match it to a file of the repository.
fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let scheme = if Path::new(path).has_root() { "file:///" } else { "" };
    let path = path.replace(MAIN_SEPARATOR, "/");
    format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches("./").trim_start_matches('/'), RESERVED))
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_become_uris() {
        for (path, uri) in [("./a b/é.yaml", "a%20b/%C3%A9.yaml"), ("/srv/a#1.yaml", "file:///srv/a%231.yaml")] {
            assert_eq!(super::uri(path), uri);
        }
    }

    #[test]
    fn a_long_description_is_cut_to_what_github_takes() {
        let cut = super::description(&"é".repeat(2000));
        assert_eq!(cut["text"].as_str().unwrap().chars().count(), 1024);
    }
}
