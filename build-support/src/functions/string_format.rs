//! `string.format`, of the strings extension. It is charged for its template alone.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("string.format(list(dyn)) -> string", Entry::Typed("string_format::format")).cost(Cost::Overload("cost::scan")).variadic().since(30),
];
