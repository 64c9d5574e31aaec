//! Go's structs as their JSON decodes: numbers are doubles, bytes are base 64, and an empty list is null.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::der::{Element, SEQUENCE, SET};
use crate::languages::context::Context;
use crate::values::{Map, Value};

/// The fields of a name that are lists, by the last part of their identifiers under 2.5.4.
const NAME_LISTS: [(&str, u64); 7] = [
    ("Country", 6),
    ("Organization", 10),
    ("OrganizationalUnit", 11),
    ("Locality", 7),
    ("Province", 8),
    ("StreetAddress", 9),
    ("PostalCode", 17),
];

pub(super) type Field<'a> = (&'static str, Value<'a>);

/// Makes values in a request's arena.
#[derive(Clone, Copy)]
pub(super) struct Maker<'c, 'a>(pub &'c Context<'a>);

impl<'a> Maker<'_, 'a> {
    pub fn text(self, text: &str) -> Value<'a> {
        Value::text(self.0.arena().alloc_str(text))
    }

    pub fn bytes(self, bytes: &[u8]) -> Value<'a> {
        self.text(&STANDARD.encode(bytes))
    }

    pub fn object(self, fields: &[Field<'a>]) -> Value<'a> {
        let entries = Vec::from_iter(fields.iter().map(|(name, value)| (Value::text(name), *value)));
        Value::Map(Map::build(self.0.arena(), &entries))
    }

    /// `None` if any item is.
    pub fn list(self, items: impl IntoIterator<Item = Option<Value<'a>>>) -> Option<Value<'a>> {
        let items: Vec<_> = items.into_iter().collect::<Option<_>>()?;
        Some(if items.is_empty() { Value::Null } else { Value::List(self.0.arena().alloc_slice_copy(&items)) })
    }

    pub fn oid(self, oid: Element<'_>) -> Option<Value<'a>> {
        self.list(oid.oid()?.into_iter().map(|part| Some(Value::Double(part as f64))))
    }

    pub fn address(self, bytes: &[u8]) -> Option<Value<'a>> {
        let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
        let address = v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?;
        Some(self.text(&address.to_canonical().to_string()))
    }

    /// A `pkix.AttributeTypeAndValue`.
    pub fn attribute(self, oid: Element<'_>, value: Value<'a>) -> Option<Value<'a>> {
        Some(self.object(&[("Type", self.oid(oid)?), ("Value", value)]))
    }

    /// A `pkix.Name`.
    pub fn name(self, name: Element<'_>) -> Option<Value<'a>> {
        let (mut names, mut known) = (Vec::new(), Vec::new());
        for set in name.parts(SEQUENCE)? {
            for pair in set.parts(SET)? {
                let [oid, text, ..] = pair.parts(SEQUENCE)?[..] else { return None };
                let text = self.text(&text.text()?);
                names.push(self.attribute(oid, text));
                known.push((oid.oid()?, text));
            }
        }
        let all = |last: u64| known.iter().filter(move |(oid, _)| *oid == [2, 5, 4, last]).map(|(_, text)| *text);
        let one = |last| all(last).next_back().unwrap_or(Value::text(""));
        let mut fields = vec![
            ("CommonName", one(3)),
            ("SerialNumber", one(5)),
            ("Names", self.list(names)?),
            ("ExtraNames", Value::Null),
        ];
        for (field, last) in NAME_LISTS {
            fields.push((field, self.list(all(last).map(Some))?));
        }
        Some(self.object(&fields))
    }
}
