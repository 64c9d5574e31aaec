//! The functions that only a mutation has.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

pub(super) const ROWS: &[Row] = &[
    row("jsonpatch.escapeKey(string) -> string", typed!(objects::escape_key)).cost(cost!(Function, cost::library_scan)),
    row("@withField(dyn, string, bool) -> dyn", typed!(objects::with_field)).cost(cost!(Function, objects::free)),
];
