//! The strings extension, at version 2.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("string.charAt(int) -> string", typed!(strings::char_at)),
    row("string.indexOf(string) -> int", typed!(strings::index_of)).cost(cost!(Function, cost::traversal)),
    row("string.indexOf(string, int) -> int", typed!(strings::index_of_from)).cost(cost!(Function, cost::traversal)).variadic(),
    row("string.lastIndexOf(string) -> int", typed!(strings::last_index_of)).cost(cost!(Function, cost::traversal)),
    row("string.lastIndexOf(string, int) -> int", typed!(strings::last_index_of_from)).cost(cost!(Function, cost::traversal)).variadic(),
    row("string.lowerAscii() -> string", typed!(strings::lower_ascii)).cost(cost!(Function, cost::library_scan)),
    row("string.replace(string, string) -> string", typed!(strings::replace)).cost(cost!(Function, cost::rebuild)).variadic(),
    row("string.replace(string, string, int) -> string", typed!(strings::replace_first)).cost(cost!(Function, cost::rebuild)).variadic(),
    row("string.split(string) -> list(string)", typed!(strings::split)).cost(cost!(Function, cost::rebuild)),
    row("string.split(string, int) -> list(string)", typed!(strings::split_into)).cost(cost!(Function, cost::rebuild)).variadic(),
    row("string.substring(int) -> string", typed!(strings::substring_from)).cost(cost!(Function, cost::library_scan)),
    row("string.substring(int, int) -> string", typed!(strings::substring)).cost(cost!(Function, cost::library_scan)).variadic(),
    row("string.trim() -> string", typed!(strings::trim)).cost(cost!(Function, cost::library_scan)),
    row("string.upperAscii() -> string", typed!(strings::upper_ascii)).cost(cost!(Function, cost::library_scan)),
    row("strings.quote(string) -> string", typed!(strings::quote)).cost(cost!(Overload, cost::scan)).since(30),
    row("list(string).join() -> string", typed!(strings::join)).cost(cost!(Function, cost::join)),
    row("list(string).join(string) -> string", typed!(strings::join_with)).cost(cost!(Function, cost::join)),
];
