//! Operations on sets.

use super::{as_set, gather};
use crate::languages::context::Context;
use crate::languages::rego::collect;
use crate::languages::rego::order::compare;
use crate::values::Value;

/// The members of `a` that `b` has, or those that it lacks.
fn sifted<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>, shared: bool) -> Option<Value<'a>> {
    let (a, b): (&[Value<'a>], &[Value<'a>]) = (as_set(a)?, as_set(b)?);
    let stays = |member: &Value<'a>| -> bool { b.binary_search_by(|other| compare(other, member)).is_ok() == shared };
    Some(Value::Set(gather(cx, a.iter().copied().filter(stays))?))
}

/// `set_diff`.
pub fn difference<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    sifted(cx, a, b, false)
}

/// `and`.
pub fn and<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    sifted(cx, a, b, true)
}

/// `or`.
pub fn or<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    let all = gather(cx, as_set(a)?.iter().chain(as_set(&difference(cx, b, a)?)?).copied())?;
    all.sort_unstable_by(compare);
    Some(Value::Set(all))
}

/// `intersection`.
pub fn intersection<'a>(cx: &Context<'a>, sets: &Value<'a>) -> Option<Value<'a>> {
    let Some((first, rest)) = as_set(sets)?.split_first() else { return Some(*sets) };
    rest.iter().try_fold(Value::Set(as_set(first)?), |shared, set| and(cx, &shared, set))
}

/// `union`.
pub fn union<'a>(cx: &Context<'a>, sets: &Value<'a>) -> Option<Value<'a>> {
    as_set(sets)?.iter().try_for_each(|set| as_set(set).map(drop))?;
    Some(collect::set(cx, gather(cx, as_set(sets)?.iter().filter_map(as_set).flatten().copied())?))
}
