//! Kubernetes' list library.

use super::{arithmetic, comparison, fault};
use crate::languages::context::Context;
use crate::values::{Fault, Test, Value};

/// `list.indexOf(item)`.
pub fn index_of<'a>(cx: &Context<'a>, items: &[Value<'a>], item: &Value<'a>) -> Result<i64, Fault<'a>> {
    Ok(items.iter().position(|other| matches!(cx.equals(other, item), Ok(true))).map_or(-1, |at| at as i64))
}

/// `list.lastIndexOf(item)`.
pub fn last_index_of<'a>(cx: &Context<'a>, items: &[Value<'a>], item: &Value<'a>) -> Result<i64, Fault<'a>> {
    Ok(items.iter().rposition(|other| matches!(cx.equals(other, item), Ok(true))).map_or(-1, |at| at as i64))
}

/// `list.isSorted()`. Neighbours that cannot be ordered, such as a number and a string, count as sorted.
pub fn is_sorted<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Test<'a> {
    let mut previous = None;
    for item in items {
        if let Value::Error(fault) = item {
            return Err(*fault);
        }
        if !has_order(item) {
            return Err(Fault::NO_SUCH_OVERLOAD);
        }
        if previous.is_some_and(|previous| matches!(comparison::greater(cx, previous, item), Ok(true))) {
            return Ok(false);
        }
        previous = Some(item);
    }
    Ok(true)
}

/// `list.min()`.
pub fn min<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    extreme(cx, items, comparison::greater)?.ok_or(fault!("min called on empty list"))
}

/// `list.max()`.
pub fn max<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    extreme(cx, items, comparison::less)?.ok_or(fault!("max called on empty list"))
}

/// `list.min()` where the first element is a `bool`, and so the result is.
pub fn min_bool<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Test<'a> {
    min(cx, items)?.test()
}

/// `list.max()` where the first element is a `bool`, and so the result is.
pub fn max_bool<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Test<'a> {
    max(cx, items)?.test()
}

/// An element that cannot be ordered against the best so far is passed over.
fn extreme<'a>(
    cx: &Context<'a>,
    items: &[Value<'a>],
    loses_to: impl Fn(&Context<'a>, &Value<'a>, &Value<'a>) -> Test<'a>,
) -> Result<Option<Value<'a>>, Fault<'a>> {
    if !items.iter().all(has_order) {
        return Err(Fault::NO_SUCH_OVERLOAD);
    }
    let better = |best, item| if matches!(loses_to(cx, &best, &item), Ok(true)) { item } else { best };
    Ok(items.iter().copied().reduce(better))
}

/// `list.sum()` of `int`s, which an empty `dyn` list is taken for.
pub fn sum_ints<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    sum(cx, items, Value::Int(0))
}

/// `list.sum()` of `uint`s.
pub fn sum_uints<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    sum(cx, items, Value::Uint(0))
}

/// `list.sum()` of `double`s.
pub fn sum_doubles<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    sum(cx, items, Value::Double(0.0))
}

/// `list.sum()` of durations.
pub fn sum_durations<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Result<Value<'a>, Fault<'a>> {
    sum(cx, items, Value::Duration(0))
}

fn sum<'a>(cx: &Context<'a>, items: &[Value<'a>], zero: Value<'a>) -> Result<Value<'a>, Fault<'a>> {
    items.iter().try_fold(zero, |total, item| arithmetic::add(cx, &total, item))
}

/// Whether `<` is defined on the value's type.
pub(super) fn has_order(value: &Value<'_>) -> bool {
    arithmetic::is_number(value)
        || matches!(value, Value::Bool(_) | Value::Str(..) | Value::Bytes(_) | Value::Duration(_) | Value::Timestamp(_))
}
