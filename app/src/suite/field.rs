//! Walks a suite's YAML strictly, so that each mistake has a file and a line.

use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use celadmit_manifest::document::{self, Document};
use serde_json::Value;

use super::clock;
use super::model::{Fixture, Location, child_path};

/// One value of a suite. Every error is the whole text to show.
#[derive(Clone)]
pub(super) struct Field<'a> {
    /// The suite's document with its value taken out, which is cheap to copy for each inline object.
    shell: &'a Document,
    /// What paths are relative to.
    pub(super) folder: &'a Path,
    path: String,
    pub(super) value: &'a Value,
}

impl<'a> Field<'a> {
    pub(super) fn root(shell: &'a Document, folder: &'a Path, value: &'a Value) -> Self {
        Self { shell, folder, path: String::new(), value }
    }

    pub(super) fn location(&self) -> Location {
        Location::of(self.shell, &self.path)
    }

    pub(super) fn error(&self, message: impl fmt::Display) -> String {
        self.location().says(message)
    }

    pub(super) fn must_be(&self, what: &str) -> String {
        self.error(format_args!("`{}` must be {what}", self.path))
    }

    fn child(&self, key: &str, value: &'a Value) -> Self {
        Self { path: child_path(&self.path, key), value, ..*self }
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.child(key, value))
    }

    pub(super) fn entries(&self) -> Result<Vec<(&'a str, Self)>, String> {
        let map = self.value.as_object().ok_or_else(|| self.must_be("a map"))?;
        Ok(map.iter().map(|(key, value)| (key.as_str(), self.child(key, value))).collect())
    }

    /// Refuses all but a map with none but the `known` keys.
    pub(super) fn only(&self, known: &[&str]) -> Result<(), String> {
        match self.entries()?.iter().find(|(key, _)| !known.contains(key)) {
            Some((key, field)) => {
                Err(field.error(format_args!("unknown field `{key}`; the fields here are `{}`", known.join("`, `"))))
            }
            None => Ok(()),
        }
    }

    /// The items of the list at `key`; none if that is absent.
    pub(super) fn items_at(&self, key: &str) -> Result<Vec<Self>, String> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        let items = list.value.as_array().ok_or_else(|| list.must_be("a list"))?;
        let item = |(index, value)| Self { path: format!("{}[{index}]", list.path), value, ..list };
        Ok(items.iter().enumerate().map(item).collect())
    }

    pub(super) fn text(&self) -> Result<String, String> {
        match self.value {
            Value::String(text) if !text.is_empty() => Ok(text.clone()),
            Value::Bool(_) | Value::Number(_) => Err(self.must_be("a string; put it in quotes")),
            _ => Err(self.must_be("a string that is not empty")),
        }
    }

    pub(super) fn text_at(&self, key: &str) -> Result<Option<String>, String> {
        self.get(key).as_ref().map(Self::text).transpose()
    }

    pub(super) fn time_at(&self, key: &str) -> Result<Option<SystemTime>, String> {
        let time = |field: Self| field.value.as_str().and_then(clock::parse).ok_or_else(|| field.must_be(clock::FORM));
        self.get(key).map(time).transpose()
    }

    /// False if it is absent.
    pub(super) fn flag_at(&self, key: &str) -> Result<bool, String> {
        self.get(key).map_or(Ok(false), |flag| flag.value.as_bool().ok_or_else(|| flag.must_be("`true` or `false`")))
    }

    /// The inline object, or those of the file or folder that is named.
    pub(super) fn fixtures(&self) -> Result<Vec<Fixture>, String> {
        let fixtures = match self.value {
            Value::Object(_) => vec![self.fixture_of(self.value.clone())],
            Value::String(path) if !path.is_empty() => self.files(path)?,
            _ => return Err(self.must_be("an object, or the path of its file")),
        };
        for fixture in &fixtures {
            if fixture.document.api_version().is_empty() || fixture.document.kind().is_empty() {
                return Err(fixture.location("").says("an object needs `apiVersion` and `kind`"));
            }
            if let Some(field) = fixture.document.duplicate_keys.first() {
                return Err(fixture.location(field).says(format_args!("duplicate field `{field}`")));
            }
        }
        Ok(fixtures)
    }

    /// An object that is written here.
    pub(super) fn fixture_of(&self, object: Value) -> Fixture {
        let mut document = self.shell.clone();
        (document.value, document.line) = (object, self.location().line);
        Fixture { document, prefix: self.path.clone() }
    }

    fn files(&self, relative: &str) -> Result<Vec<Fixture>, String> {
        let path = self.folder.join(relative);
        let mut contents = document::read_path(&path);
        contents.documents.retain(|document| !document.configures_celadmit());
        if let Some(error) = contents.errors.first() {
            return Err(self.error(error));
        }
        if contents.documents.is_empty() {
            return Err(self.error(format_args!("{} holds no object", path.display())));
        }
        Ok(contents.documents.into_iter().map(|document| Fixture { document, prefix: String::new() }).collect())
    }

    /// The objects at `key`, of which a `List` gives its items; none if that is absent.
    pub(super) fn objects_at(&self, key: &str) -> Result<Vec<Fixture>, String> {
        let Some(field) = self.get(key) else { return Ok(Vec::new()) };
        if field.value["apiVersion"] != "v1" || field.value["kind"] != "List" {
            return field.fixtures();
        }
        let mut fixtures = Vec::new();
        for item in field.items_at("items")? {
            fixtures.extend(item.fixtures()?);
        }
        if fixtures.is_empty() { Err(field.error("the List holds no object")) } else { Ok(fixtures) }
    }
}
