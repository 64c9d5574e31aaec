//! Follows a path such as `.spec.labels['a.b']` through a schema, as a rule's `fieldPath` and a selectable field do.

use serde_json::Value;

use super::keywords::has;
use crate::diagnostic::did_you_mean;

const FORM: &str = "write each step as `.name`, or in a `fieldPath` as `['name']`";

/// Whether a step may be written `['name']`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Brackets {
    Allowed,
    Refused,
}

/// The schema at the end of the path, or how to mend the path.
pub(super) fn follow<'s>(mut path: &str, mut schema: &'s Value, brackets: Brackets) -> Result<&'s Value, String> {
    while let Some(opening) = token(&mut path) {
        let name = match (opening, token(&mut path)) {
            (".", Some(name)) => name.to_owned(),
            ("[", Some(index)) if index.parse::<usize>().is_ok() => {
                return Err("a path cannot name an item of a list; end it at the list".into());
            }
            ("[", Some(quoted)) if brackets == Brackets::Allowed && token(&mut path) == Some("]") => {
                unquote(quoted).ok_or(FORM)?
            }
            _ => return Err(FORM.into()),
        };
        schema = match schema["properties"].as_object().filter(|properties| !properties.is_empty()) {
            Some(properties) => properties.get(&name).ok_or_else(|| {
                did_you_mean(&name, properties.keys().map(String::as_str))
                    .unwrap_or_else(|| format!("the schema declares no `{name}` there"))
            })?,
            None if has(schema, "additionalProperties") => &schema["additionalProperties"],
            None => return Err(format!("what comes before `{name}` has no fields; end the path there")),
        };
    }
    Ok(schema)
}

/// Takes a delimiter, a name, or a text with its quotes.
fn token<'p>(path: &mut &'p str) -> Option<&'p str> {
    let bytes = path.as_bytes();
    let end = match bytes.first()? {
        b'\'' => bytes.windows(2).position(|pair| pair[0] != b'\\' && pair[1] == b'\'').map(|at| at + 2),
        _ => path.find(['.', '[', ']']).map(|at| at.max(1)),
    };
    let (token, rest) = path.split_at(end.unwrap_or(path.len()));
    *path = rest;
    Some(token)
}

fn unquote(quoted: &str) -> Option<String> {
    let mut characters = quoted.strip_prefix('\'')?.strip_suffix('\'')?.chars();
    let mut name = String::new();
    while let Some(character) = characters.next() {
        name.push(match character {
            '\\' => "\x07\x08\x0c\n\r\t\x0b'\\".chars().nth("abfnrtv'\\".find(characters.next()?)?)?,
            other => other,
        });
    }
    Some(name)
}
