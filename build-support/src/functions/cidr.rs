//! Networks in CIDR notation.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("cidr(string) -> Cidr", typed!(cidr::cidr)).cost(cost!(Function, cost::library_scan)).since(31),
    row("isCIDR(string) -> bool", typed!(cidr::is_cidr)).cost(cost!(Function, cost::library_scan)).since(31),
    row("string(Cidr) -> string", typed!(cidr::to_string)).since(31),
    row("Cidr.containsIP(string) -> bool", typed!(cidr::contains_ip_text)).cost(cost!(Overload, cidr::contains_ip_text_cost)).since(31),
    row("Cidr.containsIP(Ip) -> bool", typed!(cidr::contains_ip)).cost(cost!(Function, cidr::contains_ip_cost)).since(31),
    row("Cidr.containsCIDR(string) -> bool", typed!(cidr::contains_cidr_text)).cost(cost!(Overload, cidr::contains_cidr_text_cost)).since(31),
    row("Cidr.containsCIDR(Cidr) -> bool", typed!(cidr::contains_cidr)).cost(cost!(Function, cidr::contains_cidr_cost)).since(31),
    row("Cidr.ip() -> Ip", typed!(cidr::address)).since(31),
    row("Cidr.prefixLength() -> int", typed!(cidr::prefix_length)).since(31),
    row("Cidr.masked() -> Cidr", typed!(cidr::masked)).since(31),
];
