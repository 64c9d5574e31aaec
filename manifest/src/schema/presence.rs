//! Reads `presence.txt`, which says where the fields that admission always sees differ from OpenAPI's required ones.
//!
//! A type can have more fields filled in one place than in another, as the metadata of an object has beside that of a
//! template. There it goes by the name `TYPE/VIEW`, for which the rows of `TYPE` hold too.
//!
//! ```text
//! always TYPE FIELD...        present, though not required
//! sometimes TYPE FIELD...     required, yet admitted when absent or null
//! null TYPE FIELD...          present, but may be null
//! view VIEW TYPE FIELD        the field's type is seen in that view
//! when TYPE FIELD A,B PATH... present where FIELD is A or B; a path is `ports/nodePort`, for each element of a list
//! ```

use super::{Field, Implication, Object, Type};

const PRESENCE: &str = include_str!("presence.txt");

/// The words of each row.
pub(super) fn rows() -> impl Iterator<Item = Vec<&'static str>> {
    PRESENCE
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| line.split_ascii_whitespace().collect())
}

/// Each type that has a view, with that view.
pub(super) fn views() -> impl Iterator<Item = (&'static str, &'static str)> {
    rows().filter_map(|row| row.get(1)?.split_once('/'))
}

/// Applies the rows about `owner` to its fields.
pub(super) fn apply(owner: &str, view: Option<&str>, fields: &mut [Field]) {
    let concerns = |subject: &str| match subject.split_once('/') {
        Some((name, only)) => name == owner && Some(only) == view,
        None => subject == owner,
    };
    for row in rows() {
        match row.as_slice() {
            [verb @ ("always" | "sometimes" | "null"), subject, names @ ..] if concerns(subject) => {
                for field in fields.iter_mut().filter(|field| names.contains(&field.name.as_str())) {
                    field.always_present = *verb != "sometimes";
                    field.may_be_nil = *verb == "null";
                }
            }
            ["when", subject, name, values, paths @ ..] if concerns(subject) => {
                for field in fields.iter_mut().filter(|field| field.name == *name) {
                    let implication = |path: &&'static str| Implication {
                        values: values.split(',').collect(),
                        path: path.split('/').collect(),
                    };
                    field.implies.extend(paths.iter().map(implication));
                }
            }
            ["view", view, subject, name] if concerns(subject) => {
                for field in fields.iter_mut().filter(|field| field.name == *name) {
                    field.schema = seen_as(&field.schema, view);
                }
            }
            _ => {}
        }
    }
}

/// Marks what every whole object has.
pub(super) fn apply_to_whole(namespaced: bool, fields: &mut [Field]) {
    for field in fields {
        field.always_present |= matches!(field.name.as_str(), "apiVersion" | "kind" | "metadata");
        if field.name == "metadata" {
            field.schema = seen_as(&field.schema, if namespaced { "namespaced" } else { "cluster" });
        }
    }
}

fn seen_as(schema: &Type, view: &'static str) -> Type {
    match schema {
        Type::Object(object) => Type::Object(Object::in_view(object, view)),
        Type::List(element) => Type::List(seen_as(element, view).into()),
        other => other.clone(),
    }
}
