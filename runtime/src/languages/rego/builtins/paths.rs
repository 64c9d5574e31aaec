//! Functions that select or change parts of a value by JSON pointers.

use super::{as_array, as_object, deeper, elements, gather, list};
use crate::languages::context::Context;
use crate::languages::rego::order::equal;
use crate::languages::rego::{access, collect};
use crate::values::{Entry, Value};

type Path<'a> = &'a [Value<'a>];

fn path<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Path<'a>> {
    let step = |text: &str| Value::text(cx.arena().alloc_str(&text.replace("~1", "/").replace("~0", "~")));
    match value.as_str() {
        Some("") => Some(&[]),
        Some(text) => Some(gather(cx, text.trim_start_matches('/').split('/').map(step))?),
        None => as_array(value),
    }
}

/// `json.filter`.
pub fn filter<'a>(cx: &Context<'a>, object: &Value<'a>, paths: &Value<'a>) -> Option<Value<'a>> {
    select(cx, object, paths, true)
}

/// `json.remove`.
pub fn remove<'a>(cx: &Context<'a>, object: &Value<'a>, paths: &Value<'a>) -> Option<Value<'a>> {
    select(cx, object, paths, false)
}

fn select<'a>(cx: &Context<'a>, object: &Value<'a>, paths: &Value<'a>, keep: bool) -> Option<Value<'a>> {
    as_object(object)?;
    sifted(cx, object, &elements(paths)?.iter().map(|each| path(cx, each)).collect::<Option<Vec<Path<'a>>>>()?, keep, 0)
}

fn sifted<'a>(cx: &Context<'a>, value: &Value<'a>, paths: &[Path<'a>], keep: bool, depth: usize) -> Option<Value<'a>> {
    let mut kept = Vec::new();
    for (key, member) in access::members(value) {
        let depth = deeper(cx, depth)?;
        let key = match (value, key) {
            (Value::List(_), Value::Int(at)) => Value::text(cx.print(format_args!("{at}"))),
            _ => key,
        };
        let below: Vec<_> = paths
            .iter()
            .filter_map(|path| path.get(1..).filter(|_| path.first().is_some_and(|first| equal(first, &key))))
            .collect();
        if below.is_empty() || below.iter().any(|path| path.is_empty()) {
            kept.extend((below.is_empty() != keep).then_some((key, *member)));
        } else {
            kept.push((key, sifted(cx, member, &below, keep, depth)?));
        }
    }
    match value {
        Value::Map(_) => Some(collect::object(cx, &kept)),
        Value::List(_) => list(cx, kept.iter().map(|entry| entry.1)),
        Value::Set(_) => Some(collect::set(cx, gather(cx, kept.iter().map(|entry| entry.1))?)),
        _ => Some(*value),
    }
}

/// `json.patch`.
pub fn patch<'a>(cx: &Context<'a>, target: &Value<'a>, operations: &Value<'a>) -> Option<Value<'a>> {
    as_array(operations)?.iter().try_fold(*target, |root, operation| {
        cx.round()?;
        let part = |name| access::get(operation, &Value::text(name)).copied();
        let to = path(cx, &part("path")?)?;
        let take = |from| edit(cx, &root, from, None, 0);
        let (rest, value) = match part("op")?.as_str()? {
            "add" => (root, part("value")?),
            "remove" if to.is_empty() => return cx.fail("json.patch cannot remove the whole value"),
            "remove" => return Some(take(to)?.0),
            "replace" => (take(to)?.0, part("value")?),
            "move" => take(path(cx, &part("from")?)?)?,
            "copy" => (root, take(path(cx, &part("from")?)?)?.1),
            "test" => return equal(&take(to)?.1, &part("value")?).then_some(root),
            _ => return None,
        };
        Some(edit(cx, &rest, to, Some(value), 0)?.0)
    })
}

/// Adds a value at a path, or takes one away. Gives the changed whole, and what was taken.
fn edit<'a>(
    cx: &Context<'a>,
    root: &Value<'a>,
    path: Path<'a>,
    new: Option<Value<'a>>,
    depth: usize,
) -> Option<(Value<'a>, Value<'a>)> {
    let Some((key, rest)) = path.split_first() else { return Some((new.unwrap_or(Value::Null), *root)) };
    let key = match (root, key.as_str()) {
        (Value::List(items), Some("-")) => Value::Int(items.len() as i64),
        (Value::List(_), Some(text)) => {
            Value::Int(text.parse().ok().filter(|_| text == "0" || !text.starts_with('0'))?)
        }
        _ => *key,
    };
    let (put, taken) = match (rest, new) {
        ([], Some(_)) => (new, Value::Null),
        ([], None) => (None, *access::get(root, &key)?),
        _ => edit(cx, access::get(root, &key)?, rest, new, deeper(cx, depth)?)
            .map(|(inner, taken)| (Some(inner), taken))?,
    };
    if let (Value::List(items), Value::Int(at)) = (root, key) {
        let (before, after) = items.split_at_checked(usize::try_from(at).ok()?)?;
        let after = if rest.is_empty() && new.is_some() { after } else { after.get(1..)? };
        return Some((list(cx, before.iter().chain(&put).chain(after).copied())?, taken));
    }
    if let Value::Set(members) = root {
        // A member is its own key.
        (!rest.is_empty() || new.is_none_or(|new| equal(&new, &key))).then_some(())?;
        let others = |member: &Value<'a>| -> bool { !equal(member, &key) };
        return Some((collect::set(cx, gather(cx, members.iter().copied().filter(others).chain(put))?), taken));
    }
    let stays = |entry: &Entry<'a>| !equal(&entry.0, &key);
    let entries = gather(cx, as_object(root)?.iter().copied().filter(stays).chain(Some(key).zip(put)))?;
    Some((collect::object(cx, entries), taken))
}
