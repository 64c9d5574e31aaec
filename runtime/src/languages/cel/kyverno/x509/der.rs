//! The elements of DER, with the bytes that each was written as.

use yasna::{ASN1Result, BERReader, Tag};

use crate::values::Timestamp;

pub(super) const BOOLEAN: u8 = 0x01;
pub(super) const INTEGER: u8 = 0x02;
pub(super) const OCTETS: u8 = 0x04;
pub(super) const SEQUENCE: u8 = 0x30;
pub(super) const SET: u8 = 0x31;
/// Added to the number of a tag in brackets, such as `[2]`, whose content is plain bytes.
pub(super) const PLAIN: u8 = 0x80;
/// The same, where its content is more elements.
pub(super) const NESTED: u8 = 0xa0;

#[derive(Clone, Copy)]
pub(super) struct Element<'d> {
    pub raw: &'d [u8],
    pub content: &'d [u8],
    tag: Tag,
}

impl<'d> Element<'d> {
    /// The one element that these bytes are.
    pub fn parse(bytes: &'d [u8]) -> Option<Self> {
        yasna::parse_der(bytes, Self::read).ok()
    }

    fn read(reader: BERReader<'d, '_>) -> ASN1Result<Self> {
        let (value, raw) = reader.read_with_buffer(|reader| reader.read_tagged_der())?;
        Ok(Element { raw, content: &raw[raw.len() - value.value().len()..], tag: value.tag() })
    }

    /// Its first byte, which holds its tag.
    pub fn kind(self) -> u8 {
        self.raw.first().copied().unwrap_or_default()
    }

    pub fn of(self, kind: u8) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }

    /// The elements inside, if it is of this kind.
    pub fn parts(self, kind: u8) -> Option<Vec<Self>> {
        let parts = |reader: BERReader<'d, '_>| reader.collect_sequence_of(Self::read);
        yasna::parse_der(self.of(kind)?.raw, |reader| reader.read_tagged_implicit(self.tag, parts)).ok()
    }

    pub fn oid(self) -> Option<Vec<u64>> {
        Some(yasna::parse_der(self.raw, |reader| reader.read_oid()).ok()?.into_components())
    }

    pub fn truth(self) -> Option<bool> {
        yasna::parse_der(self.raw, |reader| reader.read_bool()).ok()
    }

    pub fn integer(self) -> Option<i64> {
        yasna::parse_der(self.raw, |reader| reader.read_i64()).ok()
    }

    /// The bytes of an integer of any size that is not negative.
    pub fn natural(self) -> Option<&'d [u8]> {
        let (_, is_natural) = yasna::parse_der(self.raw, |reader| reader.read_bigint_bytes()).ok()?;
        is_natural.then_some(self.content)
    }

    /// The bytes of a bit string.
    pub fn bits(self) -> Option<&'d [u8]> {
        yasna::parse_der(self.raw, |reader| reader.read_bitvec_bytes()).ok()?;
        self.content.get(1..)
    }

    /// Its content, if that is ASCII.
    pub fn ascii(self) -> Option<&'d str> {
        str::from_utf8(self.content).ok().filter(|text| text.is_ascii())
    }

    /// A string of any type that Go reads in a name.
    pub fn text(self) -> Option<String> {
        match self.kind() {
            0x0c => String::from_utf8(self.content.into()).ok(),
            0x12 | 0x13 | 0x16 => self.ascii().map(Into::into),
            0x14 => Some(self.content.iter().copied().map(char::from).collect()),
            0x1e => yasna::parse_der(self.raw, |reader| reader.read_bmp_string()).ok(),
            _ => None,
        }
    }

    /// A time in UTC and whole seconds, as certificates must have it.
    pub fn time(self) -> Option<Timestamp> {
        let digits = self.ascii()?.strip_suffix('Z')?;
        let century = match self.kind() {
            0x17 if digits < "50" => "20",
            0x17 => "19",
            0x18 => "",
            _ => return None,
        };
        let (seconds, _) = crate::languages::go_time::parse::parse("20060102150405", &format!("{century}{digits}"))?;
        Some(Timestamp { seconds, nanos: 0, offset: 0 })
    }
}
