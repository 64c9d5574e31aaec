//! Networks and addresses.

use std::net::IpAddr;

use crate::context::Context;
use crate::value::Value;

/// Whether it is IPv4, and its first and last address. Go takes a mapped address for IPv4.
type Span = (bool, u128, u128);

fn span(address: &str, prefix: Option<&str>) -> Option<Span> {
    let (bits, width): (u128, u32) = match address.parse().ok()? {
        IpAddr::V4(address) => (address.to_ipv6_mapped().into(), 32),
        IpAddr::V6(address) => (address.into(), 128),
    };
    let kept: u32 =
        prefix.map_or(Some(width), |digits: &str| digits.parse().ok().filter(|_: &u32| !digits.starts_with('+')))?;
    let hosts: u128 = u128::MAX.checked_shr(128 - width.checked_sub(kept)?).unwrap_or(0);
    Some(((bits & !hosts) >> 32 == 0xffff, bits & !hosts, bits | hosts))
}

fn network(value: &Value<'_>) -> Option<Span> {
    value.as_str()?.split_once('/').and_then(|(address, prefix): (&str, &str)| span(address, Some(prefix)))
}

/// `net.cidr_is_valid`.
pub fn is_valid<'a>(_: &Context<'a>, cidr: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(network(cidr).is_some()))
}

/// `net.cidr_contains`, or `net.cidr_overlap`.
pub fn contains<'a>(_: &Context<'a>, cidr: &Value<'a>, other: &Value<'a>) -> Option<Value<'a>> {
    let (a, b): (Span, Span) = (network(cidr)?, network(other).or_else(|| span(other.as_str()?, None))?);
    Some(Value::Bool(a.0 == b.0 && a.1 <= b.1 && b.2 <= a.2))
}

/// `net.cidr_intersects`.
pub fn intersects<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    let (a, b): (Span, Span) = (network(a)?, network(b)?);
    Some(Value::Bool(a.0 == b.0 && a.1 <= b.2 && b.1 <= a.2))
}
