//! Reads a baseline, and refuses one that could mean something other than it seems to.

use std::fs::File;
use std::io;
use std::path::Path;

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::entries::Entries;
use super::{API_VERSION, KIND};
use crate::check::identity::{Fault, Object};
use crate::check::locate::line;
use crate::failure::Failure;

const REWRITE: &str = "--write-baseline writes a new one";

/// The field at fault, and what is wrong with it.
type Mistake = (String, String);

pub(super) fn read(path: &Path) -> Result<Entries, Failure> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Failure(format!("the baseline {name} does not exist; --write-baseline writes one")),
        _ => Failure::cannot(format_args!("read the baseline {name}"), cause),
    })?;
    let (mut entries, mut is_empty) = (Entries::default(), true);
    for piece in document::pieces(&name, file) {
        let piece = piece.map_err(Failure::of)?;
        let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
        if piece.text().lines().any(is_marker) {
            return Err(Failure(format!("{name}: holds the markers of a merge conflict; resolve it, or {REWRITE}")));
        }
        let contents = piece.read();
        contents.errors.into_iter().try_for_each(|error| Err(Failure::of(error)))?;
        for document in &contents.documents {
            is_empty = false;
            add(document, &mut entries).map_err(|(field, problem)| {
                Failure(format!("{name}:{}: {problem}", line(document, &field).unwrap_or(document.line)))
            })?;
        }
    }
    if is_empty { Err(Failure(format!("the baseline {name} is empty; {REWRITE}"))) } else { Ok(entries.sorted()) }
}

fn add(document: &Document, entries: &mut Entries) -> Result<(), Mistake> {
    if document.kind() != KIND {
        return Err(("kind".into(), format!("this is no baseline: its kind is {:?}, not {KIND:?}", document.kind())));
    }
    if document.api_version() != API_VERSION {
        let version = document.api_version();
        return Err((
            "apiVersion".into(),
            format!("unknown apiVersion {version:?}; this celadmit reads {API_VERSION}"),
        ));
    }
    if let Some(field) = document.duplicate_keys.first() {
        return Err((field.clone(), format!("duplicate field {field:?}")));
    }
    let top = Map::new(&document.value, String::new(), &["apiVersion", "kind", "objects"])?;
    for (value, path) in top.items("objects")? {
        let own = Map::new(value, path, &["kind", "namespace", "name", "creates", "overlay", "violations"])?;
        let object = Object {
            namespace: own.text("namespace")?,
            kind: own.required("kind")?,
            name: own.required("name")?,
            creates: own.text("creates")?,
        };
        let faults = entries.0.entry((object, own.text("overlay")?)).or_default();
        for (value, path) in own.items("violations")? {
            let keys = ["policy", "binding", "message", "expression", "fields", "count"];
            faults.push(entry(&Map::new(value, path, &keys)?)?);
        }
    }
    Ok(())
}

fn entry(map: &Map<'_>) -> Result<(Fault, usize), Mistake> {
    let mut fields = map.items("fields")?.map(|(value, path)| text(value, path)).collect::<Result<Vec<_>, _>>()?;
    fields.sort_unstable();
    let count = match &map.value["count"] {
        Value::Null => Some(1),
        given => given.as_u64().and_then(|count| u32::try_from(count).ok()).filter(|count| *count > 0),
    };
    let count = count.ok_or_else(|| must_be(map.path_of("count"), "a whole number above 0"))?;
    let (policy, binding) = (map.required("policy")?, map.text("binding")?);
    let binding = if binding == policy { String::new() } else { binding };
    let fault =
        Fault { policy, binding, message: map.required("message")?, expression: map.text("expression")?, fields };
    Ok((fault, count as usize))
}

/// A map that has no unknown key.
struct Map<'v> {
    value: &'v Value,
    path: String,
}

impl<'v> Map<'v> {
    fn new(value: &'v Value, path: String, keys: &[&str]) -> Result<Self, Mistake> {
        let Value::Object(members) = value else { return Err(must_be(path, "a map")) };
        let map = Map { value, path };
        match members.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => Err((map.path_of(key), format!("unknown field {key:?}; here stand {}", keys.join(", ")))),
            None => Ok(map),
        }
    }

    fn path_of(&self, key: &str) -> String {
        if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) }
    }

    /// Empty if it is absent.
    fn text(&self, key: &str) -> Result<String, Mistake> {
        if self.value[key].is_null() { Ok(String::new()) } else { self.required(key) }
    }

    fn required(&self, key: &str) -> Result<String, Mistake> {
        match &self.value[key] {
            Value::Null => Err((self.path.clone(), format!("{} is missing", self.path_of(key)))),
            value => text(value, self.path_of(key)),
        }
    }

    /// Deleting a list's last item by hand leaves null.
    fn items(&self, key: &str) -> Result<impl Iterator<Item = (&'v Value, String)> + use<'v>, Mistake> {
        let (value, path): (&'v Value, _) = (self.value, self.path_of(key));
        let items = match &value[key] {
            Value::Null => &[][..],
            Value::Array(items) => items.as_slice(),
            _ => return Err(must_be(path, "a list")),
        };
        Ok(items.iter().enumerate().map(move |(index, item)| (item, format!("{path}[{index}]"))))
    }
}

fn text(value: &Value, path: String) -> Result<String, Mistake> {
    value.as_str().map(String::from).ok_or_else(|| must_be(path, "a string; put it in quotes"))
}

fn must_be(path: String, what: &str) -> Mistake {
    let problem = format!("{path} must be {what}");
    (path, problem)
}
