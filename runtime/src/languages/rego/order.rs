//! Rego's equality, and its total order on values.

use std::cmp::Ordering;

use super::number;
use crate::values::{Entry, Value, same};

/// How deep comparing and printing recurse. The input decides how deep values go, so what lies deeper waits on the heap.
pub(super) const MAX_RECURSION: usize = 48;

/// `==`. One side is mostly a constant, which leaves little of this.
#[inline(always)]
pub fn equal(a: &Value<'_>, b: &Value<'_>) -> bool {
    match (a, b) {
        (Value::Str(a, _), Value::Str(b, _)) => same(a, b),
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        // Neither type has a second form, as numbers do.
        (Value::Str(..) | Value::Bool(_), _) | (_, Value::Str(..) | Value::Bool(_)) => false,
        _ => equal_by_order(a, b),
    }
}

#[inline(never)]
fn equal_by_order(a: &Value<'_>, b: &Value<'_>) -> bool {
    rank(a) == rank(b) && a.size() == b.size() && compare(a, b).is_eq()
}

/// The order of `<`, of `sort` and of sets: null, booleans, numbers, strings, arrays, objects, sets.
#[inline]
pub fn compare(a: &Value<'_>, b: &Value<'_>) -> Ordering {
    match (a, b) {
        (Value::Str(a, _), Value::Str(b, _)) => text_order(a, b),
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        _ => recursively(a, b, 0),
    }
}

/// `a.cmp(b)`. Keys mostly differ in their first byte or not at all, which needs no call of `memcmp`.
#[inline(always)]
fn text_order(a: &str, b: &str) -> Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| if same(a, b) { Ordering::Equal } else { a.cmp(b) })
}

fn rank(value: &Value<'_>) -> u8 {
    match value {
        Value::Bool(_) => 1,
        Value::Int(_) | Value::Double(_) | Value::Number(_) => 2,
        Value::Str(..) => 3,
        Value::List(_) => 4,
        Value::Map(_) => 5,
        Value::Set(_) => 6,
        _ => 0,
    }
}

/// The answer, unless both are collections of one type.
fn outwardly(a: &Value<'_>, b: &Value<'_>) -> Option<Ordering> {
    match (a, b) {
        (Value::Str(a, _), Value::Str(b, _)) => Some(text_order(a, b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        _ => match (rank(a), rank(b)) {
            (2, 2) => Some(number::compare(a, b)),
            (left @ 4.., right) if left == right => None,
            (left, right) => Some(left.cmp(&right)),
        },
    }
}

fn recursively(a: &Value<'_>, b: &Value<'_>, depth: usize) -> Ordering {
    if let Some(order) = outwardly(a, b) {
        return order;
    } else if depth > MAX_RECURSION {
        return iteratively(a, b);
    }
    let inner = |a: &Value<'_>, b: &Value<'_>| match (a, b) {
        (Value::Str(a, _), Value::Str(b, _)) => text_order(a, b),
        _ => recursively(a, b, depth + 1),
    };
    if let (Value::List(a) | Value::Set(a), Value::List(b) | Value::Set(b)) = (a, b) {
        let first = a.iter().zip(*b).map(|(a, b)| inner(a, b)).find(|order| order.is_ne());
        return first.unwrap_or(a.len().cmp(&b.len()));
    }
    if let ([a], [b]) = (a.entries(), b.entries()) {
        return inner(&a.0, &b.0).then_with(|| inner(&a.1, &b.1));
    }
    by_key(a.entries(), |left| {
        by_key(b.entries(), |right| {
            (left.iter().zip(right))
                .map(|(a, b)| inner(&a.0, &b.0).then_with(|| inner(&a.1, &b.1)))
                .find(|order| order.is_ne())
                .unwrap_or(left.len().cmp(&right.len()))
        })
    })
}

#[cold]
fn iteratively<'a>(a: &Value<'a>, b: &Value<'a>) -> Ordering {
    let members = |value: &Value<'a>| {
        let all = match value {
            Value::List(items) | Value::Set(items) => items.to_vec(),
            _ => by_key(value.entries(), |all| all.iter().flat_map(|of| [of.0, of.1]).collect()),
        };
        all.into_iter()
    };
    let mut open = vec![[members(a), members(b)]];
    while let Some([left, right]) = open.last_mut() {
        match (left.next(), right.next()) {
            (Some(a), Some(b)) => match outwardly(&a, &b) {
                Some(Ordering::Equal) => {}
                Some(order) => return order,
                None => open.push([members(&a), members(&b)]),
            },
            (None, None) => drop(open.pop()),
            (a, b) => return a.is_some().cmp(&b.is_some()),
        }
    }
    Ordering::Equal
}

/// Shows an object's entries in the order of their keys. A small object needs no allocation for that.
pub(super) fn by_key<'e, 'a, T>(entries: &'e [Entry<'a>], look: impl FnOnce(&[&'e Entry<'a>]) -> T) -> T {
    let (mut few, mut many) = ([&(Value::Null, Value::Null); 16], Vec::new());
    let sorted = match few.get_mut(..entries.len()) {
        Some(few) => {
            few.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = entry);
            few
        }
        None => {
            many.extend(entries);
            &mut many
        }
    };
    match sorted {
        [a, b] if compare(&a.0, &b.0).is_gt() => std::mem::swap(a, b),
        [] | [_] | [_, _] => {}
        _ => sorted.sort_unstable_by(|a, b| compare(&a.0, &b.0)),
    }
    look(sorted)
}
