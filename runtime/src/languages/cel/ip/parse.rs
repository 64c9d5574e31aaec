//! Reads IP addresses, and finds in a malformed one the fault that Go's `net/netip` reports.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::languages::cel::go_quote::QuotedBytes;

/// An address as written.
pub(in crate::languages::cel) struct Address {
    pub ip: IpAddr,
    /// Whether a `%zone` follows it.
    pub has_zone: bool,
}

/// Why a text is no address.
#[derive(Clone, Copy)]
pub(in crate::languages::cel) struct Malformed<'t> {
    text: &'t [u8],
    flaw: Flaw<'t>,
}

/// A reason, and the text from the fault on if Go shows that.
type Flaw<'t> = (&'static str, &'t [u8]);

impl fmt::Display for Malformed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (reason, at) = self.flaw;
        write!(out, "ParseAddr({}): {reason}", QuotedBytes(self.text))?;
        if at.is_empty() { Ok(()) } else { write!(out, " (at {})", QuotedBytes(at)) }
    }
}

impl Address {
    /// The first separator decides which family is expected.
    pub fn parse(text: &[u8]) -> Result<Address, Malformed<'_>> {
        match text.iter().find(|byte| matches!(byte, b'.' | b':' | b'%')) {
            Some(b'.') => dotted(text).map(|ip| Address { ip: ip.into(), has_zone: false }),
            Some(b':') => zoned(text),
            Some(_) => flaw("missing IPv6 address"),
            None => flaw("unable to parse IP"),
        }
        .map_err(|flaw| Malformed { text, flaw })
    }

    /// Whether it is an IPv4 address in IPv6 form, which Kubernetes refuses.
    pub fn is_mapped(&self) -> bool {
        self.ip.to_canonical() != self.ip
    }
}

fn flaw<'t, T>(reason: &'static str) -> Result<T, Flaw<'t>> {
    Err((reason, &[]))
}

fn dotted(text: &[u8]) -> Result<Ipv4Addr, Flaw<'_>> {
    let mut octets: [u8; 4] = [0; 4];
    let mut rest = text;
    for (position, octet) in octets.iter_mut().enumerate() {
        let (digits, after) = leading(rest, u8::is_ascii_digit);
        if let [b'0', _, ..] = digits {
            return flaw("IPv4 field has octet with leading zero");
        }
        let value = digits.iter().try_fold(0, |sum: u8, digit| sum.checked_mul(10)?.checked_add(digit - b'0'));
        *octet = value.map_or(flaw("IPv4 field has value >255"), Ok)?;
        rest = match after {
            [] if position == 3 => return Ok(octets.into()),
            [] => return flaw("IPv4 address too short"),
            [b'.', next @ ..] if !digits.is_empty() && !next.is_empty() => next,
            [b'.', ..] => return Err(("IPv4 field must have at least one digit", after)),
            _ => return Err(("unexpected character", after)),
        };
    }
    flaw("IPv4 address too long")
}

fn zoned(text: &[u8]) -> Result<Address, Flaw<'_>> {
    match leading(text, |byte| *byte != b'%') {
        (_, b"%") => flaw("zone must be a non-empty string"),
        (address, zone) => Ok(Address { ip: grouped(address)?.into(), has_zone: !zone.is_empty() }),
    }
}

fn grouped(text: &[u8]) -> Result<Ipv6Addr, Flaw<'_>> {
    let mut groups: [u16; 8] = [0; 8];
    let mut count = 0;
    // How many groups stand before the `::`.
    let mut gap = text.starts_with(b"::").then_some(0);
    let mut rest = text.strip_prefix(b"::").unwrap_or(text);
    while !rest.is_empty() {
        let (digits, after) = leading(rest, u8::is_ascii_hexdigit);
        match digits.len() {
            _ if count == 8 => return Err(("trailing garbage after address", rest)),
            0 => return Err(("each colon-separated field must have at least one digit", rest)),
            5.. => return Err(("each group must have 4 or less digits", rest)),
            _ => {}
        }
        if after.starts_with(b".") {
            if gap.is_none() && count != 6 {
                return Err(("embedded IPv4 address must replace the final 2 fields of the address", rest));
            }
            let Some([high, low, ..]) = groups.get_mut(count..) else {
                return Err(("too many hex fields to fit an embedded IPv4 at the end of the address", rest));
            };
            let bits = dotted(rest)?.to_bits();
            (*high, *low) = ((bits >> 16) as u16, bits as u16);
            count += 2;
            break;
        }
        let values = digits.iter().filter_map(|digit| char::from(*digit).to_digit(16));
        groups[count] = values.fold(0, |sum, value| sum << 4 | value as u16);
        count += 1;
        rest = match after {
            [] => after,
            [b':'] => return Err(("colon must be followed by more characters", after)),
            [b':', b':', ..] if gap.is_some() => return Err(("multiple :: in address", &after[1..])),
            [b':', b':', next @ ..] => {
                gap = Some(count);
                next
            }
            [b':', next @ ..] => next,
            _ => return Err(("unexpected character, want colon", after)),
        };
    }
    match (gap, 8 - count) {
        (None, 0) => {}
        (None, _) => return flaw("address string too short"),
        (Some(_), 0) => return flaw("the :: must expand to at least one field of zeros"),
        (Some(gap), zeros) => groups[gap..].rotate_right(zeros),
    }
    Ok(groups.into())
}

/// The longest start of `text` whose bytes all fit, and what follows it.
fn leading(text: &[u8], fits: impl Fn(&u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| fits(byte)).count())
}
