//! Reads a rule's `fieldPath`, such as `.ports['a.b']`, into the form that a cause has.

use crate::program::crd::{Additional, Schema};

/// `None` if there is no path, or the schema has no such field. The cause then has the rule's own path.
pub(super) fn normalise(schema: &Schema<'_>, mut rest: &str) -> Option<String> {
    let (mut path, mut next) = (String::new(), Some(schema));
    while !rest.is_empty() {
        let (schema, name) = (next?, step(&mut rest)?);
        if !schema.properties.is_empty() {
            next = Some(schema.property(&name)?);
            path.extend([if path.is_empty() { "" } else { "." }, &name]);
        } else if matches!(schema.additional, Additional::Unset) {
            return None;
        } else {
            next = schema.values();
            path.extend(["[", &name, "]"]);
        }
    }
    (!path.is_empty()).then_some(path)
}

/// Takes `.name` or `['name']`.
fn step(rest: &mut &str) -> Option<String> {
    match token(rest)? {
        "." => token(rest).map(str::to_owned),
        "[" => {
            let name = unescape(token(rest)?.strip_prefix('\'')?.strip_suffix('\'')?)?;
            (token(rest)? == "]").then_some(name)
        }
        _ => None,
    }
}

/// Takes a delimiter, a quoted text with its quotes, or all up to the next delimiter.
fn token<'t>(rest: &mut &'t str) -> Option<&'t str> {
    let end = match rest.as_bytes() {
        [] => return None,
        [b'.' | b'[' | b']', ..] => Some(1),
        quoted @ [b'\'', ..] => {
            quoted.windows(2).position(|pair| matches!(pair, [before, b'\''] if *before != b'\\')).map(|at| at + 2)
        }
        _ => rest.find(['.', '[', ']']),
    };
    let (token, after) = rest.split_at_checked(end.unwrap_or(rest.len()))?;
    *rest = after;
    Some(token)
}

fn unescape(text: &str) -> Option<String> {
    let (mut plain, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        plain.push(match (letter, (letter == '\\').then(|| letters.next()).flatten()) {
            (_, None) => letter,
            (_, Some(escape)) => "\x07\x08\x0c\n\r\t\x0b'\\".chars().nth("abfnrtv'\\".find(escape)?)?,
        });
    }
    Some(plain)
}
