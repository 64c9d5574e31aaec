//! Regular expressions: the language's `matches`, and Kubernetes' `find` and `findAll`.

use super::signature::{Row, row};
use super::symbol::{cost, regex};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    // The API server's cost model knows only the method.
    row("matches(string, string) -> bool", regex!(matches, matches_literal)),
    row("string.matches(string) -> bool", regex!(matches, matches_literal)).cost(cost!(Overload, cost::matches)),
    row("string.find(string) -> string", regex!(find, find_literal)).cost(cost!(Function, cost::find)),
    row("string.findAll(string) -> list(string)", regex!(find_all, find_all_literal)).cost(cost!(Function, cost::find)),
    row("string.findAll(string, int) -> list(string)", regex!(find_first, find_first_literal, 2)).cost(cost!(Function, cost::find)).variadic(),
];
