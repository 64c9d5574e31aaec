//! Formats of hosts and their addresses.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::LazyLock;

use regex::Regex;

use super::is_hex;

/// An address whose fields may have leading zeros, as Go once allowed.
fn padded_address(text: &str) -> Option<IpAddr> {
    let (mut kept, mut length) = ([0; 48], 0);
    let mut starts_field = true;
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        if !(starts_field && byte == b'0' && bytes.peek().is_some_and(u8::is_ascii_hexdigit)) {
            *kept.get_mut(length)? = byte;
            length += 1;
            starts_field = matches!(byte, b'.' | b':');
        }
    }
    str::from_utf8(kept.get(..length)?).ok()?.parse().ok()
}

/// An IPv6 address that ends in an IPv4 address counts too.
pub(super) fn is_ipv4(text: &str) -> bool {
    text.contains('.') && padded_address(text).is_some()
}

pub(super) fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

pub(super) fn is_cidr(text: &str) -> bool {
    let Some((address, prefix)) = text.split_once('/').filter(|(_, prefix)| !prefix.starts_with('+')) else {
        return false;
    };
    padded_address(address)
        .zip(prefix.parse::<u8>().ok())
        .is_some_and(|(ip, bits)| bits <= if ip.is_ipv4() { 32 } else { 128 })
}

pub(super) fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let mut groups = text.split(separator);
        matches!(groups.clone().count() * width / 2, 6 | 8 | 20)
            && groups.all(|group| group.len() == width && is_hex(group))
    })
}

/// The classes are those of the Unicode version that Go has.
static LETTER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\p{L}&&\p{age=15.0}]").ok());
static SYMBOL: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\p{S}&&\p{age=15.0}]").ok());

fn is_in(class: &Option<Regex>, c: char) -> bool {
    class.as_ref().is_some_and(|class| class.is_match(c.encode_utf8(&mut [0; 4])))
}

fn is_letter(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphabetic() } else { is_in(&LETTER, c) }
}

fn is_in_label(c: char) -> bool {
    is_letter(c) || if c.is_ascii() { c.is_ascii_digit() || "$+<=>^`|~".contains(c) } else { is_in(&SYMBOL, c) }
}

/// A name with no dot can have a dash only as its second character.
pub(super) fn is_hostname(text: &str) -> bool {
    if text.len() > 255 || text.split('.').any(|label| label.len() > 63) {
        return false;
    }
    let Some((labels, top)) = text.rsplit_once('.') else {
        let rest = text.strip_prefix(is_in_label);
        return rest.is_some_and(|rest| rest.strip_prefix('-').unwrap_or(rest).chars().all(is_in_label));
    };
    let is_label = |label: &str| {
        label.starts_with(is_in_label) && !label.ends_with('-') && label.chars().all(|c| c == '-' || is_in_label(c))
    };
    labels.split('.').all(is_label) && top.chars().count() >= 2 && top.chars().all(is_letter)
}
