//! Writes YAML for kubectl, which reads YAML 1.1. A writer for 1.2 leaves bare such strings as `no` and `1_000`, which
//! 1.1 takes for a boolean and a number.

use serde_json::Value;

const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// The notes as comments, then a document for each object.
pub(super) fn stream(notes: &[String], objects: &[Value]) -> String {
    let comments: String =
        notes.iter().map(|note| format!("# Note: {}\n", note.replace(char::is_control, " "))).collect();
    let documents: Vec<_> = objects.iter().map(|object| lines(object).join("\n") + "\n").collect();
    comments + &documents.join("---\n")
}

fn lines(value: &Value) -> Vec<String> {
    let mut written = Vec::new();
    match value {
        Value::Object(members) if is_block(value) => {
            for (key, member) in members {
                if is_block(member) {
                    written.push(format!("{}:", string(key)));
                    written.extend(lines(member).iter().map(|line| format!("  {line}")));
                } else {
                    written.push(format!("{}: {}", string(key), inline(member)));
                }
            }
        }
        Value::Array(items) if is_block(value) => {
            for (position, line) in items.iter().flat_map(|item| lines(item).into_iter().enumerate()) {
                written.push(format!("{} {line}", if position == 0 { '-' } else { ' ' }));
            }
        }
        _ => written.push(inline(value)),
    }
    written
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Object(members) => !members.is_empty(),
        Value::Array(items) => items.iter().any(Value::is_object),
        _ => false,
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<String>>().join(", ")),
        _ => value.to_string(),
    }
}

fn string(text: &str) -> String {
    let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-./".contains(letter))
        && !KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(text));
    if is_word { text.into() } else { Value::from(text).to_string() }
}
