//! What the core language asks of strings, lists and maps: their size and what they hold.

use super::signature::{Row, row};
use super::symbol::{cost, dynamic};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("@in(A, list(A)) -> bool", dynamic!(containers::is_in)).cost(cost!(Overload, cost::membership)),
    row("@in(A, map(A, B)) -> bool", dynamic!(containers::is_in)),
    row("size(bytes) -> int", dynamic!(containers::size)),
    row("bytes.size() -> int", dynamic!(containers::size)),
    row("size(list(A)) -> int", dynamic!(containers::size)),
    row("list(A).size() -> int", dynamic!(containers::size)),
    row("size(map(A, B)) -> int", dynamic!(containers::size)),
    row("map(A, B).size() -> int", dynamic!(containers::size)),
    row("size(string) -> int", dynamic!(containers::size)),
    row("string.size() -> int", dynamic!(containers::size)),
    row("string.contains(string) -> bool", dynamic!(containers::contains)).cost(cost!(Overload, cost::contains)),
    row("string.endsWith(string) -> bool", dynamic!(containers::ends_with)).cost(cost!(Overload, cost::scan)),
    row("string.startsWith(string) -> bool", dynamic!(containers::starts_with)).cost(cost!(Overload, cost::scan)),
];
