//! The strings extension, at version 2.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("string.charAt(int) -> string", Entry::Typed("strings::char_at")),
    row("string.indexOf(string) -> int", Entry::Typed("strings::index_of")).cost(Cost::Function("cost::traversal")),
    row("string.indexOf(string, int) -> int", Entry::Typed("strings::index_of_from")).cost(Cost::Function("cost::traversal")).variadic(),
    row("string.lastIndexOf(string) -> int", Entry::Typed("strings::last_index_of")).cost(Cost::Function("cost::traversal")),
    row("string.lastIndexOf(string, int) -> int", Entry::Typed("strings::last_index_of_from")).cost(Cost::Function("cost::traversal")).variadic(),
    row("string.lowerAscii() -> string", Entry::Typed("strings::lower_ascii")).cost(Cost::Function("cost::library_scan")),
    row("string.replace(string, string) -> string", Entry::Typed("strings::replace")).cost(Cost::Function("cost::rebuild")).variadic(),
    row("string.replace(string, string, int) -> string", Entry::Typed("strings::replace_first")).cost(Cost::Function("cost::rebuild")).variadic(),
    row("string.split(string) -> list(string)", Entry::Typed("strings::split")).cost(Cost::Function("cost::rebuild")),
    row("string.split(string, int) -> list(string)", Entry::Typed("strings::split_into")).cost(Cost::Function("cost::rebuild")).variadic(),
    row("string.substring(int) -> string", Entry::Typed("strings::substring_from")).cost(Cost::Function("cost::library_scan")),
    row("string.substring(int, int) -> string", Entry::Typed("strings::substring")).cost(Cost::Function("cost::library_scan")).variadic(),
    row("string.trim() -> string", Entry::Typed("strings::trim")).cost(Cost::Function("cost::library_scan")),
    row("string.upperAscii() -> string", Entry::Typed("strings::upper_ascii")).cost(Cost::Function("cost::library_scan")),
    row("strings.quote(string) -> string", Entry::Typed("strings::quote")).cost(Cost::Overload("cost::scan")).since(30),
    row("list(string).join() -> string", Entry::Typed("strings::join")).cost(Cost::Function("cost::join")),
    row("list(string).join(string) -> string", Entry::Typed("strings::join_with")).cost(Cost::Function("cost::join")),
];
