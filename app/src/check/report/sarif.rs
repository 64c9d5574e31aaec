//! SARIF 2.1.0, written result by result.

use celadmit::PolicySet;
use serde_json::{Value, json};

use super::push_json;
use crate::check::outcome::{Level, Outcome};
use crate::check::tally::Tally;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub(super) fn opening(policies: &PolicySet) -> String {
    let own: [&str; 3] = ["celadmit/unknown-field", "celadmit/duplicate-field", "celadmit/not-checked"];
    let rules: Vec<Value> = policies.names().chain(own).map(|name: &str| json!({"id": name})).collect();
    let tool: Value = json!({"driver": {"name": "celadmit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
    format!(r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"results":["#)
}

/// Each result has a comma before it; the writer drops the first of all.
pub(super) fn outcome(outcome: &Outcome, out: &mut String) {
    for finding in &outcome.findings {
        let mut location: Value = json!({"artifactLocation": {"uri": uri(&outcome.file)}});
        if let Some(line) = finding.line {
            location["region"] = json!({"startLine": line});
        }
        let level: &str = match finding.level() {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "note",
        };
        let result: Value = json!({
            "ruleId": finding.rule(),
            "level": level,
            "message": message(&outcome.sentence(finding)),
            "locations": [{"physicalLocation": location}],
        });
        push_json(&format!(",\n{result}"), out);
    }
}

pub(super) fn closing(tally: &Tally, notes: &[String]) -> String {
    let notes: Vec<Value> =
        notes.iter().map(|note: &String| json!({"level": "note", "message": message(note)})).collect();
    let ran: bool = tally.errors == 0 && tally.checked() > 0;
    let invocation: Value = json!({"executionSuccessful": ran, "toolExecutionNotifications": notes});
    let mut out: String = String::new();
    push_json(&format!("\n],\"invocations\":[{invocation}]}}]}}\n"), &mut out);
    out
}

/// SARIF reads `[text](target)` as a link and `{0}` as a placeholder. Text that can hold neither is left as it is.
fn message(text: &str) -> Value {
    let mut text: String = text.into();
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    if text.split('{').skip(1).any(|after: &str| after.starts_with(|letter: char| letter.is_ascii_digit())) {
        text = text.replace('{', "{{").replace('}', "}}");
    }
    json!({"text": text})
}

fn uri(path: &str) -> String {
    let path: String = path.replace(std::path::MAIN_SEPARATOR, "/");
    let mut uri: String = if path.starts_with('/') { "file://".into() } else { String::new() };
    for byte in path.strip_prefix("./").unwrap_or(&path).bytes() {
        match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => uri.push(byte.into()),
            false => uri.push_str(&format!("%{byte:02X}")),
        }
    }
    uri
}
