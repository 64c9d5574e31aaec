//! Addresses and networks.

use std::fmt;
use std::net::IpAddr;

/// An address and a prefix length. The address keeps its host bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cidr {
    pub(crate) ip: IpAddr,
    pub(crate) length: u8,
}

impl Cidr {
    /// The bytes that its prefix covers.
    pub(super) fn cost_size(&self) -> u64 {
        self.length.div_ceil(8).into()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.ip, self.length)
    }
}

/// The bits in an address of this family.
pub(crate) fn width(ip: &IpAddr) -> u8 {
    if ip.is_ipv4() { 32 } else { 128 }
}
