//! Resource quantities.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("quantity(string) -> Quantity", Entry::Typed("quantity::quantity")).cost(Cost::Function("cost::library_scan")).since(29),
    row("isQuantity(string) -> bool", Entry::Typed("quantity::is_quantity")).cost(Cost::Function("cost::library_scan")).since(29),
    row("sign(Quantity) -> int", Entry::Typed("quantity::sign")).since(29),
    row("Quantity.isGreaterThan(Quantity) -> bool", Entry::Typed("quantity::is_greater_than")).since(29),
    row("Quantity.isLessThan(Quantity) -> bool", Entry::Typed("quantity::is_less_than")).since(29),
    row("Quantity.compareTo(Quantity) -> int", Entry::Typed("quantity::compare_to")).since(29),
    row("Quantity.asApproximateFloat() -> double", Entry::Typed("quantity::as_approximate_float")).since(29),
    row("Quantity.asInteger() -> int", Entry::Typed("quantity::as_integer")).since(29),
    row("Quantity.isInteger() -> bool", Entry::Typed("quantity::is_integer")).since(29),
    row("Quantity.add(Quantity) -> Quantity", Entry::Typed("quantity::add")).since(29),
    row("Quantity.add(int) -> Quantity", Entry::Typed("quantity::add_int")).since(29),
    row("Quantity.sub(Quantity) -> Quantity", Entry::Typed("quantity::sub")).since(29),
    row("Quantity.sub(int) -> Quantity", Entry::Typed("quantity::sub_int")).since(29),
];
