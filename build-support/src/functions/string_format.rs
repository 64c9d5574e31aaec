//! `string.format`, of the strings extension. It is charged for its template alone.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("string.format(list(dyn)) -> string", typed!(string_format::format)).cost(cost!(Overload, cost::scan)).variadic().since(30),
];
