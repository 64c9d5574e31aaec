//! Keeps an object within the limits on size and nesting. Memory does not bound its size, since a patch can put one
//! subtree in many places.

use super::MAX_DEPTH;
use crate::decoding::MAX_REQUEST_BYTES;
use crate::values::{Error, ErrorKind, Value, identical};

/// About the size of an object as JSON, with escapes and digits left out.
pub(super) fn size_of(object: &Value<'_>) -> Result<usize, Error> {
    let mut size = 0;
    add(&mut size, &Value::Null, object, 0).map(|()| size).map_err(|limit| {
        let message = match limit {
            Limit::Size => "the object to mutate is larger than the limit of 16 MiB".into(),
            Limit::Depth => format!("the object to mutate nests deeper than the limit of {MAX_DEPTH} levels"),
        };
        Error::new(ErrorKind::TooLarge, message)
    })
}

/// At least the size of `after`, given at least that of `before`. Only what is new is measured, until that could matter.
pub(super) fn size_after(mut size: usize, before: &Value<'_>, after: &Value<'_>) -> Result<usize, Error> {
    add(&mut size, before, after, 0).map(|()| size).or_else(|_| size_of(after))
}

enum Limit {
    Size,
    Depth,
}

fn add(size: &mut usize, before: &Value<'_>, after: &Value<'_>, depth: usize) -> Result<(), Limit> {
    let is_nested = matches!(after, Value::List(_) | Value::Map(_));
    // Each value counts, so that the limit bounds the time too.
    *size += 1 + after.as_str().map_or(0, str::len);
    match after {
        _ if *size > MAX_REQUEST_BYTES => Err(Limit::Size),
        _ if !is_nested || identical(before, after) => Ok(()),
        _ if depth >= MAX_DEPTH => Err(Limit::Depth),
        Value::List(items) => (items.iter().enumerate())
            .try_for_each(|(at, item)| add(size, before.items().get(at).unwrap_or(&Value::Null), item, depth + 1)),
        _ => after.entries().iter().enumerate().try_for_each(|(at, (key, value))| {
            *size += key.as_str().map_or(0, str::len);
            add(size, member(before, at, key).unwrap_or(&Value::Null), value, depth + 1)
        }),
    }
}

/// An edit leaves most keys where they were.
#[inline]
fn member<'a>(map: &Value<'a>, position: usize, key: &Value<'_>) -> Option<&'a Value<'a>> {
    let Value::Map(map) = map else { return None };
    match map.entries().get(position) {
        Some((own, value)) if identical(own, key) => Some(value),
        _ => map.get(key),
    }
}

/// Whether two objects within the limits are unequal. It skips what they share.
pub(super) fn differs(a: &Value<'_>, b: &Value<'_>) -> bool {
    match (a, b) {
        _ if identical(a, b) => false,
        (Value::List(a), Value::List(b)) => a.len() != b.len() || a.iter().zip(*b).any(|(a, b)| differs(a, b)),
        (Value::Map(own), Value::Map(other)) => {
            own.len() != other.len()
                || (own.entries().iter().enumerate())
                    .any(|(at, (key, value))| member(b, at, key).is_none_or(|other| differs(value, other)))
        }
        _ => !matches!(a.equals(b), Ok(true)),
    }
}
