//! IP addresses.

use super::signature::{Row, row};
use super::symbol::{cost, typed};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("ip(string) -> Ip", typed!(ip::ip)).cost(cost!(Function, cost::library_scan)).since(31),
    row("isIP(string) -> bool", typed!(ip::is_ip)).cost(cost!(Function, cost::library_scan)).since(31),
    row("ip.isCanonical(string) -> bool", typed!(ip::is_canonical)).cost(cost!(Function, cost::rebuild)).since(31),
    row("string(Ip) -> string", typed!(ip::to_string)).since(31),
    row("Ip.family() -> int", typed!(ip::family)).since(31),
    row("Ip.isUnspecified() -> bool", typed!(ip::is_unspecified)).since(31),
    row("Ip.isLoopback() -> bool", typed!(ip::is_loopback)).since(31),
    row("Ip.isLinkLocalMulticast() -> bool", typed!(ip::is_link_local_multicast)).since(31),
    row("Ip.isLinkLocalUnicast() -> bool", typed!(ip::is_link_local_unicast)).since(31),
    row("Ip.isGlobalUnicast() -> bool", typed!(ip::is_global_unicast)).since(31),
];
