//! Optional values.

use super::Entry;
use super::signature::{Row, row};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("optional.of(V) -> optional(V)", Entry::Typed("optional::of")).since(29),
    row("optional.ofNonZeroValue(V) -> optional(V)", Entry::Typed("optional::of_non_zero_value")).since(29),
    row("optional.none() -> optional(V)", Entry::Typed("optional::none")).since(29),
    row("optional(V).value() -> V", Entry::Typed("optional::value")).since(29),
    row("optional(V).hasValue() -> bool", Entry::Typed("optional::has_value")).since(29),
    row("optional(V).or(optional(V)) -> optional(V)", Entry::Inline).since(29),
    row("optional(V).orValue(V) -> V", Entry::Inline).since(29),
    row("list(V).last() -> optional(V)", Entry::Typed("optional::last")).since(33),
    row("list(V).first() -> optional(V)", Entry::Typed("optional::first")).since(33),
    row("optional.unwrap(list(optional(V))) -> list(V)", Entry::Typed("optional::unwrap")).since(33),
    row("list(optional(V)).unwrapOpt() -> list(V)", Entry::Typed("optional::unwrap")).since(33),
];
