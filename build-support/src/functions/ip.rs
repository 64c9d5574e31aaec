//! IP addresses.

use super::signature::{Row, row};
use super::{Cost, Entry};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row("ip(string) -> Ip", Entry::Typed("ip::ip")).cost(Cost::Function("cost::library_scan")).since(31),
    row("isIP(string) -> bool", Entry::Typed("ip::is_ip")).cost(Cost::Function("cost::library_scan")).since(31),
    row("ip.isCanonical(string) -> bool", Entry::Typed("ip::is_canonical")).cost(Cost::Function("cost::rebuild")).since(31),
    row("string(Ip) -> string", Entry::Typed("ip::to_string")).since(31),
    row("Ip.family() -> int", Entry::Typed("ip::family")).since(31),
    row("Ip.isUnspecified() -> bool", Entry::Typed("ip::is_unspecified")).since(31),
    row("Ip.isLoopback() -> bool", Entry::Typed("ip::is_loopback")).since(31),
    row("Ip.isLinkLocalMulticast() -> bool", Entry::Typed("ip::is_link_local_multicast")).since(31),
    row("Ip.isLinkLocalUnicast() -> bool", Entry::Typed("ip::is_link_local_unicast")).since(31),
    row("Ip.isGlobalUnicast() -> bool", Entry::Typed("ip::is_global_unicast")).since(31),
];
