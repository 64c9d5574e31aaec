//! `celadmit-app` and `celadmit-kube` are hosts like any other: they use only what the runtime and `celadmit-manifest` document.
#![cfg(test)]

use std::fs;
use std::path::Path;

/// Hidden fields and methods that share their name with a documented one, or with one of `app`'s own.
const NAMESAKES: [&str; 9] =
    [".annotations", ".cases", ".code", ".expression", ".fields", ".left_out", ".plain", ".schema", ".values("];

/// The path and text of each Rust file under a folder of the repository.
fn sources(folder: impl AsRef<Path>) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(sources(path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((path.display().to_string(), fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// How another crate would write a use of each item that the source marks hidden. Only names are compared.
fn hidden_uses(library: &str, source: &str) -> Vec<String> {
    let mut uses = Vec::new();
    for (at, _) in source.match_indices("#[doc(hidden)]") {
        let mut lines = source[at..].lines().map(str::trim);
        let line = lines.find(|line| !line.starts_with(['#', '/'])).unwrap();
        let item = Vec::from_iter(words(line).skip_while(|word| matches!(*word, "pub" | "const" | "async")));
        match item[..] {
            ["mod", name, ..] => uses.extend([format!("{library}::{name}"), format!("{library}::{{{name}")]),
            ["fn", name, ..] if line.contains("self") => uses.extend([format!(".{name}("), format!("::{name})")]),
            ["fn", name, ..] if source[..at].ends_with(' ') => {
                let block = source[..at].lines().rfind(|line| line.trim_start().starts_with("impl")).unwrap();
                let owner = words(block).find(|word| word.len() > 1 && word.starts_with(char::is_uppercase));
                uses.push(format!("{}::{name}(", owner.unwrap_or_default()));
            }
            ["fn" | "struct" | "enum" | "trait" | "type" | "macro_rules", name, ..] => uses.push(name.into()),
            ["use", .., name] => uses.push(format!("::{name}")),
            // A field.
            _ => uses.push(format!(".{}", item[0])),
        }
    }
    uses
}

/// Whether the text stands in the source, other than as the start of a longer name.
fn has(source: &str, text: &str) -> bool {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    source.split(text).skip(1).any(|after| !(text.ends_with(is_in_name) && after.starts_with(is_in_name)))
}

#[test]
fn app_uses_nothing_hidden() {
    let mut hidden = Vec::new();
    for (library, folder) in [("celadmit", "runtime/src"), ("celadmit_manifest", "manifest/src")] {
        hidden.extend(sources(folder).iter().flat_map(|(_, source)| hidden_uses(library, source)));
    }
    assert!(hidden.contains(&"celadmit::__private".into()), "{hidden:?}");
    hidden.push("__private".into());
    hidden.retain(|text| !NAMESAKES.contains(&text.as_str()));
    let mut found = Vec::new();
    for (file, source) in ["app/src", "kube/src"].into_iter().flat_map(sources) {
        found.extend(hidden.iter().filter(|text| has(&source, text)).map(|text| format!("{file}: {text}")));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_check_sees_each_sort_of_item() {
    for (item, expected) in [
        ("#[doc(hidden)]\n#[cfg(test)]\npub mod inner;", "library::inner"),
        ("#[doc(hidden)]\npub struct Inner;", "Inner"),
        ("impl Set {\n    #[doc(hidden)]\n    pub fn cost(&self) {}", ".cost("),
        ("impl<'a> Set<'a> {\n    #[doc(hidden)]\n    pub const fn new() {}", "Set::new("),
        ("pub struct Set {\n    #[doc(hidden)]\n    pub slots: usize,", ".slots"),
    ] {
        assert_eq!(hidden_uses("library", item)[0], expected);
    }
    assert!(has("set.slots + 1", ".slots") && !has("set.slots_left", ".slots"));
}
