//! Networks in CIDR notation, such as `10.0.0.0/8`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::cost;
use super::go_quote::Quoted;
use super::ip::{Address, Malformed, accept};
use crate::languages::context::Context;
pub use crate::values::opaque::Cidr;
use crate::values::opaque::width;
use crate::values::{Fault, Opaque, Test, Value};

const PARSE_ERROR: &str = "network address parse error during conversion from string";

/// Why a text is no network.
enum Refusal<'t> {
    Plain(&'static str),
    Address(Malformed<'t>),
    Length(&'t str),
    Mapped,
}

impl Cidr {
    fn parse(text: &str) -> Result<Cidr, Refusal<'_>> {
        let (address, digits) = text.rsplit_once('/').ok_or(Refusal::Plain("no '/'"))?;
        let address = Address::parse(address.as_bytes()).map_err(Refusal::Address)?;
        if address.has_zone {
            return Err(Refusal::Plain("IPv6 zones cannot be present in a prefix"));
        }
        let length: i64 = match (digits.as_bytes(), digits.parse()) {
            ([_] | [b'1'..=b'9', ..], Ok(length)) => length,
            _ => return Err(Refusal::Length(digits)),
        };
        match u8::try_from(length).ok().filter(|length| *length <= width(&address.ip)) {
            None => Err(Refusal::Plain("prefix length out of range")),
            Some(_) if address.is_mapped() => Err(Refusal::Mapped),
            Some(length) => Ok(Cidr { ip: address.ip, length }),
        }
    }

    /// `ip` with all but this prefix's number of bits cleared.
    fn mask(&self, ip: IpAddr) -> IpAddr {
        let length = self.length.into();
        match ip {
            IpAddr::V4(ip) => Ipv4Addr::from_bits(ip.to_bits() & !u32::MAX.checked_shr(length).unwrap_or(0)).into(),
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & !u128::MAX.checked_shr(length).unwrap_or(0)).into(),
        }
    }

    fn holds(&self, ip: IpAddr) -> bool {
        self.mask(ip) == self.mask(self.ip)
    }
}

impl Refusal<'_> {
    /// The API server wraps Go's own errors twice in the same words.
    #[cold]
    fn fault<'a>(&self, cx: &Context<'a>, text: &str) -> Fault<'a> {
        if let Err(fault) = cx.reserve(text.len()) {
            return fault;
        }
        let text = Quoted(text);
        let wrap = |why: &dyn fmt::Display| {
            cx.fault(format_args!("{PARSE_ERROR}: {PARSE_ERROR}: netip.ParsePrefix({text}): {why}"))
        };
        match self {
            Refusal::Plain(why) => wrap(why),
            Refusal::Address(why) => wrap(why),
            Refusal::Length(digits) => wrap(&format_args!("bad bits after slash: {}", Quoted(digits))),
            Refusal::Mapped => cx.fault(format_args!("{PARSE_ERROR}: IPv4-mapped IPv6 address {text} is not allowed")),
        }
    }
}

fn read<'a>(cx: &Context<'a>, text: &str) -> Result<Cidr, Fault<'a>> {
    Cidr::parse(text).map_err(|refusal| refusal.fault(cx, text))
}

/// `cidr(text)`.
pub fn cidr<'a>(cx: &Context<'a>, text: &str) -> Result<Value<'a>, Fault<'a>> {
    Ok(cx.opaque(Opaque::Cidr(read(cx, text)?)))
}

/// `isCIDR(text)`.
pub fn is_cidr<'a>(_: &Context<'a>, text: &str) -> Test<'a> {
    Ok(Cidr::parse(text).is_ok())
}

/// `string(cidr)`.
pub fn to_string<'a>(cx: &Context<'a>, cidr: &Cidr) -> Result<&'a str, Fault<'a>> {
    Ok(cx.print(format_args!("{cidr}")))
}

/// `cidr.containsIP(ip)`.
pub fn contains_ip<'a>(_: &Context<'a>, cidr: &Cidr, ip: &IpAddr) -> Test<'a> {
    Ok(cidr.holds(*ip))
}

/// `cidr.containsIP(text)`. The API server loses the reason why a text is no address.
pub fn contains_ip_text<'a>(_: &Context<'a>, cidr: &Cidr, text: &str) -> Test<'a> {
    Ok(cidr.holds(accept(text).ok_or(Fault::NO_SUCH_OVERLOAD)?))
}

/// `cidr.containsCIDR(other)`.
pub fn contains_cidr<'a>(_: &Context<'a>, cidr: &Cidr, other: &Cidr) -> Test<'a> {
    Ok(cidr.length <= other.length && cidr.holds(other.ip))
}

/// `cidr.containsCIDR(text)`.
pub fn contains_cidr_text<'a>(cx: &Context<'a>, cidr: &Cidr, text: &str) -> Test<'a> {
    contains_cidr(cx, cidr, &read(cx, text)?)
}

/// `cidr.ip()`.
pub fn address<'a>(cx: &Context<'a>, cidr: &Cidr) -> Result<Value<'a>, Fault<'a>> {
    Ok(cx.opaque(Opaque::Ip(cidr.ip)))
}

/// `cidr.prefixLength()`.
pub fn prefix_length<'a>(_: &Context<'a>, cidr: &Cidr) -> Result<i64, Fault<'a>> {
    Ok(cidr.length.into())
}

/// `cidr.masked()`.
pub fn masked<'a>(cx: &Context<'a>, cidr: &Cidr) -> Result<Value<'a>, Fault<'a>> {
    Ok(cx.opaque(Opaque::Cidr(Cidr { ip: cidr.mask(cidr.ip), ..*cidr })))
}

/// The cost of `containsIP`: two passes over the prefix.
pub fn contains_ip_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    cost::rebuild(args, result)
}

/// The cost of `containsCIDR`: that of `containsIP`, a pass to mask, and a comparison of lengths.
pub fn contains_cidr_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    contains_ip_cost(args, result) + cost::library_scan(args, result) + 1
}

/// The cost of `containsIP` where the checker knows its argument to be text, which is only then charged for.
pub fn contains_ip_text_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    contains_ip_cost(args, result) + cost::library_scan(args.get(1..).unwrap_or_default(), result)
}

/// The same for `containsCIDR`.
pub fn contains_cidr_text_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    contains_cidr_cost(args, result) + cost::library_scan(args.get(1..).unwrap_or_default(), result)
}
