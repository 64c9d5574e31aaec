//! Reads the runtime's sources, and holds every path in them to the order of its layers.

#![cfg(test)]

use std::path::Path;

use regex::Regex;

/// Each may import from those before it.
const LAYERS: [&str; 8] = ["values", "decoding", "languages", "program", "scheme", "state", "engines", "entry"];
/// The files beside the layers. They only export.
const FACADES: [&str; 4] = ["host", "lib", "private", "validation"];

/// Words, `::` and single marks, without comments, strings and characters.
fn tokens(source: &str) -> Vec<&str> {
    let skipped = r##"//.*|r#"(?s:.)*?"#|\br"[^"]*"|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"##.replace(r"\b", r"(?-u:\b)");
    let pattern = Regex::new(&format!("{skipped}|([0-9A-Z_a-z]+|::|[^ \n])")).unwrap();
    pattern.captures_iter(source).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// Adds each path of the tree that `rest` starts with, such as `a::{b, c::d}`, and returns what follows the tree.
fn expand<'t, 's>(mut path: Vec<&'s str>, rest: &'t [&'s str], found: &mut Vec<Vec<&'s str>>) -> &'t [&'s str] {
    match rest {
        ["{", inner @ ..] => {
            let mut rest = inner;
            loop {
                rest = match rest {
                    [] => return rest,
                    ["}", after @ ..] => return after,
                    ["as", _, after @ ..] | [",", after @ ..] => after,
                    _ => expand(path.clone(), rest, found),
                };
            }
        }
        [word, after @ ..] => {
            match *word {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(word),
            }
            if let ["::", further @ ..] = after {
                return expand(path, further, found);
            }
            found.push(path);
            after
        }
        [] => rest,
    }
}

/// Each path in a module that starts at the crate, a parent or a child, written from the crate's root.
fn paths<'s>(module: &[&'s str], source: &'s str) -> Vec<Vec<&'s str>> {
    let tokens = tokens(source);
    let children: Vec<_> = tokens.windows(2).filter(|pair| pair[0] == "mod").map(|pair| pair[1]).collect();
    // For each open brace, the module that it opens, if any.
    let (mut rest, mut braces, mut found) = (&tokens[..], Vec::new(), Vec::new());
    while let [first, after @ ..] = rest {
        rest = match rest {
            [_, "::", ..] if ["crate", "super", "self"].contains(first) || children.contains(first) => {
                expand(module.iter().chain(braces.iter().flatten()).copied().collect(), rest, &mut found)
            }
            ["::", word, after @ ..] if children.contains(word) => after,
            ["mod", name, "{", after @ ..] => {
                braces.push(Some(*name));
                after
            }
            _ => {
                match *first {
                    "{" => braces.push(None),
                    "}" => drop(braces.pop()),
                    _ => {}
                }
                after
            }
        };
    }
    found
}

/// The paths in a module that run against the layers, or into an engine from elsewhere in its layer.
fn breaches(module: &[&str], source: &str, engines: &[&str]) -> Vec<String> {
    let rank = |path: &[&str]| LAYERS.iter().position(|layer| path.first() == Some(layer));
    let is_allowed = |path: &Vec<&str>| match path[..] {
        ["engines", engine, ..] if module[0] == "engines" && engines.contains(&engine) => {
            module.get(1) == Some(&engine)
        }
        // A path to the crate's root, or to what that exports, would hide its layer.
        _ => rank(path).is_some() && rank(path) <= rank(module),
    };
    paths(module, source).into_iter().filter(|path| !is_allowed(path)).map(|path| path.join("::")).collect()
}

/// The files under a folder, each with its path from there and with no extension.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if path.is_dir() {
            all.extend(sources(&path).into_iter().map(|(inner, source)| (format!("{name}/{inner}"), source)));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            all.push((name.into(), std::fs::read_to_string(&path).unwrap()));
        }
    }
    all
}

#[test]
fn no_import_runs_against_the_layers() {
    let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let engines: Vec<_> =
        files.iter().filter_map(|file| Some(file.0.strip_prefix("engines/")?.split_once('/')?.0)).collect();
    assert!(engines.contains(&"policies"));
    let mut found = Vec::new();
    for (name, source) in files.iter().filter(|file| !FACADES.contains(&&*file.0)) {
        let module: Vec<_> = name.split('/').filter(|part| *part != "mod").collect();
        assert!(LAYERS.contains(&module[0]), "{name}.rs is in no layer");
        found.extend(breaches(&module, source, &engines).iter().map(|path| format!("{name}.rs uses {path}")));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_breach_is_seen_however_its_path_is_written() {
    for (module, source, expected) in [
        ("values/map", "use crate::state::Object;", "state::Object"),
        ("values/map", "use super::super::entry::*;", "entry::*"),
        (
            "decoding",
            "use crate::{values::{Map as M, self}, program::{self, binding::Rule}};",
            "program program::binding::Rule",
        ),
        ("decoding", "use super::{state::Object};", "state::Object"),
        ("state/pods", "fn f() { m!('\"', crate::PolicySet::empty()) }", "PolicySet::empty"),
        ("state", "mod tests { use super::*; } use super::entry;", "entry"),
        ("engines/a/run", "use super::super::{Engine, b::B}; use super::own;", "engines::b::B"),
        ("engines", "mod a; pub use a::A;", "engines::a::A"),
        ("values", "// crate::entry\nconst A: &str = \"crate::entry\";", ""),
    ] {
        assert_eq!(breaches(&Vec::from_iter(module.split('/')), source, &["a", "b"]).join(" "), expected, "{source}");
    }
}
