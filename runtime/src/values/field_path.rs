//! The path of a field, spelt as in Kubernetes' errors: `spec.containers[1].image`.

use std::fmt::Write;
use std::ptr;

use super::Value;

/// Appends a map's key or a list's index to a path. A key that is more than a word goes in brackets.
pub fn push_step(path: &mut String, step: &Value<'_>) {
    let is_word =
        |key: &str| !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    // Writing to a string cannot fail.
    let _ = match *step {
        Value::Str(key, _) if is_word(key) => write!(path, "{}{key}", if path.is_empty() { "" } else { "." }),
        Value::Str(key, _) => write!(path, "[{key}]"),
        Value::Int(index) => write!(path, "[{index}]"),
        Value::Uint(index) => write!(path, "[{index}]"),
        _ => Ok(()),
    };
}

/// The path at which `root` holds this very value, and not merely an equal one. That of `root` itself is empty.
///
/// A copy is found too if it is a string, a list or a map that is not empty, since it points to the same contents. It
/// takes time in proportion to the size of `root`.
pub fn path_of(root: &Value<'_>, wanted: &Value<'_>) -> Option<String> {
    // Each container on the way down, and how many of its children have been entered.
    let mut open: Vec<(&Value<'_>, usize)> = Vec::new();
    let mut value = root;
    while !is_same(value, wanted) {
        open.push((value, 0));
        value = loop {
            let (parent, entered) = open.last_mut()?;
            let child = parent.items().get(*entered).or_else(|| parent.entries().get(*entered).map(|entry| &entry.1));
            *entered += 1;
            match child {
                Some(child) => break child,
                None => open.pop(),
            };
        };
    }
    let mut path = String::new();
    for (parent, entered) in open {
        let key = parent.entries().get(entered - 1).map(|entry| entry.0);
        push_step(&mut path, &key.unwrap_or(Value::Int(i64::try_from(entered - 1).ok()?)));
    }
    Some(path)
}

fn is_same(a: &Value<'_>, b: &Value<'_>) -> bool {
    ptr::eq(a, b)
        || match (*a, *b) {
            (Value::Str(a, _), Value::Str(b, _)) => !a.is_empty() && ptr::eq(a, b),
            (Value::List(a), Value::List(b)) => !a.is_empty() && ptr::eq(a, b),
            (Value::Map(a), Value::Map(b)) => !a.is_empty() && ptr::eq(a, b),
            _ => false,
        }
}
