//! A place in the object that is being validated. Its path is spelt out only if a rule fails there.

use std::cell::RefCell;
use std::fmt::Write;

use celadmit::validation::{Cause, CauseReason};
use serde_json::Value;

use crate::schema::Version;

/// What the fields of one object share.
pub(super) struct Validation {
    version: Version,
    causes: RefCell<Vec<Cause>>,
}

impl Validation {
    /// The causes that `rules` find in an object.
    pub fn run(object: &Value, version: Version, rules: impl FnOnce(&Field<'_>)) -> Vec<Cause> {
        let validation = Validation { version, causes: RefCell::default() };
        rules(&Field { value: object, parent: None, step: Step::Name(""), validation: &validation });
        validation.causes.into_inner()
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Name(&'a str),
    Index(usize),
    Key(&'a str),
}

/// A value and the way to it. An absent field holds null, and so does everything under it.
///
/// A field borrows its parent, so one that is kept in a variable is reached in one call: `spec.get("template.spec")`.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub value: &'a Value,
    parent: Option<&'a Field<'a>>,
    step: Step<'a>,
    validation: &'a Validation,
}

impl<'a> Field<'a> {
    fn child<'b>(&'b self, step: Step<'b>, value: &'b Value) -> Field<'b> {
        Field { value, parent: Some(self), step, validation: self.validation }
    }

    /// The field at a dotted path.
    pub fn get<'b>(&'b self, path: &'b str) -> Field<'b> {
        self.child(Step::Name(path), value_at(self.value, path))
    }

    /// The field at a dotted path, if it is present.
    pub fn given<'b>(&'b self, path: &'b str) -> Option<Field<'b>> {
        Some(self.get(path)).filter(Field::is_set)
    }

    /// A map's entry, written `[key]`.
    pub fn key<'b>(&'b self, key: &'b str) -> Field<'b> {
        self.child(Step::Key(key), &self.value[key])
    }

    /// A list's item.
    pub fn item(&self, index: usize) -> Field<'_> {
        self.child(Step::Index(index), &self.value[index])
    }

    /// This path with another value. `spec.get("LoadBalancerSourceRanges").with(ranges)` gives the API server's odd paths.
    pub fn with(&self, value: &'a Value) -> Field<'a> {
        Field { value, ..*self }
    }

    pub fn items(&self) -> impl Iterator<Item = Field<'_>> {
        self.list().iter().enumerate().map(move |(index, item)| self.child(Step::Index(index), item))
    }

    /// Runs the rules on each item of the list at a dotted path.
    pub fn each(&self, path: &str, mut rules: impl FnMut(&Field<'_>)) {
        self.get(path).items().for_each(|item| rules(&item));
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, Field<'_>)> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(move |(key, value)| (key.as_str(), self.child(Step::Key(key), value)))
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it is absent, or an empty string, list or map.
    pub fn is_empty(&self) -> bool {
        match self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }

    /// The string, or the empty one.
    pub fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    /// The string at a dotted path, or the empty one.
    pub fn text_of(&self, path: &str) -> &'a str {
        value_at(self.value, path).as_str().unwrap_or_default()
    }

    /// The integer, or zero.
    pub fn number(&self) -> i64 {
        self.value.as_i64().unwrap_or_default()
    }

    /// The list, or the empty one.
    pub fn list(&self) -> &'a [Value] {
        self.value.as_array().map_or(&[], Vec::as_slice)
    }

    /// Whether the cluster is Kubernetes `1.minor` or later.
    pub fn since(&self, minor: u8) -> bool {
        self.validation.version.minor() >= minor
    }

    /// How many causes the whole object has so far.
    fn cause_count(&self) -> usize {
        self.validation.causes.borrow().len()
    }

    /// Whether the rules find no fault. Those that they find are reported.
    pub fn passes(&self, rules: impl FnOnce(&Self)) -> bool {
        let before = self.cause_count();
        rules(self);
        self.cause_count() == before
    }

    #[cold]
    pub fn report(&self, reason: CauseReason, message: String) {
        let mut path = String::new();
        self.write_path(&mut path);
        self.validation.causes.borrow_mut().push(Cause::new(path, reason, message));
    }

    fn write_path(&self, path: &mut String) {
        if let Some(parent) = self.parent {
            parent.write_path(path);
        }
        let _ = match self.step {
            Step::Name(name) if path.is_empty() => write!(path, "{name}"),
            Step::Name(name) => write!(path, ".{name}"),
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) => write!(path, "[{key}]"),
        };
    }
}

/// The value at a dotted path, or null.
pub(super) fn value_at<'v>(value: &'v Value, path: &str) -> &'v Value {
    let (mut value, mut rest) = (value, path);
    while value.is_object() {
        let Some(dot) = rest.bytes().position(|byte| byte == b'.') else { return &value[rest] };
        (value, rest) = (&value[&rest[..dot]], &rest[dot + 1..]);
    }
    &Value::Null
}
