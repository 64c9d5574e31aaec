//! The sets extension, which treats lists as sets.

use super::members::Members;
use crate::languages::context::Context;
use crate::values::{Test, Value};

/// `sets.contains(list, sublist)`.
pub fn contains<'a>(cx: &Context<'a>, list: &'a [Value<'a>], sublist: &[Value<'a>]) -> Test<'a> {
    cx.afford(price(list.len(), sublist.len(), 1))?;
    // Only a list with a schema passes errors on.
    if let Some(typed) = cx.typed.get().filter(|typed| typed.has_schema(cx, list)) {
        let search = |item: &Value<'a>| match item {
            Value::Error(fault) => Err(*fault),
            _ => typed.contains(cx, &Value::List(list), item),
        };
        return sublist.iter().map(search).find(|found| !matches!(found, Ok(true))).unwrap_or(Ok(true));
    }
    let members = Members::new(cx, list, sublist.len())?;
    Ok(sublist.iter().all(|item| members.contains(item)))
}

/// `sets.equivalent(a, b)`.
pub fn equivalent<'a>(cx: &Context<'a>, a: &'a [Value<'a>], b: &'a [Value<'a>]) -> Test<'a> {
    cx.afford(price(a.len(), b.len(), 2))?;
    Ok(contains(cx, a, b)? && contains(cx, b, a)?)
}

/// `sets.intersects(a, b)`.
pub fn intersects<'a>(cx: &Context<'a>, a: &[Value<'a>], b: &[Value<'a>]) -> Test<'a> {
    cx.afford(price(a.len(), b.len(), 1))?;
    let members = Members::new(cx, b, a.len())?;
    Ok(!b.is_empty() && a.iter().any(|item| members.contains(item)))
}

/// The cost of `sets.contains` and `sets.intersects`: a unit for each pair of elements.
#[inline]
pub fn one_way_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    price(size(args, 0), size(args, 1), 1)
}

/// The cost of `sets.equivalent`: two units for each pair.
#[inline]
pub fn two_way_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    price(size(args, 0), size(args, 1), 2)
}

fn size(args: &[&Value<'_>], position: usize) -> usize {
    args.get(position).and_then(|arg| arg.size()).unwrap_or(1)
}

fn price(a: usize, b: usize, passes: u64) -> u64 {
    (a as u64).saturating_mul(b as u64).saturating_mul(passes).saturating_add(1)
}
