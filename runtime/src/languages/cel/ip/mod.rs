//! IP addresses.

mod parse;

use std::fmt::{self, Write};
use std::net::{IpAddr, Ipv4Addr};

use super::go_quote::Quoted;
use crate::languages::context::Context;
use crate::values::{Fault, Opaque, Test, Value};

pub(super) use parse::{Address, Malformed};

/// The address, if Kubernetes accepts it.
pub(super) fn accept(text: &str) -> Option<IpAddr> {
    let address = Address::parse(text.as_bytes()).ok()?;
    (!address.has_zone && !address.is_mapped()).then_some(address.ip)
}

/// The error for a text that [`accept`] refuses.
#[cold]
fn refusal<'a>(cx: &Context<'a>, text: &str) -> Fault<'a> {
    let quoted = Quoted(text);
    match Address::parse(text.as_bytes()) {
        Err(why) => cx.fault(format_args!("IP Address {quoted} parse error during conversion from string: {why}")),
        Ok(Address { has_zone: true, .. }) => {
            cx.fault(format_args!("IP address {quoted} with zone value is not allowed"))
        }
        Ok(_) => cx.fault(format_args!("IPv4-mapped IPv6 address {quoted} is not allowed")),
    }
}

fn read<'a>(cx: &Context<'a>, text: &str) -> Result<IpAddr, Fault<'a>> {
    accept(text).ok_or_else(|| cx.reserve(text.len()).err().unwrap_or_else(|| refusal(cx, text)))
}

/// `ip(text)`.
pub fn ip<'a>(cx: &Context<'a>, text: &str) -> Result<Value<'a>, Fault<'a>> {
    Ok(cx.opaque(Opaque::Ip(read(cx, text)?)))
}

/// `isIP(text)`.
pub fn is_ip<'a>(_: &Context<'a>, text: &str) -> Test<'a> {
    Ok(accept(text).is_some())
}

/// `ip.isCanonical(text)`.
pub fn is_canonical<'a>(cx: &Context<'a>, text: &str) -> Test<'a> {
    let mut unmatched = Unmatched(text);
    Ok(write!(unmatched, "{}", read(cx, text)?).is_ok() && unmatched.0.is_empty())
}

/// Compares what is written to it with a text, and holds the part still to come.
struct Unmatched<'t>(&'t str);

impl Write for Unmatched<'_> {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        self.0 = self.0.strip_prefix(part).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// `string(ip)`.
pub fn to_string<'a>(cx: &Context<'a>, ip: &IpAddr) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{ip}")))
}

/// `ip.family()`.
pub fn family<'a>(_: &Context<'a>, ip: &IpAddr) -> Result<i64, Fault<'a>> {
    Ok(if ip.is_ipv4() { 4 } else { 6 })
}

/// `ip.isUnspecified()`.
pub fn is_unspecified<'a>(_: &Context<'a>, ip: &IpAddr) -> Test<'a> {
    Ok(ip.is_unspecified())
}

/// `ip.isLoopback()`.
pub fn is_loopback<'a>(_: &Context<'a>, ip: &IpAddr) -> Test<'a> {
    Ok(ip.is_loopback())
}

/// `ip.isLinkLocalMulticast()`.
pub fn is_link_local_multicast<'a>(_: &Context<'a>, ip: &IpAddr) -> Test<'a> {
    Ok(match ip {
        IpAddr::V4(ip) => matches!(ip.octets(), [224, 0, 0, _]),
        IpAddr::V6(ip) => matches!(ip.octets(), [0xff, scope, ..] if scope & 0xf == 2),
    })
}

/// `ip.isLinkLocalUnicast()`.
pub fn is_link_local_unicast<'a>(_: &Context<'a>, ip: &IpAddr) -> Test<'a> {
    Ok(match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    })
}

/// `ip.isGlobalUnicast()`. Private and reserved ranges count as global.
pub fn is_global_unicast<'a>(cx: &Context<'a>, ip: &IpAddr) -> Test<'a> {
    let special = ip.is_unspecified() || ip.is_loopback() || ip.is_multicast() || *ip == Ipv4Addr::BROADCAST;
    Ok(!special && !is_link_local_unicast(cx, ip)?)
}
