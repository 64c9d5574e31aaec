//! Optional values.

use super::Entry;
use super::signature::{Row, row};
use super::symbol::typed;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("optional.of(V) -> optional(V)", typed!(optional::of)).since(29),
    row("optional.ofNonZeroValue(V) -> optional(V)", typed!(optional::of_non_zero_value)).since(29),
    row("optional.none() -> optional(V)", typed!(optional::none)).since(29),
    row("optional(V).value() -> V", typed!(optional::value)).since(29),
    row("optional(V).hasValue() -> bool", typed!(optional::has_value)).since(29),
    row("optional(V).or(optional(V)) -> optional(V)", Entry::Inline).since(29),
    row("optional(V).orValue(V) -> V", Entry::Inline).since(29),
    row("list(V).last() -> optional(V)", typed!(optional::last)).since(33),
    row("list(V).first() -> optional(V)", typed!(optional::first)).since(33),
    row("optional.unwrap(list(optional(V))) -> list(V)", typed!(optional::unwrap)).since(33),
    row("list(optional(V)).unwrapOpt() -> list(V)", typed!(optional::unwrap)).since(33),
];
