//! What calls cost in the API server, by the size of their arguments. Text costs a tenth of a unit for each character.

use crate::values::Value;

/// An argument's size to the language's own formulas, which look into optionals.
#[inline]
fn size(args: &[&Value<'_>], position: usize) -> u64 {
    args.get(position).map_or(1, |arg| arg.cost_size())
}

/// An argument's size to Kubernetes' formulas, which do not.
#[inline]
pub(super) fn library_size(args: &[&Value<'_>], position: usize) -> u64 {
    match args.get(position) {
        Some(Value::Optional(_)) => 1,
        _ => size(args, position),
    }
}

#[inline]
pub(super) fn regex(text: u64, pattern: u64) -> u64 {
    (text + 1).div_ceil(10).saturating_mul(pattern.div_ceil(4))
}

/// One pass over the first argument, by a function of cel-go.
#[inline]
pub fn scan(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    size(args, 0).div_ceil(10)
}

/// One pass over the first argument, by a function that Kubernetes prices.
#[inline]
pub fn library_scan(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    library_size(args, 0).div_ceil(10)
}

/// `replace` and `split`: one pass to read and one to write.
#[inline]
pub fn rebuild(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    library_size(args, 0).div_ceil(5)
}

/// `join`: two passes over the result.
#[inline]
pub fn join(_: &[&Value<'_>], result: &Value<'_>) -> u64 {
    library_size(&[result], 0).div_ceil(5)
}

/// `+` on strings and bytes.
#[inline(always)]
pub fn concatenation(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    (size(args, 0) + size(args, 1)).div_ceil(10)
}

/// `!=`, and the ordering of strings and bytes: one pass over the shorter.
#[inline]
pub fn comparison(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    size(args, 0).min(size(args, 1)).div_ceil(10)
}

/// `==`, which unlike `!=` has a flat price for Kubernetes' own types.
#[inline]
pub fn equal(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    if matches!(args, [Value::Opaque(left), ..] if !left.is_built()) { 1 } else { comparison(args, result) }
}

/// `in` on a list.
#[inline]
pub fn membership(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    size(args, 1)
}

/// `contains`.
#[inline]
pub fn contains(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    size(args, 0).div_ceil(10).saturating_mul(size(args, 1).div_ceil(10))
}

/// `matches`, as a method.
#[inline]
pub fn matches(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    regex(size(args, 0), size(args, 1))
}

/// `find` and `findAll`.
#[inline]
pub fn find(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    regex(library_size(args, 0), library_size(args, 1))
}

/// `indexOf` and `lastIndexOf`: everything that the receiver holds. Here text counts in bytes and is rounded down.
#[inline]
pub fn traversal(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    args.first().map_or(0, |receiver| leaf(receiver).unwrap_or_else(|| tree(receiver)))
}

#[inline]
fn leaf(value: &Value<'_>) -> Option<u64> {
    match value {
        Value::Str(text, _) => Some(text.len() as u64 / 10),
        Value::Bytes(bytes) => Some(bytes.len() as u64 / 10),
        Value::List(_) | Value::Map(_) => None,
        _ => Some(1),
    }
}

fn tree(root: &Value<'_>) -> u64 {
    let mut cost: u64 = 0;
    // Nested containers wait on the heap, so that no input can exhaust the stack.
    let mut waiting = Vec::new();
    let mut next = Some(root);
    while let Some(container) = next {
        let members = container.entries().iter().flat_map(|(key, value)| [key, value]);
        for child in container.items().iter().chain(members) {
            match leaf(child) {
                Some(units) => cost = cost.saturating_add(units),
                None => waiting.push(child),
            }
        }
        next = waiting.pop();
    }
    cost
}
