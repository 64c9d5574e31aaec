//! The extensions of a certificate or a request, and the fields that Go fills from them.

use std::collections::BTreeMap;

use super::der::{BOOLEAN, Element, INTEGER, NESTED, OCTETS, PLAIN, SEQUENCE};
use super::fields::{Field, Maker};
use crate::values::Value;

const KEY_USAGE: &[u64] = &[2, 5, 29, 15];
const ALTERNATIVE_NAMES: &[u64] = &[2, 5, 29, 17];
const BASIC_CONSTRAINTS: &[u64] = &[2, 5, 29, 19];
const NAME_CONSTRAINTS: &[u64] = &[2, 5, 29, 30];
const DISTRIBUTION_POINTS: &[u64] = &[2, 5, 29, 31];
const POLICIES: &[u64] = &[2, 5, 29, 32];
const AUTHORITY_KEY: &[u64] = &[2, 5, 29, 35];
const EXTENDED_USAGE: &[u64] = &[2, 5, 29, 37];
const AUTHORITY_ACCESS: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 1, 1];

const EMAIL: u8 = PLAIN + 1;
const DNS: u8 = PLAIN + 2;
const URI: u8 = PLAIN + 6;
const IP: u8 = PLAIN + 7;

pub(super) struct Extensions<'c, 'a, 'd> {
    make: Maker<'c, 'a>,
    listed: Value<'a>,
    /// Whether each is critical, and its bytes.
    by_id: BTreeMap<Vec<u64>, (bool, &'d [u8])>,
}

fn only<'d>(elements: &[Element<'d>], kind: u8) -> impl Iterator<Item = Element<'d>> {
    elements.iter().filter_map(move |element| element.of(kind))
}

/// What is inside each element of this kind.
fn inside<'d>(elements: &[Element<'d>], kind: u8) -> Option<Vec<Element<'d>>> {
    Some(only(elements, kind).map(|element| element.parts(kind)).collect::<Option<Vec<_>>>()?.concat())
}

/// The first part of each of these sequences.
fn firsts<'d>(sequences: &[Element<'d>]) -> Option<Vec<Element<'d>>> {
    sequences.iter().map(|sequence| sequence.parts(SEQUENCE)?.first().copied()).collect()
}

/// Go's number for an extended key usage.
fn usage_number(oid: &[u64]) -> Option<u64> {
    Some(match oid {
        [2, 5, 29, 37, 0] => 0,
        [1, 3, 6, 1, 5, 5, 7, 3, number @ 1..=9] => *number,
        [1, 3, 6, 1, 4, 1, 311, 10, 3, 3] => 10,
        [2, 16, 840, 1, 113_730, 4, 1] => 11,
        [1, 3, 6, 1, 4, 1, 311, 2, 1, 22] => 12,
        [1, 3, 6, 1, 4, 1, 311, 61, 1, 1] => 13,
        _ => return None,
    })
}

impl<'c, 'a, 'd> Extensions<'c, 'a, 'd> {
    /// `None` if one is malformed or stands twice.
    pub fn read(make: Maker<'c, 'a>, extensions: &[Element<'d>]) -> Option<Self> {
        let (mut listed, mut by_id) = (Vec::new(), BTreeMap::new());
        for extension in extensions {
            let (id, is_critical, value) = match extension.parts(SEQUENCE)?[..] {
                [id, value] => (id, false, value.of(OCTETS)?.content),
                [id, critical, value] => (id, critical.truth()?, value.of(OCTETS)?.content),
                _ => return None,
            };
            by_id.insert(id.oid()?, (is_critical, value)).is_none().then_some(())?;
            let fields = [("Id", make.oid(id)?), ("Critical", is_critical.into()), ("Value", make.bytes(value))];
            listed.push(Some(make.object(&fields)));
        }
        Some(Extensions { make, listed: make.list(listed)?, by_id })
    }

    /// The parts of an extension that is a sequence. One that is absent has none.
    fn parts(&self, id: &[u64]) -> Option<Vec<Element<'d>>> {
        self.by_id.get(id).map_or(Some(Vec::new()), |(_, bytes)| Element::parse(bytes)?.parts(SEQUENCE))
    }

    fn texts(&self, names: &[Element<'d>], kind: u8) -> Option<Value<'a>> {
        self.make.list(only(names, kind).map(|name| Some(self.make.text(name.ascii()?))))
    }

    /// The fields that a certificate and a request both have.
    pub fn shared_fields(&self) -> Option<[Field<'a>; 5]> {
        let names = self.parts(ALTERNATIVE_NAMES)?;
        Some([
            ("Extensions", self.listed),
            ("ExtraExtensions", Value::Null),
            ("DNSNames", self.texts(&names, DNS)?),
            ("EmailAddresses", self.texts(&names, EMAIL)?),
            ("IPAddresses", self.make.list(only(&names, IP).map(|name| self.make.address(name.content)))?),
        ])
    }

    pub fn uris(&self) -> Option<Vec<&'d str>> {
        only(&self.parts(ALTERNATIVE_NAMES)?, URI).map(Element::ascii).collect()
    }

    /// The fields that only a certificate has.
    pub fn certificate_fields(&self) -> Option<Vec<Field<'a>>> {
        let make = self.make;
        let usages: Vec<_> = self.parts(EXTENDED_USAGE)?.into_iter().map(Element::oid).collect::<Option<_>>()?;
        let usages = usages.iter().filter_map(|oid| usage_number(oid));
        let key = only(&self.parts(AUTHORITY_KEY)?, PLAIN).next();
        let points = inside(&inside(&inside(&self.parts(DISTRIBUTION_POINTS)?, SEQUENCE)?, NESTED)?, NESTED)?;
        let mut fields = vec![
            ("KeyUsage", Value::Double(self.key_usage()?.into())),
            ("ExtKeyUsage", make.list(usages.map(|number| Some(Value::Double(number as f64))))?),
            ("AuthorityKeyId", key.map_or(Value::Null, |key| make.bytes(key.content))),
            ("OCSPServer", self.access(1)?),
            ("IssuingCertificateURL", self.access(2)?),
            ("CRLDistributionPoints", self.texts(&points, URI)?),
            ("PolicyIdentifiers", make.list(firsts(&self.parts(POLICIES)?)?.into_iter().map(|id| make.oid(id)))?),
            ("PermittedDNSDomainsCritical", self.by_id.get(NAME_CONSTRAINTS).is_some_and(|it| it.0).into()),
        ];
        fields.extend(self.basic_constraints()?);
        let permitted = ["PermittedDNSDomains", "PermittedEmailAddresses", "PermittedURIDomains", "PermittedIPRanges"];
        let excluded = ["ExcludedDNSDomains", "ExcludedEmailAddresses", "ExcludedURIDomains", "ExcludedIPRanges"];
        fields.extend(permitted.into_iter().zip(self.name_constraints(NESTED)?));
        fields.extend(excluded.into_iter().zip(self.name_constraints(NESTED + 1)?));
        Some(fields)
    }

    /// The first of its nine bits is Go's lowest.
    fn key_usage(&self) -> Option<u16> {
        let Some((_, bytes)) = self.by_id.get(KEY_USAGE) else { return Some(0) };
        let bits = Element::parse(bytes)?.bits()?;
        Some(u16::from_be_bytes([0, 1].map(|at| bits.get(at).copied().unwrap_or(0))).reverse_bits() & 0x1ff)
    }

    fn basic_constraints(&self) -> Option<[Field<'a>; 4]> {
        let (is_present, parts) = (self.by_id.contains_key(BASIC_CONSTRAINTS), self.parts(BASIC_CONSTRAINTS)?);
        let length = only(&parts, INTEGER).next().map_or(Some(-i64::from(is_present)), Element::integer)?;
        Some([
            ("BasicConstraintsValid", is_present.into()),
            ("IsCA", only(&parts, BOOLEAN).next().map_or(Some(false), Element::truth)?.into()),
            ("MaxPathLen", Value::Double(length as f64)),
            ("MaxPathLenZero", (is_present && length == 0).into()),
        ])
    }

    /// The addresses of one way to reach the issuer.
    fn access(&self, method: u64) -> Option<Value<'a>> {
        let mut places = Vec::new();
        for description in self.parts(AUTHORITY_ACCESS)? {
            let [id, place, ..] = description.parts(SEQUENCE)?[..] else { return None };
            places.extend((id.oid()? == [1, 3, 6, 1, 5, 5, 7, 48, method]).then_some(place));
        }
        self.texts(&places, URI)
    }

    fn name_constraints(&self, side: u8) -> Option<[Value<'a>; 4]> {
        let (make, names) = (self.make, firsts(&inside(&self.parts(NAME_CONSTRAINTS)?, side)?)?);
        let ranges = make.list(only(&names, IP).map(|range| {
            let (address, mask) = range.content.split_at(range.content.len() / 2);
            Some(make.object(&[("IP", make.address(address)?), ("Mask", make.bytes(mask))]))
        }))?;
        Some([self.texts(&names, DNS)?, self.texts(&names, EMAIL)?, self.texts(&names, URI)?, ranges])
    }
}
