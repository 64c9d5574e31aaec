//! IP addresses and ranges, read as leniently as the API server reads its older fields: `010.0.0.1/8` passes.

use std::net::IpAddr;

use super::forms::Form;

pub(super) const CIDR: Form = Form {
    test: |text| Range::parse(text).is_some(),
    advice: "give a range such as 10.0.0.0/8 or 2001:db8::/64; end a single IPv4 address with /32",
};

pub(super) fn parse_ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let parts = text.split_inclusive(['.', ':']).map(|mut part| {
            while part.starts_with('0') && part.as_bytes().get(1).is_some_and(u8::is_ascii_hexdigit) {
                part = &part[1..];
            }
            part
        });
        parts.collect::<String>().parse().ok()
    })
}

/// A CIDR. Its address may have bits set after the prefix.
#[derive(Clone, Copy)]
pub(super) struct Range {
    address: IpAddr,
    prefix: u32,
}

impl Range {
    pub fn parse(text: &str) -> Option<Range> {
        let (address, digits) = text.split_once('/')?;
        let range = Range { address: parse_ip(address)?, prefix: digits.parse().ok()? };
        let width = if range.address.is_ipv4() { 32 } else { 128 };
        (range.prefix <= width && !digits.starts_with('+')).then_some(range)
    }

    /// Whether `inner` is certainly no strict subset of this range.
    pub fn excludes(self, inner: Range) -> bool {
        let shared_bits = match (self.address, inner.address) {
            // The API server takes `::ffff:10.0.0.0` for IPv4 in some comparisons only.
            (outer, inner) if outer.to_canonical() != outer || inner.to_canonical() != inner => return false,
            (IpAddr::V4(outer), IpAddr::V4(inner)) => (outer.to_bits() ^ inner.to_bits()).leading_zeros(),
            (IpAddr::V6(outer), IpAddr::V6(inner)) => (outer.to_bits() ^ inner.to_bits()).leading_zeros(),
            _ => return true,
        };
        shared_bits < self.prefix || inner.prefix <= self.prefix
    }
}
