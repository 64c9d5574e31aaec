//! cel-go's `regex` functions.

use crate::functions::signature::{Row, row};
use crate::functions::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("regex.extract(string, string) -> optional(string)", typed!(kyverno::regex_extensions::extract)).cost(cost!(Overload, kyverno::regex_extensions::extract_cost)),
    row("regex.extractAll(string, string) -> list(string)", typed!(kyverno::regex_extensions::extract_all)).cost(cost!(Overload, kyverno::regex_extensions::extract_all_cost)),
    row("regex.replace(string, string, string) -> string", typed!(kyverno::regex_extensions::replace)).cost(cost!(Overload, kyverno::regex_extensions::replace_cost)),
    row("regex.replace(string, string, string, int) -> string", typed!(kyverno::regex_extensions::replace_first)).cost(cost!(Overload, kyverno::regex_extensions::replace_cost)),
];
