//! Kubernetes' list library. A `dyn` receiver of `indexOf` may be a list, so these rows precede the strings'.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("list(A).indexOf(A) -> int", Entry::Typed("lists::index_of")).cost(Cost::Function("cost::traversal")),
    row("list(A).lastIndexOf(A) -> int", Entry::Typed("lists::last_index_of")).cost(Cost::Function("cost::traversal")),
];
