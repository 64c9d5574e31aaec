//! Rewrites a crate's manifest, from a checkout or from a package, to stand alone beside its siblings.

use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::{CRATES, Fallible};

/// The manifest of the library at `root`, with nothing inherited, and no tests, lints or build script.
pub(crate) fn standalone(root: &Path) -> Fallible<String> {
    let original: Table = fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    let mut package = Table::new();
    for key in ["name", "version", "edition", "rust-version"] {
        let value = member(&original, "package", key)?;
        package.insert(key.to_owned(), if inherits(value) { inherited(root, "package", key)? } else { value.clone() });
    }
    let mut targets = Table::new();
    for (target, section) in original.get("target").and_then(Value::as_table).into_iter().flatten() {
        targets.insert(target.clone(), dependencies(root, section.get("dependencies"))?.into());
    }
    let mut manifest = dependencies(root, original.get("dependencies"))?;
    manifest.insert("package".to_owned(), package.into());
    manifest.insert("target".to_owned(), targets.into());
    manifest.extend(original.get("features").map(|features| ("features".to_owned(), features.clone())));
    Ok(manifest.to_string())
}

/// A table whose one key is `dependencies`.
fn dependencies(root: &Path, declared: Option<&Value>) -> Fallible<Table> {
    let mut resolved = Table::new();
    for (name, value) in declared.and_then(Value::as_table).into_iter().flatten() {
        resolved.insert(name.clone(), dependency(root, name, value)?.into());
    }
    Ok(Table::from_iter([("dependencies".to_owned(), resolved.into())]))
}

fn dependency(root: &Path, name: &str, declared: &Value) -> Fallible<Table> {
    let mut merged = if inherits(declared) { detailed(&inherited(root, "dependencies", name)?) } else { Table::new() };
    for (key, value) in detailed(declared) {
        match (merged.get_mut(&key), value) {
            // A member's features add to the workspace's.
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
            (_, value) => drop(merged.insert(key, value)),
        }
    }
    merged.remove("workspace");
    if CRATES.iter().any(|(sibling, _)| *sibling == name) {
        merged.insert("path".to_owned(), format!("../{name}").into());
    }
    Ok(merged)
}

/// A dependency in its table form, where `"1"` is `{ version = "1" }`.
fn detailed(dependency: &Value) -> Table {
    dependency.as_table().cloned().unwrap_or_else(|| Table::from_iter([("version".to_owned(), dependency.clone())]))
}

fn inherits(value: &Value) -> bool {
    value.get("workspace").is_some()
}

fn inherited(root: &Path, section: &str, key: &str) -> Fallible<Value> {
    let path = root.with_file_name("Cargo.toml");
    println!("cargo::rerun-if-changed={}", path.display());
    let manifest: Table = fs::read_to_string(path)?.parse()?;
    let value = member(&manifest, "workspace", section)?.get(key);
    Ok(value.ok_or_else(|| format!("the workspace has no {section}.{key}"))?.clone())
}

fn member<'a>(manifest: &'a Table, section: &str, key: &str) -> Fallible<&'a Value> {
    let value = manifest.get(section).and_then(|table| table.get(key));
    Ok(value.ok_or_else(|| format!("a manifest has no {section}.{key}"))?)
}
