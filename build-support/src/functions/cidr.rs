//! Networks in CIDR notation.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("cidr(string) -> Cidr", Entry::Typed("cidr::cidr")).cost(Cost::Function("cost::library_scan")).since(31),
    row("isCIDR(string) -> bool", Entry::Typed("cidr::is_cidr")).cost(Cost::Function("cost::library_scan")).since(31),
    row("string(Cidr) -> string", Entry::Typed("cidr::to_string")).since(31),
    row("Cidr.containsIP(string) -> bool", Entry::Typed("cidr::contains_ip_text")).cost(Cost::Overload("cidr::contains_ip_text_cost")).since(31),
    row("Cidr.containsIP(Ip) -> bool", Entry::Typed("cidr::contains_ip")).cost(Cost::Function("cidr::contains_ip_cost")).since(31),
    row("Cidr.containsCIDR(string) -> bool", Entry::Typed("cidr::contains_cidr_text")).cost(Cost::Overload("cidr::contains_cidr_text_cost")).since(31),
    row("Cidr.containsCIDR(Cidr) -> bool", Entry::Typed("cidr::contains_cidr")).cost(Cost::Function("cidr::contains_cidr_cost")).since(31),
    row("Cidr.ip() -> Ip", Entry::Typed("cidr::address")).since(31),
    row("Cidr.prefixLength() -> int", Entry::Typed("cidr::prefix_length")).since(31),
    row("Cidr.masked() -> Cidr", Entry::Typed("cidr::masked")).since(31),
];
