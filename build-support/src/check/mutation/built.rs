//! What a mutation's expression builds: its initializers and literals as a tree, with a type for each computed part.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Value;

use crate::check::schema::{FieldPath, Shape};
use crate::load::Source;

/// Some bytes of one of a policy's expressions.
#[derive(Clone, Debug)]
pub(super) struct Position<'a> {
    pub source: &'a Source,
    pub span: Range<usize>,
}

/// One value that an expression can have. A conditional has one for each branch that the kind reaches.
#[derive(Clone)]
pub(super) struct Built<'a> {
    pub at: Position<'a>,
    pub form: Form<'a>,
    /// Whether some request of the kind gets here, however the guards that are not understood turn out.
    pub is_sure: bool,
    /// Whether it is in an optional.
    pub is_wrapped: bool,
    /// What the conditions on the way here read of the object.
    pub guards: Rc<[Guard]>,
    /// The fields of the object that it is, or that `+` has joined into it.
    pub reads: Vec<FieldPath>,
    /// Whether `+` made it.
    pub is_joined: bool,
}

#[derive(Clone)]
pub(super) enum Form<'a> {
    /// `Object…{}` or `JSONPatch{}`, with its type's name.
    Object(&'a str, Vec<Entry<'a>>),
    Map(Vec<Entry<'a>>),
    List(Vec<Item<'a>>),
    Text(Vec<Piece<'a>>),
    /// The result of `split` or `findAll`, which Go holds as a slice of strings.
    Split(Shape),
    Null,
    /// Anything else, with its value if it is a literal number or bool.
    Other(Shape, Option<Value>),
}

/// A field of an initializer, or an entry of a map.
#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub key: Key,
    /// Where the key is.
    pub at: Position<'a>,
    pub is_sure: bool,
    pub values: Vec<Built<'a>>,
}

#[derive(Clone)]
pub(super) enum Key {
    Named(String),
    Computed,
    NotText(Shape),
}

/// An item of a list, or all those that a loop makes.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub values: Vec<Built<'a>>,
    /// Whether the list has it for every request.
    pub is_always: bool,
    /// Whether it is in a concatenation of lists that both have items. The API server checks no type names there.
    pub is_concatenated: bool,
}

/// A part of a text.
#[derive(Clone)]
pub(super) enum Piece<'a> {
    Known(Rc<str>, Position<'a>),
    /// Computed, and without a slash: a number, or an escaped key.
    Segment(Position<'a>),
    Unknown(Position<'a>),
}

/// A read of the object in a condition.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Guard {
    pub path: FieldPath,
    /// Whether it asks only if the field is there, or is empty.
    pub is_presence: bool,
}

impl<'a> Built<'a> {
    pub(super) fn text(&self) -> Option<String> {
        let Form::Text(pieces) = &self.form else { return None };
        pieces.iter().map(|piece| if let Piece::Known(text, _) = piece { Some(&**text) } else { None }).collect()
    }

    /// Its JSON, if all of it is known.
    pub(super) fn constant(&self) -> Option<Value> {
        match &self.form {
            Form::Null => Some(Value::Null),
            Form::Split(_) => None,
            Form::Text(_) => self.text().map(Value::String),
            Form::Other(_, value) => value.clone(),
            Form::List(items) => {
                items.iter().map(|item| only(&item.values).filter(|_| item.is_always)?.constant()).collect()
            }
            Form::Object(_, entries) | Form::Map(entries) => {
                entries.iter().map(|entry| Some((entry.name()?, only(&entry.values)?.constant()?))).collect()
            }
        }
    }

    pub(super) fn entries(&self) -> &[Entry<'a>] {
        if let Form::Object(_, entries) | Form::Map(entries) = &self.form { entries } else { &[] }
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry<'a>> {
        self.entries().iter().rfind(|entry| entry.name() == Some(name))
    }

    pub(super) fn items(&self) -> &[Item<'a>] {
        if let Form::List(items) = &self.form { items } else { &[] }
    }

    /// The values directly in it.
    pub(super) fn children(&self) -> impl Iterator<Item = &Built<'a>> {
        let in_items = self.items().iter().flat_map(|item| &item.values);
        self.entries().iter().flat_map(|entry| &entry.values).chain(in_items)
    }

    /// How many parts it has.
    pub(super) fn weight(&self) -> usize {
        let pieces = if let Form::Text(pieces) = &self.form { pieces.len() } else { 0 };
        1 + pieces + self.children().map(Built::weight).sum::<usize>()
    }
}

impl Entry<'_> {
    pub(super) fn name(&self) -> Option<&str> {
        if let Key::Named(name) = &self.key { Some(name) } else { None }
    }
}

/// The value, if there is no choice.
pub(super) fn only<T>(values: &[T]) -> Option<&T> {
    if let [value] = values { Some(value) } else { None }
}
