//! Resource quantities.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("quantity(string) -> Quantity", typed!(quantity::quantity)).cost(cost!(Function, cost::library_scan)).since(29),
    row("isQuantity(string) -> bool", typed!(quantity::is_quantity)).cost(cost!(Function, cost::library_scan)).since(29),
    row("sign(Quantity) -> int", typed!(quantity::sign)).since(29),
    row("Quantity.isGreaterThan(Quantity) -> bool", typed!(quantity::is_greater_than)).since(29),
    row("Quantity.isLessThan(Quantity) -> bool", typed!(quantity::is_less_than)).since(29),
    row("Quantity.compareTo(Quantity) -> int", typed!(quantity::compare_to)).since(29),
    row("Quantity.asApproximateFloat() -> double", typed!(quantity::as_approximate_float)).since(29),
    row("Quantity.asInteger() -> int", typed!(quantity::as_integer)).since(29),
    row("Quantity.isInteger() -> bool", typed!(quantity::is_integer)).since(29),
    row("Quantity.add(Quantity) -> Quantity", typed!(quantity::add)).since(29),
    row("Quantity.add(int) -> Quantity", typed!(quantity::add_int)).since(29),
    row("Quantity.sub(Quantity) -> Quantity", typed!(quantity::sub)).since(29),
    row("Quantity.sub(int) -> Quantity", typed!(quantity::sub_int)).since(29),
];
