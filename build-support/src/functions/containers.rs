//! What the core language asks of strings, lists and maps: their size and what they hold.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("@in(A, list(A)) -> bool", Entry::Dynamic("containers::is_in")).cost(Cost::Overload("cost::membership")),
    row("@in(A, map(A, B)) -> bool", Entry::Dynamic("containers::is_in")),
    row("size(bytes) -> int", Entry::Dynamic("containers::size")),
    row("bytes.size() -> int", Entry::Dynamic("containers::size")),
    row("size(list(A)) -> int", Entry::Dynamic("containers::size")),
    row("list(A).size() -> int", Entry::Dynamic("containers::size")),
    row("size(map(A, B)) -> int", Entry::Dynamic("containers::size")),
    row("map(A, B).size() -> int", Entry::Dynamic("containers::size")),
    row("size(string) -> int", Entry::Dynamic("containers::size")),
    row("string.size() -> int", Entry::Dynamic("containers::size")),
    row("string.contains(string) -> bool", Entry::Dynamic("containers::contains")).cost(Cost::Overload("cost::contains")),
    row("string.endsWith(string) -> bool", Entry::Dynamic("containers::ends_with")).cost(Cost::Overload("cost::scan")),
    row("string.startsWith(string) -> bool", Entry::Dynamic("containers::starts_with")).cost(Cost::Overload("cost::scan")),
];
