//! A certificate request, with all the fields of Go's `x509.CertificateRequest`.

use super::Read;
use super::der::{BOOLEAN, Element, NESTED, OCTETS, SEQUENCE, SET};
use super::extensions::Extensions;
use super::fields::Maker;
use crate::languages::cel::url::is_host;
use crate::values::Value;

const EXTENSION_REQUEST: [u64; 7] = [1, 2, 840, 113_549, 1, 9, 14];

pub(super) fn read<'a, 'd>(make: Maker<'_, 'a>, bytes: &'d [u8]) -> Read<'a, 'd> {
    let [signed, algorithm, signature] = Element::parse(bytes)?.parts(SEQUENCE)?[..] else { return None };
    let [version, subject, key, attributes] = signed.parts(SEQUENCE)?[..] else { return None };
    let (mut listed, mut shown) = (Vec::new(), Vec::new());
    for attribute in attributes.parts(NESTED)? {
        let [id, values] = attribute.parts(SEQUENCE)?[..] else { return None };
        let values = values.parts(SET)?;
        if let Some(first) = values.first().filter(|_| id.oid().is_some_and(|oid| oid == EXTENSION_REQUEST)) {
            listed.extend(first.parts(SEQUENCE)?);
        }
        // Go leaves out an attribute of another shape, such as a challenge password.
        let values = make.list(values.iter().map(|value| pairs(make, *value)));
        shown.extend(values.map(|values| make.attribute(id, values)));
    }
    let extensions = Extensions::read(make, &listed)?;
    let mut fields = vec![
        ("RawTBSCertificateRequest", make.bytes(signed.raw)),
        ("RawSubject", make.bytes(subject.raw)),
        ("Version", Value::Double(version.integer()? as f64)),
        ("Signature", make.bytes(signature.bits()?)),
        ("SignatureAlgorithm", Value::Double(algorithm_number(algorithm).unwrap_or(0).into())),
        ("Subject", make.name(subject)?),
        ("Attributes", make.list(shown)?),
        ("URIs", make.list(extensions.uris()?.into_iter().map(|text| uri(make, text)))?),
    ];
    fields.extend(extensions.shared_fields()?);
    Some((fields, key))
}

/// Go takes the second part of each for its value, which for a critical extension is `true`.
fn pairs<'a>(make: Maker<'_, 'a>, sequence: Element<'_>) -> Option<Value<'a>> {
    make.list(sequence.parts(SEQUENCE)?.into_iter().map(|pair| {
        let [id, value, ..] = pair.parts(SEQUENCE)?[..] else { return None };
        let value = match value.kind() {
            BOOLEAN => value.truth()?.into(),
            OCTETS => make.bytes(value.content),
            _ => value.text().map_or(Value::Null, |text| make.text(&text)),
        };
        make.attribute(id, value)
    }))
}

/// Go's number for a way of signing with RSA.
fn algorithm_number(algorithm: Element<'_>) -> Option<u8> {
    let parts = algorithm.parts(SEQUENCE)?;
    Some(match parts.first()?.oid()?[..] {
        [1, 2, 840, 113_549, 1, 1, 4] => 2,
        [1, 2, 840, 113_549, 1, 1, 5] | [1, 3, 14, 3, 2, 29] => 3,
        [1, 2, 840, 113_549, 1, 1, 11] => 4,
        [1, 2, 840, 113_549, 1, 1, 12] => 5,
        [1, 2, 840, 113_549, 1, 1, 13] => 6,
        [1, 2, 840, 113_549, 1, 1, 10] => {
            // Go names PSS only where the salt is as long as the hash.
            let [hash, _, salt, ..] = parts.get(1)?.parts(SEQUENCE)?[..] else { return None };
            let hash = hash.parts(NESTED)?.first()?.parts(SEQUENCE)?.first()?.oid()?;
            match (hash.strip_prefix(&[2, 16, 840, 1, 101, 3, 4, 2])?, salt.parts(NESTED + 2)?.first()?.integer()?) {
                ([1], 32) => 13,
                ([2], 48) => 14,
                ([3], 64) => 15,
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// A `url.URL`, for a URI such as `spiffe://example.com/web` or `urn:uuid:1234`.
fn uri<'a>(make: Maker<'_, 'a>, text: &str) -> Option<Value<'a>> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~/:+".contains(&byte));
    let (scheme, rest) = text.split_once(':').filter(|_| is_plain)?;
    let (opaque, (host, path)) = match rest.strip_prefix("//") {
        Some(place) => ("", place.split_at(place.find('/').unwrap_or(place.len()))),
        None if rest.starts_with('/') => return None,
        None => (rest, ("", "")),
    };
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic()) && !scheme.contains(['/', '_', '~']);
    (is_scheme && is_host(make.0.arena(), host)).then_some(())?;
    let scheme = scheme.to_ascii_lowercase();
    let texts = [("Scheme", &*scheme), ("Opaque", opaque), ("Host", host), ("Path", path)];
    let empty = ["RawPath", "RawQuery", "Fragment", "RawFragment"].map(|field| (field, ""));
    let mut fields = vec![("User", Value::Null), ("OmitHost", false.into()), ("ForceQuery", false.into())];
    fields.extend(texts.into_iter().chain(empty).map(|(field, text)| (field, make.text(text))));
    Some(make.object(&fields))
}
