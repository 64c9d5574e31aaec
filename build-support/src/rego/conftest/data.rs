//! Reads the files of `--data`, and places them under `data` as OPA's loader does.

use std::fs::File;
use std::path::{Path, PathBuf};

use celadmit_manifest::document;
use serde_json::{Map, Value};

use crate::diagnostic::{Code, Diagnostic, Diagnostics};

/// A file's keys go at the root, below the names of the folders between the given path and the file.
pub(in crate::rego) fn read(paths: &[PathBuf], diagnostics: &mut Diagnostics) -> Value {
    let mut data = Value::Object(Map::new());
    for path in paths {
        let (prefix, path) = match path.to_str().and_then(|text| text.split_once(':')).filter(|_| !path.exists()) {
            Some((prefix, rest)) => (prefix, Path::new(rest)),
            None => ("", path.as_path()),
        };
        let listing = document::list(path);
        let mut refuse = |file: &str, why: String| {
            diagnostics.push(Diagnostic::new(Code::Unreadable, format!("--data: `{file}`: {why}")).in_file(file));
        };
        listing.errors.iter().for_each(|error| refuse(&error.file, error.kind.to_string()));
        for file in &listing.files {
            let folders = file.strip_prefix(path).ok().and_then(Path::parent).into_iter().flatten();
            let keys = prefix.split_terminator('.').map(String::from);
            let keys = Vec::from_iter(keys.chain(folders.map(|name| name.to_string_lossy().into())));
            if let Err(why) = add(&mut data, file, keys) {
                refuse(&file.display().to_string(), why);
            }
        }
    }
    data
}

fn add(data: &mut Value, file: &Path, keys: Vec<String>) -> Result<(), String> {
    let pieces = document::pieces("", File::open(file).map_err(|cause| cause.to_string())?);
    // OPA reads only the first document of a file.
    let Some(first) = pieces.filter_map(|piece| piece.and_then(|piece| piece.read_whole()).transpose()).next() else {
        return Ok(());
    };
    let first = first.map_err(|error| format!("line {}: {}", error.line().unwrap_or(1), error.kind))?;
    let placed = keys.into_iter().rev().fold(first.value, |inner, key| Map::from_iter([(key, inner)]).into());
    match placed.is_object() {
        true => merge(data, placed, "data"),
        false => Err("it is no object, so it cannot stand at the root of `data`".into()),
    }
}

fn merge(known: &mut Value, new: Value, path: &str) -> Result<(), String> {
    let (Value::Object(known), Value::Object(new)) = (known, new) else {
        return Err(format!("another file gives `{path}` too"));
    };
    for (key, value) in new {
        match known.get_mut(&key) {
            Some(earlier) => merge(earlier, value, &format!("{path}.{key}"))?,
            None => _ = known.insert(key, value),
        }
    }
    Ok(())
}
