//! The sets extension.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("sets.contains(list(T), list(T)) -> bool", Entry::Typed("sets::contains")).cost(Cost::Overload("sets::one_way_cost")),
    row("sets.equivalent(list(T), list(T)) -> bool", Entry::Typed("sets::equivalent")).cost(Cost::Overload("sets::two_way_cost")),
    row("sets.intersects(list(T), list(T)) -> bool", Entry::Typed("sets::intersects")).cost(Cost::Overload("sets::one_way_cost")),
];
