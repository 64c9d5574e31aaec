//! How a row of the function table is written: a signature as text, such as `list(T).indexOf(T) -> int`.
//!
//! A type is a scalar (`dyn`, `null`, `bool`, `int`, `uint`, `double`, `string`, `bytes`, `timestamp`, `duration`),
//! `list(T)`, `map(K, V)`, `optional(T)`, `type(T)`, the short name of a library's type, or a capital letter, which is a
//! type parameter. What stands before the last dot is the receiver if it is a type, and otherwise a namespace.

use super::{Cost, Entry, Overload, Type, kyverno};

/// A library's type with fields: its short name, its CEL name, and each field with its type as text.
pub(super) type ObjectType = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

/// An [`Overload`] whose signature is still text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub signature: &'static str,
    entry: Entry,
    cost: Cost,
    variadic: bool,
    since: u8,
}

/// A row that costs one unit and that every Kubernetes version accepts.
pub(super) const fn row(signature: &'static str, entry: Entry) -> Row {
    Row { signature, entry, cost: Cost::Unit, variadic: false, since: 0 }
}

impl Row {
    pub(super) const fn cost(self, cost: Cost) -> Row {
        Row { cost, ..self }
    }

    pub(super) const fn variadic(self) -> Row {
        Row { variadic: true, ..self }
    }

    pub(super) const fn since(self, since: u8) -> Row {
        Row { since, ..self }
    }

    /// `None` if the signature is malformed, which a test rules out for the table's rows.
    pub(super) fn overload(&self) -> Option<Overload> {
        let (call, result) = self.signature.split_once(" -> ")?;
        let (receiver, call) = match leading_type(call) {
            Some((receiver, rest)) if rest.starts_with('.') => (Some(receiver), rest.strip_prefix('.')?),
            _ => (None, call),
        };
        let (function, arguments) = call.split_at(call.find('(')?);
        let (arguments, "") = leading_arguments(arguments)? else { return None };
        let (result, "") = leading_type(result)? else { return None };
        Some(Overload {
            function,
            method: receiver.is_some(),
            params: receiver.into_iter().chain(arguments).collect(),
            result,
            entry: self.entry,
            cost: self.cost,
            variadic: self.variadic,
            since: self.since,
            kyverno: false,
        })
    }
}

/// Reads the types of variables or fields.
pub(super) fn declared(names: &'static [(&'static str, &'static str)]) -> impl Iterator<Item = (&'static str, Type)> {
    names.iter().filter_map(|(name, text)| Some((*name, leading_type(text)?.0)))
}

/// The type that `text` starts with, and the text after it.
fn leading_type(text: &str) -> Option<(Type, &str)> {
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()));
    if rest.starts_with('(') {
        let (arguments, rest) = leading_arguments(rest)?;
        let applied = match (name, arguments.as_slice()) {
            ("list", [element]) => Type::list(element.clone()),
            ("map", [key, value]) => Type::map(key.clone(), value.clone()),
            ("optional", [value]) => Type::optional(value.clone()),
            ("type", [value]) => Type::of(value.clone()),
            _ => return None,
        };
        return Some((applied, rest));
    }
    let plain = match name.as_bytes() {
        b"dyn" => Type::Dyn,
        b"null" => Type::Null,
        b"bool" => Type::Bool,
        b"int" => Type::Int,
        b"uint" => Type::Uint,
        b"double" => Type::Double,
        b"string" => Type::String,
        b"bytes" => Type::Bytes,
        b"timestamp" => Type::Timestamp,
        b"duration" => Type::Duration,
        [letter @ b'A'..=b'Z'] => Type::Parameter(u32::from(letter - b'A')),
        _ if let Some(object) = kyverno::OBJECTS.iter().find(|row| row.0 == name) => Type::Object(object.1),
        _ => Type::opaque(name)?,
    };
    Some((plain, rest))
}

/// The parenthesised types that `text` starts with, and the text after them.
fn leading_arguments(text: &str) -> Option<(Vec<Type>, &str)> {
    let mut rest = text.strip_prefix('(')?;
    let mut types = Vec::new();
    loop {
        if let Some(after) = rest.strip_prefix(')') {
            return Some((types, after));
        }
        let (next, after) = leading_type(if types.is_empty() { rest } else { rest.strip_prefix(", ")? })?;
        types.push(next);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_gives_name_receiver_and_arity() {
        for (signature, function, method, arity) in [
            ("string.startsWith(string) -> bool", "startsWith", true, 2),
            ("string(int) -> string", "string", false, 1),
            ("type(T) -> type(T)", "type", false, 1),
            ("sets.contains(list(T), list(T)) -> bool", "sets.contains", false, 2),
            ("optional.none() -> optional(T)", "optional.none", false, 0),
            ("optional(T).or(optional(T)) -> optional(T)", "or", true, 2),
            ("ip.isCanonical(string) -> bool", "ip.isCanonical", false, 1),
            ("Ip.family() -> int", "family", true, 1),
            ("@in(K, map(K, V)) -> bool", "@in", false, 2),
            ("_>_(int, int) -> bool", "_>_", false, 2),
        ] {
            let overload = row(signature, Entry::Inline).overload().unwrap();
            assert_eq!((overload.function, overload.method, overload.params.len()), (function, method, arity));
        }
    }

    #[test]
    fn a_malformed_signature_gives_no_overload() {
        for signature in ["f(int)", "f(integer) -> int", "f(map(int)) -> int", "f(int -> int", "f() -> int!"] {
            assert_eq!(row(signature, Entry::Inline).overload(), None, "{signature}");
        }
    }
}
