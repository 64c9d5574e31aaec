//! Networks and addresses.

use std::net::{IpAddr, Ipv6Addr};

use super::{elements, gather};
use crate::languages::context::Context;
use crate::languages::rego::collect::{self, Values};
use crate::languages::rego::members;
use crate::values::Value;

/// The most addresses that a network is expanded to.
const MAX_EXPANSION: u128 = 1 << 20;

/// Whether it is IPv4, and its first and last address. Go takes a mapped address for IPv4.
type Span = (bool, u128, u128);

fn span(address: &str, prefix: Option<&str>) -> Option<Span> {
    let (bits, width): (u128, u32) = match address.parse().ok()? {
        IpAddr::V4(address) => (address.to_ipv6_mapped().into(), 32),
        IpAddr::V6(address) => (address.into(), 128),
    };
    let kept = prefix.map_or(Some(width), |digits| digits.parse().ok().filter(|_| !digits.starts_with('+')))?;
    let hosts = u128::MAX.checked_shr(128 - width.checked_sub(kept)?).unwrap_or(0);
    Some(((bits & !hosts) >> 32 == 0xffff, bits & !hosts, bits | hosts))
}

fn network(value: &Value<'_>) -> Option<Span> {
    value.as_str()?.split_once('/').and_then(|(address, prefix)| span(address, Some(prefix)))
}

/// `net.cidr_is_valid`.
pub fn is_valid<'a>(_: &Context<'a>, cidr: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(network(cidr).is_some()))
}

/// `net.cidr_contains`, or `net.cidr_overlap`.
pub fn contains<'a>(_: &Context<'a>, cidr: &Value<'a>, other: &Value<'a>) -> Option<Value<'a>> {
    let (a, b) = (network(cidr)?, network(other).or_else(|| span(other.as_str()?, None))?);
    // The last address of `::/80` is a mapped one, which no IPv6 network holds.
    Some(Value::Bool(a.0 == b.0 && a.0 == (b.2 >> 32 == 0xffff) && a.1 <= b.1 && b.2 <= a.2))
}

/// `net.cidr_intersects`.
pub fn intersects<'a>(_: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    let (a, b) = (network(a)?, network(b)?);
    Some(Value::Bool(a.0 == b.0 && a.1 <= b.2 && b.1 <= a.2))
}

/// Visits each key and network of an argument. A string is its own key, and an array's first element stands for it.
fn each<'a>(of: &Value<'a>, mut visit: impl FnMut(Value<'a>, &Value<'a>) -> Option<()>) -> Option<()> {
    if let Value::Str(..) = of {
        return visit(*of, of);
    }
    members(of).try_for_each(|(key, member)| match member {
        Value::Str(..) => visit(key, member),
        Value::List([first, ..]) => visit(key, first),
        _ => None,
    })
}

/// `net.cidr_contains_matches`.
pub fn contains_matches<'a>(cx: &Context<'a>, cidrs: &Value<'a>, others: &Value<'a>) -> Option<Value<'a>> {
    let mut found = Values::new(cx);
    each(cidrs, |outer, cidr| {
        each(others, |inner, other| {
            cx.round()?;
            if let Value::Bool(true) = contains(cx, cidr, other)? {
                found.push(&collect::array(cx, &[outer, inner]));
            }
            Some(())
        })
    })?;
    Some(found.set())
}

fn address(bits: u128) -> IpAddr {
    Ipv6Addr::from(bits).to_canonical()
}

/// `net.cidr_expand`.
pub fn expand<'a>(cx: &Context<'a>, cidr: &Value<'a>) -> Option<Value<'a>> {
    let (_, first, last) = network(cidr)?;
    if last - first >= MAX_EXPANSION {
        return cx.fail("net.cidr_expand takes a network of at most 1,048,576 addresses");
    }
    let shown = |bits| cx.round().map(|()| Value::text(cx.print(format_args!("{}", address(bits)))));
    Some(collect::set(cx, gather(cx, (first..=last).map_while(shown))?))
}

/// A run of addresses: its first, its last, and the one to write.
type Run = (u128, u128, u128);

/// An IPv4 address stands for the network of its class, and is written as it came unless that is merged.
fn run(value: &Value<'_>) -> Option<Run> {
    if let Some((_, first, last)) = network(value) {
        return Some((first, last, first));
    }
    let (_, bits, _) = span(value.as_str()?, None).filter(|span| span.0)?;
    let hosts: u128 = 0xff_ffff >> (8 * (bits as u32).leading_ones().min(2));
    Some((bits & !hosts, bits | hosts, bits))
}

/// `net.cidr_merge`.
pub fn merge<'a>(cx: &Context<'a>, cidrs: &Value<'a>) -> Option<Value<'a>> {
    let mut runs = elements(cidrs)?.iter().map(run).collect::<Option<Vec<Run>>>()?;
    runs.sort_unstable();
    runs.dedup_by(|next, kept| {
        let touches = next.0.saturating_sub(1) <= kept.1;
        *kept = if touches { (kept.0, kept.1.max(next.1), kept.0) } else { *kept };
        touches
    });
    let mut found = Values::new(cx);
    for (first, last, written) in runs {
        let mut next = Some(first);
        while let Some(start) = next.filter(|start| *start <= last) {
            cx.round()?;
            let fitting = (last - start).checked_add(1).map_or(128, u128::ilog2);
            let host_bits = fitting.min(start.trailing_zeros());
            let shown = address(if start == first { written } else { start });
            let prefix = if shown.is_ipv4() { 32_u32 } else { 128 }.saturating_sub(host_bits);
            found.push(&Value::text(cx.print(format_args!("{shown}/{prefix}"))));
            next = 1_u128.checked_shl(host_bits).and_then(|size| start.checked_add(size));
        }
    }
    Some(found.set())
}
