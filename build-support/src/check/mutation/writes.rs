//! Lists what a policy writes in an object of one kind, and what it has looked at before each write.

use serde_json::Value;

use super::built::{Built, Form, Guard, Position, only};
use super::merging::key_of;
use super::place::{Merging, Place, Step};
use crate::check::schema::FieldPath;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Effect {
    /// Replaces all that is there, with this value if it is constant.
    Set(Option<Value>),
    Remove,
    /// Adds an item to the list.
    Insert,
    /// Sets the field to what it holds and more.
    Extend,
}

#[derive(Clone)]
pub(super) struct Write<'a> {
    pub at: Position<'a>,
    pub path: Vec<Step>,
    pub effect: Effect,
    pub guards: Vec<Guard>,
    /// Whether it leaves a value that is there already.
    pub is_default: bool,
}

/// The writes of one policy, in order.
#[derive(Default)]
pub(super) struct Writes<'a> {
    pub all: Vec<Write<'a>>,
    /// What the `test` operations of the mutation at hand read.
    tests: Vec<Guard>,
}

impl<'a> Writes<'a> {
    pub(super) fn start_mutation(&mut self) {
        self.tests.clear();
    }

    pub(super) fn guard_by_test(&mut self, place: &Place<'_>) {
        let name = |step: &Step| if let Step::Field(name) = step { Some(name.as_str().into()) } else { None };
        let guard = Guard { path: place.path.iter().map(name).collect(), is_presence: false };
        if self.tests.len() < 64 {
            self.tests.push(guard);
        }
    }

    /// Adds one operation of a JSONPatch.
    pub(super) fn patch(&mut self, op: &str, path: &Built<'a>, place: &Place<'_>, values: &[Built<'a>]) {
        let is_absent = |guard: &Guard| guard.is_presence && is_at(&guard.path, &place.path);
        let is_container = |value: &Built<'_>| matches!(value.form, Form::Object(..) | Form::Map(_) | Form::List(_));
        match (op, place.path.split_last()) {
            ("remove", _) => self.push(path, &place.path, Effect::Remove, false),
            ("add" | "copy" | "move", Some((_, list))) if place.is_item => self.push(path, list, Effect::Insert, false),
            // `has(labels) ? add a key : add the map` does the same either way.
            ("add", _) if path.guards.iter().any(is_absent) && values.iter().all(is_container) => {
                values.iter().for_each(|value| self.create(value, place));
            }
            _ => self.set(path, place, values, op == "add"),
        }
    }

    /// Adds what a value puts in a place that was empty.
    fn create(&mut self, value: &Built<'a>, place: &Place<'_>) {
        match &value.form {
            Form::List(items) if items.is_empty() => {}
            Form::List(_) => self.push(value, &place.path, Effect::Insert, true),
            Form::Object(_, entries) | Form::Map(entries) => {
                for (entry, inner) in entries.iter().filter_map(|entry| Some((entry, place.field(entry.name()?).ok()?)))
                {
                    entry.values.iter().for_each(|value| self.create(value, &inner));
                }
            }
            _ => self.push(value, &place.path, Effect::Set(value.constant()), true),
        }
    }

    /// Adds a part of an ApplyConfiguration. The fields named in `keys` only say which item is meant.
    pub(super) fn merge(&mut self, value: &Built<'a>, place: &Place<'_>, keys: &[&str]) {
        for entry in value.entries() {
            let Some(name) = entry.name().filter(|name| !keys.contains(name)) else { continue };
            let Ok(inner) = place.field(name) else { continue };
            let is_whole = inner.is_scalar()
                || inner.is_atomic()
                || entry.values.iter().all(|value| matches!(value.form, Form::Text(_) | Form::Other(_, Some(_))));
            match entry.values.first() {
                Some(first) if is_whole => {
                    self.set(&Built { at: entry.at.clone(), ..first.clone() }, &inner, &entry.values, true)
                }
                _ => entry.values.iter().for_each(|value| self.merge(value, &inner, &[])),
            }
        }
        if let (Form::List(_), Merging::Keyed(keys)) = (&value.form, place.merging()) {
            let names = Vec::from_iter(keys.iter().map(|key| key.name.as_str()));
            for item in value.children() {
                let mut own = names.iter().filter_map(|name| item.entry(name)).flat_map(|entry| &entry.values);
                let step = match key_of(item, &keys) {
                    Some(key) => Step::Keyed(key.to_string()),
                    None if own.any(|key| !key.reads.is_empty()) => Step::Each,
                    None => Step::Unknown,
                };
                self.merge(item, &place.item(step), &names);
            }
        }
    }

    fn set(&mut self, by: &Built<'a>, place: &Place<'_>, values: &[Built<'a>], may_be_default: bool) {
        let reads_itself = |value: &&Built<'a>| value.reads.iter().any(|read| is_at(read, &place.path));
        if let Some(longer) = values.iter().filter(reads_itself).find(|value| value.is_joined) {
            return self.push(&Built { at: by.at.clone(), ..longer.clone() }, &place.path, Effect::Extend, false);
        }
        let mut own = by.guards.iter().filter(|guard| is_at(&guard.path, &place.path)).peekable();
        let asks_presence = may_be_default && own.peek().is_some() && own.all(|guard| guard.is_presence);
        let is_default = asks_presence || values.iter().any(|value| reads_itself(&value));
        // Of `field.orValue(1)`, only the 1 is written.
        let new = Vec::from_iter(values.iter().filter(|value| !reads_itself(value)));
        if !new.is_empty() || values.is_empty() {
            self.push(by, &place.path, Effect::Set(only(&new).and_then(|value| value.constant())), is_default);
        }
    }

    fn push(&mut self, by: &Built<'a>, path: &[Step], effect: Effect, is_default: bool) {
        let guards = by.guards.iter().chain(&self.tests).cloned().collect();
        self.all.push(Write { at: by.at.clone(), path: path.to_vec(), effect, guards, is_default });
    }
}

/// Whether a read is of the place at `path`.
pub(super) fn is_at(read: &FieldPath, path: &[Step]) -> bool {
    read.len() == path.len() && is_within(read, path)
}

/// Whether a read is of the place at `path`, or of something in it.
pub(super) fn is_within(read: &FieldPath, path: &[Step]) -> bool {
    read.len() >= path.len()
        && read.iter().zip(path).all(|(name, step)| match (name, step) {
            (Some(name), Step::Field(field)) => **name == **field,
            (Some(_), step) => *step == Step::Unknown,
            (None, _) => true,
        })
}
