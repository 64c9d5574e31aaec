//! The lists extension: `slice`, `flatten`, `distinct`, `lists.range`, `reverse`, `sort` and `sortBy`, and their costs.

use std::cmp::Ordering;
use std::slice::Iter;

use bumpalo::collections::Vec;

use super::lists::has_order;
use super::members::Members;
use super::{comparison, fault, unsupported};
use crate::languages::context::Context;
use crate::values::{Fault, Value};

type Listed<'a> = Result<&'a [Value<'a>], Fault<'a>>;

/// One unit for the call and ten for the new list.
const BASE_COST: u64 = 11;
/// Up to this length Go sorts by insertion, which shows in where a NaN ends up.
const SHORT: usize = 12;
/// How many nested lists `flatten` enters between two looks at the clock.
const CLOCK_INTERVAL: u64 = 1024;

/// `list.slice(start, end)`.
pub fn slice<'a>(cx: &Context<'a>, items: &'a [Value<'a>], start: i64, end: i64) -> Listed<'a> {
    let (Ok(from), Ok(to)) = (usize::try_from(start), usize::try_from(end)) else {
        return Err(cx.fault(format_args!("cannot slice({start}, {end}), negative indexes not supported")));
    };
    if from > to {
        return Err(
            cx.fault(format_args!("cannot slice({start}, {end}), start index must be less than or equal to end index"))
        );
    }
    items
        .get(from..to)
        .ok_or_else(|| cx.fault(format_args!("cannot slice({start}, {end}), list is length {}", items.len())))
}

/// `lists.range(count)`.
pub fn range<'a>(cx: &Context<'a>, count: i64) -> Listed<'a> {
    cx.afford(count.max(0).unsigned_abs() + BASE_COST)?;
    let mut numbers = room(cx, usize::try_from(count).unwrap_or(0))?;
    numbers.extend((0..count).map(Value::Int));
    Ok(numbers.into_bump_slice())
}

/// `list.reverse()`.
pub fn reverse<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Listed<'a> {
    cx.afford(items.len() as u64 + BASE_COST)?;
    let mut reversed = room(cx, items.len())?;
    reversed.extend(items.iter().rev());
    Ok(reversed.into_bump_slice())
}

/// `list.distinct()`.
pub fn distinct<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Listed<'a> {
    cx.afford(pairs_price(items))?;
    let members = Members::new(cx, items, items.len())?;
    let mut unique = room(cx, items.len())?;
    // Equality of large numbers is not transitive, so only an element that was kept can hide a later one.
    let mut kept = room(cx, items.len())?;
    for item in items {
        let is_new = !members.contains_among(item, |position| kept.get(position) == Some(&true));
        kept.push(is_new);
        unique.extend(is_new.then_some(*item));
    }
    Ok(unique.into_bump_slice())
}

/// `list.flatten()`.
pub fn flatten<'a>(cx: &Context<'a>, list: &Value<'a>) -> Listed<'a> {
    match list {
        Value::List(items) => unnest(cx, items, 1),
        _ => Err(cx.fault(format_args!("no such overload: {}.flatten()", declared_type(list)))),
    }
}

/// `list.flatten(depth)`.
pub fn flatten_to<'a>(cx: &Context<'a>, list: &Value<'a>, depth: &Value<'a>) -> Listed<'a> {
    match (list, depth) {
        (Value::List(_), Value::Int(..0)) => Err(fault!("level must be non-negative")),
        (Value::List(items), Value::Int(depth)) => unnest(cx, items, depth.unsigned_abs()),
        _ => Err(cx.fault(format_args!("no such overload: {}.flatten({})", declared_type(list), declared_type(depth)))),
    }
}

fn declared_type(value: &Value<'_>) -> &'static str {
    match value {
        Value::List(_) => "list(dyn)",
        Value::Map(_) => "map(dyn, dyn)",
        _ => value.type_name(),
    }
}

fn unnest<'a>(cx: &Context<'a>, items: &'a [Value<'a>], depth: u64) -> Listed<'a> {
    if depth == 0 {
        return Ok(items);
    }
    cx.afford((items.len() as u64).saturating_mul(depth).saturating_add(BASE_COST))?;
    let mut flat = room(cx, items.len())?;
    let mut open: Vec<'a, Iter<'a, Value<'a>>> = bumpalo::vec![in cx.arena(); items.iter()];
    let mut entered: u64 = 0;
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            None => _ = open.pop(),
            Some(Value::List(nested)) if open.len() as u64 <= depth => {
                entered += 1;
                if entered.is_multiple_of(CLOCK_INTERVAL) && cx.out_of_time() {
                    break;
                }
                open.push(nested.iter());
            }
            Some(item) => {
                if flat.len() == flat.capacity() {
                    cx.reserve(2 * size_of_val(flat.as_slice()))?;
                }
                flat.push(*item);
            }
        }
    }
    Ok(flat.into_bump_slice())
}

/// `list.sort()`.
pub fn sort<'a>(cx: &Context<'a>, list: &Value<'a>) -> Listed<'a> {
    match list {
        Value::List(items) => arrange(cx, items, items),
        _ => Err(unsupported(list, false, fault!("no such overload: sort"))),
    }
}

/// What `list.sortBy(x, key)` calls, with a key for each element.
pub fn sort_by<'a>(cx: &Context<'a>, list: &Value<'a>, keys: &Value<'a>) -> Listed<'a> {
    match list {
        Value::List(items) => arrange(cx, items, keys.items()),
        _ => Err(fault!("no such overload: @sortByAssociatedKeys")),
    }
}

/// Elements with equal keys keep their order. In a list longer than [`SHORT`], the API server does not promise that.
fn arrange<'a>(cx: &Context<'a>, items: &[Value<'a>], keys: &[Value<'a>]) -> Listed<'a> {
    let Some(first) = keys.first() else { return Ok(&[]) };
    if !has_order(first) {
        return Err(fault!("list elements must be comparable"));
    }
    if keys.iter().any(|key| std::mem::discriminant(key) != std::mem::discriminant(first)) {
        return Err(fault!("list elements must have the same type"));
    }
    let less = |a, b| matches!(comparison::less(cx, &keys[a], &keys[b]), Ok(true));
    let mut order = room(cx, keys.len())?;
    order.extend(0..keys.len());
    if keys.len() <= SHORT {
        for next in 1..keys.len() {
            let passed = order[..next].iter().rev().take_while(|other| less(next, **other)).count();
            order[next - passed..=next].rotate_right(1);
        }
    } else {
        // NaNs go last, as Rust's sort needs a total order.
        let is_nan = |at| matches!(keys[at], Value::Double(number) if number.is_nan());
        order.sort_unstable_by(|&a, &b| {
            if less(a, b) {
                Ordering::Less
            } else if less(b, a) {
                Ordering::Greater
            } else {
                (is_nan(a), a).cmp(&(is_nan(b), b))
            }
        });
    }
    let mut sorted = room(cx, items.len())?;
    sorted.extend(order.iter().filter_map(|at| items.get(*at)));
    Ok(sorted.into_bump_slice())
}

fn room<'a, T>(cx: &Context<'a>, count: usize) -> Result<Vec<'a, T>, Fault<'a>> {
    cx.reserve(count.saturating_mul(size_of::<T>()))?;
    Ok(Vec::with_capacity_in(count, cx.arena()))
}

/// The cost of `slice`: the length of its result, where an error counts as one.
pub fn slice_cost(_: &[&Value<'_>], result: &Value<'_>) -> u64 {
    result.size().unwrap_or(1) as u64 + BASE_COST
}

/// The cost of `reverse`: the length of its result, which is read off the argument as it may not have been made.
pub fn reverse_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    BASE_COST + if let [Value::List(items)] = args { items.len() as u64 } else { 1 }
}

/// The cost of `lists.range`, likewise.
pub fn range_cost(args: &[&Value<'_>], _: &Value<'_>) -> u64 {
    BASE_COST + if let [Value::Int(count)] = args { (*count).max(0).unsigned_abs() } else { 1 }
}

/// The cost of `flatten`: the receiver's length for each level, whatever it holds.
pub fn flatten_cost<'a>(cx: &Context<'a>, args: &[&Value<'a>]) -> u64 {
    let depth: i64 = match args.get(1) {
        None => 1,
        Some(Value::Int(depth)) => *depth,
        Some(other) => {
            cx.abort(format_args!("interface conversion: ref.Val is {}, not types.Int", other.go_type()));
            return 0;
        }
    };
    let size = args.first().and_then(|list| list.size()).unwrap_or(1);
    let levels = (size as f64 * depth.unsigned_abs() as f64) as u64;
    if depth < 0 { BASE_COST.saturating_sub(levels) } else { BASE_COST.saturating_add(levels) }
}

/// The cost of `distinct`, `sort` and `sortBy`: that of comparing each pair in the last argument.
pub fn pairs_cost<'a>(cx: &Context<'a>, args: &[&Value<'a>]) -> u64 {
    let compared = args.last().copied().unwrap_or(&Value::Null);
    let missing = match compared {
        Value::List(items) => return pairs_price(items),
        Value::Bool(_) => "Add",
        _ if has_order(compared) => "Contains",
        _ => "Add",
    };
    cx.abort(format_args!(
        "interface conversion: {} is not traits.Lister: missing method {missing}",
        compared.go_type()
    ));
    0
}

fn pairs_price(items: &[Value<'_>]) -> u64 {
    let factor: f64 = if matches!(items.first(), Some(Value::Str(..) | Value::Bytes(_))) { 2.1 } else { 2.0 };
    let count = items.len() as f64;
    ((count * count * factor) as u64).saturating_add(BASE_COST)
}
