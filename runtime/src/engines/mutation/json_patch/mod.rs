//! The patch type `JSONPatch`. It follows the API server's library, which departs from RFC 6902 in the ways noted here.

mod draft;
mod value;

use std::collections::BTreeSet;

use bumpalo::Bump;
use bumpalo::collections::Vec;

use self::draft::{BadKey, Draft, Slot};
use self::value::Converter;
use super::initializer::check_size;
use crate::languages::context::Context;
use crate::values::{EMPTY_MAP, Json, Value, go_quote, is_plain};

/// How many bytes of JSON the `copy` operations of one patch may add. It is the API server's limit.
const COPY_LIMIT: usize = 3 << 20;

struct Operation<'a> {
    name: &'a str,
    path: &'a str,
    from: &'a str,
    value: Option<Value<'a>>,
}

/// Why a patch ends early.
enum Stop {
    TestFailed,
    Error(String),
}

/// The object after a list of `JSONPatch` values. A failed `test` drops the whole patch, and is no error.
pub(super) fn apply<'a>(cx: &Context<'a>, object: &Value<'a>, patch: &Value<'a>) -> Result<Value<'a>, String> {
    let arena = cx.arena();
    let operations = read(cx, patch)?;
    let mut patcher = Patcher { arena, draft: Draft::Untouched(*object), copied: 0, nulls: BTreeSet::new() };
    match operations.iter().try_for_each(|operation| patcher.run(operation)) {
        Ok(()) => Ok(patcher.draft.value(arena)),
        Err(Stop::TestFailed) => Ok(*object),
        Err(Stop::Error(message)) => Err(format!("JSON Patch: {message}")),
    }
}

/// Every value is converted before the first operation runs, so its error comes first.
fn read<'a>(cx: &Context<'a>, patch: &Value<'a>) -> Result<Vec<'a, Operation<'a>>, String> {
    const MISMATCH: &str = "type mismatch: JSONPatchType.expression should evaluate to array";
    let Value::List(items) = patch else { return Err(MISMATCH.to_owned()) };
    check_size(patch)?;
    let converter = Converter::new(cx);
    let mut operations = Vec::with_capacity_in(items.len(), cx.arena());
    for item in *items {
        let Some(operation) = item.as_initializer().filter(|initializer| initializer.is_json_patch()) else {
            return Err(format!("{MISMATCH} of JSONPatch, got element of {}", item.go_type()));
        };
        let fields = Value::Map(operation.fields);
        let value = operation.fields.get_literal("value").map(|value| converter.convert(value)).transpose()?;
        operations.push(Operation {
            name: fields.str_at("op"),
            path: fields.str_at("path"),
            from: fields.str_at("from"),
            value,
        });
    }
    Ok(operations)
}

struct Patcher<'a> {
    arena: &'a Bump,
    draft: Draft<'a>,
    copied: usize,
    /// The paths that this patch has set to null. Unlike the object's own nulls, these pass a `test` for null.
    nulls: BTreeSet<&'a str>,
}

impl<'a> Patcher<'a> {
    fn run(&mut self, operation: &Operation<'a>) -> Result<(), Stop> {
        let &Operation { name, path, from, value } = operation;
        let failed = |cause: BadKey<'_>| Stop::Error(format!("error in {name} for path: '{path}': {cause}"));
        if matches!((name, value), ("add" | "replace", Some(Value::Null))) {
            self.nulls.insert(path);
        }
        match name {
            "add" => {
                let mut slot = self.slot(name, path, |path| format!("doc is missing path: \"{path}\""))?;
                slot.add(value.unwrap_or(Value::Null)).map_err(failed)
            }
            "remove" => {
                self.slot(name, path, |path| format!("doc is missing path: \"{path}\""))?.remove().map_err(failed)
            }
            "replace" => self.replace(path, value),
            "move" | "copy" if from.is_empty() => Err(Stop::Error(format!(
                "{name} operation failed to decode from: operation, missing from field: missing value"
            ))),
            "move" => {
                let mut source = self.slot(name, from, |from| format!("doc is missing from path: {from}"))?;
                let moved = (source.get().and_then(|value| source.remove().map(|()| value)))
                    .map_err(|cause| Stop::Error(format!("error in move for path: '{}': {cause}", source.key)))?;
                let mut slot = self.slot(name, path, |path| format!("doc is missing destination path: {path}"))?;
                slot.add(moved).map_err(failed)
            }
            "copy" => self.copy(from, path),
            "test" if path.is_empty() => test(&self.draft.value(self.arena), value),
            "test" => {
                let found = self.slot(name, path, |path| format!("is missing path: {path}"))?.get().map_err(failed)?;
                let is_own_null = found.is_null() && self.nulls.contains(path);
                test(if is_own_null { &EMPTY_MAP } else { &found }, value)
            }
            _ => Err(Stop::Error(format!("Unexpected kind: {name}"))),
        }
    }

    fn slot(&mut self, name: &str, pointer: &'a str, missing: fn(&str) -> String) -> Result<Slot<'_, 'a>, Stop> {
        // The API server quotes a path as Go and reads it as JSON, which lacks Go's escapes for these.
        let is_lost = |letter| {
            matches!(letter, '\0'..='\x07' | '\x0b' | '\x0e'..='\x1f' | '\x7f')
                || (letter > '\u{ffff}' && !go_quote::is_printable(letter))
        };
        if !is_plain(pointer) && pointer.contains(is_lost) {
            return Err(Stop::Error(format!("{name} operation failed to decode path: missing value")));
        }
        (self.draft.slot(self.arena, pointer))
            .ok_or_else(|| Stop::Error(format!("{name} operation does not apply: {}: missing value", missing(pointer))))
    }

    fn replace(&mut self, path: &'a str, value: Option<Value<'a>>) -> Result<(), Stop> {
        if !path.is_empty() {
            let mut slot = self.slot("replace", path, |path| format!("doc is missing path: {path}"))?;
            return slot.replace(value.unwrap_or(Value::Null)).map_err(|_| {
                Stop::Error(format!("replace operation does not apply: doc is missing key: {path}: missing value"))
            });
        }
        match value {
            None => return Err(without_value("replace")),
            Some(whole @ (Value::Map(_) | Value::List(_) | Value::Null)) => self.draft = Draft::Untouched(whole),
            // The library means to refuse a scalar, but returns no error.
            Some(_) => {}
        }
        Ok(())
    }

    fn copy(&mut self, from: &'a str, path: &'a str) -> Result<(), Stop> {
        let value = (self.slot("copy", from, |from| format!("doc is missing from path: {from}"))?.get())
            .map_err(|cause| Stop::Error(format!("error in copy for from: '{from}': {cause}")))?;
        check_size(&value).map_err(Stop::Error)?;
        self.copied += if value.is_null() { 0 } else { Json(&value).to_string().len() };
        let copied = self.copied;
        let mut slot = self.slot("copy", path, |path| format!("doc is missing destination path: {path}"))?;
        if copied > COPY_LIMIT {
            return Err(Stop::Error(format!(
                "Unable to complete the copy, the accumulated size increase of copy is {copied}, exceeding the limit {COPY_LIMIT}"
            )));
        }
        slot.add(value).map_err(|cause| Stop::Error(format!("error while adding value during copy: {cause}")))
    }
}

/// A missing or null key passes no test, while an empty map or list passes that for null.
fn test(found: &Value<'_>, expected: Option<Value<'_>>) -> Result<(), Stop> {
    let passes = match (found, expected) {
        (Value::Null, None) => return Err(without_value("test")),
        (Value::Null, _) | (_, None) => false,
        (Value::Map(_) | Value::List(_), Some(Value::Null)) => found.size() == Some(0),
        (_, Some(expected)) => found.equals(&expected).unwrap_or(false),
    };
    if passes { Ok(()) } else { Err(Stop::TestFailed) }
}

/// Here the API server panics, and so has no message.
fn without_value(name: &str) -> Stop {
    Stop::Error(format!("{name} operation has no value"))
}
