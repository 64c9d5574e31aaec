//! Turns what a failing helm says into one message, with the way forward and without the values that it quotes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use celadmit_manifest::document;
use serde_json::{Value, json};

use super::chart::Chart;
use crate::report::secrets::{Censor, MASK};

/// Parts of the keys under which values files hold credentials.
const SECRET_KEYS: [&str; 7] = ["pass", "secret", "token", "key", "credential", "auth", "cert"];
/// A shorter value is hidden only under such a key, or little of a message would be left.
const MIN_HIDDEN_BYTES: usize = 4;

pub(super) fn message(said: &str, chart: &Chart, values: &[PathBuf]) -> String {
    // Warnings and log lines come first. The advice to use `--debug` is about a flag that `check` lacks.
    let said = said.find("Error: ").and_then(|at| said.get(at + "Error: ".len()..)).unwrap_or(said);
    let said = said.split("\nUse --debug flag").next().unwrap_or_default().trim();
    if said.contains("missing in charts/ directory") {
        let folder = chart.shown();
        return format!(
            "helm template failed: {said}; run `helm dependency build {folder}` first: --render fetches nothing"
        );
    }
    if said.starts_with("chart requires kubeVersion") {
        return format!("helm template failed: {said}; --kubernetes sets the version");
    }
    let defaults = Some(chart.folder.join("values.yaml")).filter(|file| file.is_file());
    let mut all = Vec::new();
    for contents in defaults.iter().chain(values).map(|file| document::read_file(file)) {
        // The values of a broken file cannot be known, and so cannot be hidden.
        if let Some(error) = contents.errors.first() {
            return format!("helm template failed, and a values file cannot be read: {error}");
        }
        all.extend(contents.documents.into_iter().map(|document| document.value));
    }
    format!("helm template failed: {}", without_values(said, &all, &chart.name))
}

fn without_values(said: &str, files: &[Value], chart: &str) -> String {
    let (mut plain, mut secret) = (BTreeSet::new(), Vec::new());
    let mut pending = Vec::from_iter(files.iter().map(|file| (file, false)));
    while let Some((value, is_secret)) = pending.pop() {
        match value {
            Value::Object(members) => pending.extend(members.iter().map(|(key, member)| {
                (member, is_secret || SECRET_KEYS.iter().any(|part| key.to_ascii_lowercase().contains(part)))
            })),
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, is_secret))),
            Value::String(text) if text == chart => {}
            Value::String(_) | Value::Number(_) if is_secret => secret.push(value),
            Value::String(text) if text.trim().len() >= MIN_HIDDEN_BYTES => {
                plain.extend([text.trim().to_owned(), STANDARD.encode(text), text.escape_debug().to_string()]);
            }
            _ => {}
        }
    }
    let mut plain = Vec::from_iter(plain.into_iter().filter(|value| said.contains(value.as_str())));
    plain.sort_by_key(|value| std::cmp::Reverse(value.len()));
    let said = Censor::of([&json!({"kind": "Secret", "stringData": secret})]).mask(said);
    plain.iter().fold(said, |said, value| without_word(&said, value))
}

/// Leaves the value where it is a part of a longer word, or of a template's path.
fn without_word(text: &str, value: &str) -> String {
    let joins = |letter: char| letter.is_alphanumeric() || letter == '/';
    let (mut kept, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(value) {
        let end = at + value.len();
        if !text[..at].ends_with(joins) && !text[end..].starts_with(joins) {
            kept.extend([&text[from..at], MASK]);
            from = end;
        }
    }
    kept + &text[from..]
}
