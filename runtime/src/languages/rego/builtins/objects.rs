//! Functions of objects, and `walk`.

use super::{as_array, as_object, as_set, deeper, gather};
use crate::languages::context::Context;
use crate::languages::rego::access::{self, Members, members_in_order};
use crate::languages::rego::collect::{self, Values};
use crate::languages::rego::order::{compare, equal};
use crate::values::{Entry, Value};

/// `object.get`. An array is a path.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn get<'a>(_: &Context<'a>, object: &Value<'a>, key: &Value<'a>, default: &Value<'a>) -> Option<Value<'a>> {
    as_object(object)?;
    let found = match key {
        Value::List(path) => at_path(object, path),
        _ => access::get(object, key),
    };
    Some(*found.unwrap_or(default))
}

fn at_path<'v, 'a>(object: &'v Value<'a>, path: &[Value<'a>]) -> Option<&'v Value<'a>> {
    path.iter().try_fold(object, |at, key| access::get(at, key))
}

/// `object.keys`.
pub fn keys<'a>(cx: &Context<'a>, object: &Value<'a>) -> Option<Value<'a>> {
    let keys = gather(cx, as_object(object)?.iter().map(|entry| entry.0))?;
    keys.sort_unstable_by(compare);
    Some(Value::Set(keys))
}

/// `object.filter`.
pub fn filter<'a>(cx: &Context<'a>, object: &Value<'a>, keys: &Value<'a>) -> Option<Value<'a>> {
    sifted(cx, object, keys, true)
}

/// `object.remove`.
pub fn remove<'a>(cx: &Context<'a>, object: &Value<'a>, keys: &Value<'a>) -> Option<Value<'a>> {
    sifted(cx, object, keys, false)
}

fn sifted<'a>(cx: &Context<'a>, object: &Value<'a>, keys: &Value<'a>, named: bool) -> Option<Value<'a>> {
    let keys = match keys {
        Value::List(keys) => collect::set(cx, keys),
        _ => access::is_collection(keys).then_some(*keys)?,
    };
    let stays = |entry: &Entry<'a>| access::get(&keys, &entry.0).is_some() == named;
    Some(collect::object(cx, gather(cx, as_object(object)?.iter().copied().filter(stays))?))
}

/// `object.union`.
pub fn union<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    merged(cx, a, b, 0)
}

/// `object.union_n`.
pub fn union_n<'a>(cx: &Context<'a>, objects: &Value<'a>) -> Option<Value<'a>> {
    as_array(objects)?.iter().try_fold(collect::object(cx, &[]), |all, next| merged(cx, &all, next, 0))
}

fn merged<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>, depth: usize) -> Option<Value<'a>> {
    let depth = deeper(cx, depth)?;
    let all = gather(cx, as_object(a)?.iter().chain(as_object(b)?).copied())?;
    for (key, value) in all.iter_mut().skip(a.entries().len()) {
        if let (Some(earlier @ Value::Map(_)), Value::Map(_)) = (access::get(a, key), &value) {
            *value = merged(cx, earlier, value, depth)?;
        }
    }
    Some(collect::object(cx, all))
}

/// `object.subset`.
pub fn subset<'a>(cx: &Context<'a>, whole: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    includes(cx, whole, part, 0).map(Value::Bool)
}

fn includes<'a>(cx: &Context<'a>, whole: &Value<'a>, part: &Value<'a>, depth: usize) -> Option<bool> {
    let depth = deeper(cx, depth)?;
    match (whole, part) {
        (Value::Map(_), Value::Map(_)) => {
            for (key, wanted) in part.entries() {
                let Some(found) = access::get(whole, key) else { return Some(false) };
                let is_alike =
                    access::is_collection(found) && std::mem::discriminant(found) == std::mem::discriminant(wanted);
                if !(if is_alike { includes(cx, found, wanted, depth)? } else { equal(found, wanted) }) {
                    return Some(false);
                }
            }
            Some(true)
        }
        (Value::Set(_), _) => Some(as_set(part)?.iter().all(|member| access::get(whole, member).is_some())),
        (Value::List(_), Value::List([])) => Some(true),
        (Value::List(items), Value::List(run)) => {
            Some(items.windows(run.len()).any(|window| cx.round().is_none() || equal(&Value::List(window), part)))
        }
        // OPA counts the elements that the set has, repeats included, until it has seen as many as the set holds.
        (Value::List(items), Value::Set(wanted)) => {
            let mut seen = 0;
            Some(items.iter().any(|item| {
                seen += usize::from(access::get(part, item).is_some());
                seen == wanted.len()
            }))
        }
        _ => None,
    }
}

/// `walk`, as the array of every `[path, value]`.
pub fn walk<'a>(cx: &Context<'a>, root: &Value<'a>) -> Option<Value<'a>> {
    let mut found = Values::new(cx);
    found.push(&collect::array(cx, &[Value::List(&[]), *root]));
    let mut open: Vec<(&'a [Value<'a>], Members<'a>)> = vec![(&[], members_in_order(cx, root))];
    while let Some((path, members)) = open.last_mut() {
        cx.round()?;
        if let Some((key, value)) = members.next() {
            let path: &'a [Value<'a>] = gather(cx, path.iter().copied().chain([key]))?;
            found.push(&collect::array(cx, &[Value::List(path), *value]));
            open.push((path, members_in_order(cx, value)));
        } else {
            open.pop();
        }
    }
    Some(found.array())
}
