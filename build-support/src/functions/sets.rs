//! The sets extension.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("sets.contains(list(T), list(T)) -> bool", typed!(sets::contains)).cost(cost!(Overload, sets::one_way_cost)),
    row("sets.equivalent(list(T), list(T)) -> bool", typed!(sets::equivalent)).cost(cost!(Overload, sets::two_way_cost)),
    row("sets.intersects(list(T), list(T)) -> bool", typed!(sets::intersects)).cost(cost!(Overload, sets::one_way_cost)),
];
