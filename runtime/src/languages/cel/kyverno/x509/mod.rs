//! Certificates and certificate requests, with the fields that Kyverno shows. Only a key of RSA is read, as there.

mod der;
mod extensions;
mod fields;
mod request;

use der::{Element, NESTED, SEQUENCE};
use extensions::Extensions;
use fields::{Field, Maker};
use num_bigint::BigUint;

use crate::languages::cel::fault;
use crate::languages::context::Context;
use crate::values::timestamp::Rfc3339;
use crate::values::{Fault, Value};

const RSA: [u64; 7] = [1, 2, 840, 113_549, 1, 1, 1];
/// A real one has a few thousand. The limit keeps the decimal text of a key quick to make.
const MAX_BYTES: usize = 64 << 10;
/// More than a byte of DER can take in the arena.
const MOST_PER_BYTE: usize = 128;

/// The fields of a certificate or a request other than its key's, and the key.
type Read<'a, 'd> = Option<(Vec<Field<'a>>, Element<'d>)>;

/// `x509.decode(text)`: the first block of PEM in it.
pub fn decode<'a>(cx: &Context<'a>, text: &str) -> Result<Value<'a>, Fault<'a>> {
    cx.reserve(2 * text.len())?;
    let block = pem::parse(text).or(Err(fault!("failed to decode PEM block")))?;
    let (make, bytes) = (Maker(cx), block.contents());
    if bytes.len() > MAX_BYTES {
        return Err(fault!("celadmit cannot decode a PEM block of over 64 KiB"));
    }
    cx.reserve(bytes.len() * MOST_PER_BYTE)?;
    let (mut fields, key) = match block.tag() {
        "CERTIFICATE" => certificate(make, bytes).ok_or(fault!("x509: malformed certificate"))?,
        "CERTIFICATE REQUEST" => request::read(make, bytes).ok_or(fault!(
            "x509: malformed certificate request, or one with a URI that is more than a scheme, a host and a plain path"
        ))?,
        _ => return Err(fault!("PEM block neither contains a CERTIFICATE or CERTIFICATE REQUEST")),
    };
    let parts = key.parts(SEQUENCE).unwrap_or_default();
    let [algorithm, bits] = parts[..] else { return Err(fault!("x509: malformed spki")) };
    if algorithm.parts(SEQUENCE).and_then(|parts| parts.first()?.oid()).is_none_or(|oid| oid != RSA) {
        return Err(fault!("certificate should use rsa algorithm"));
    }
    fields.extend([
        ("Raw", make.bytes(bytes)),
        ("RawSubjectPublicKeyInfo", make.bytes(key.raw)),
        ("PublicKeyAlgorithm", Value::Double(1.0)),
        ("PublicKey", public_key(make, bits).ok_or(fault!("x509: invalid RSA public key"))?),
    ]);
    Ok(make.object(&fields))
}

fn public_key<'a>(make: Maker<'_, 'a>, bits: Element<'_>) -> Option<Value<'a>> {
    let [modulus, exponent] = Element::parse(bits.bits()?)?.parts(SEQUENCE)?[..] else { return None };
    let modulus = Some(BigUint::from_bytes_be(modulus.natural()?)).filter(|modulus| modulus.bits() > 0)?;
    let exponent = i32::try_from(exponent.integer()?).ok().filter(|exponent| *exponent > 0)?;
    Some(make.object(&[("N", make.text(&modulus.to_string())), ("E", Value::Double(exponent.into()))]))
}

/// Kyverno leaves out some of Go's fields, `Subject` among them.
fn certificate<'a, 'd>(make: Maker<'_, 'a>, bytes: &'d [u8]) -> Read<'a, 'd> {
    let [signed, algorithm, signature] = Element::parse(bytes)?.parts(SEQUENCE)?[..] else { return None };
    let parts = signed.parts(SEQUENCE)?;
    let (version, parts) = match parts.split_first()? {
        (first, rest) if first.kind() == NESTED => (first.parts(NESTED)?.first()?.integer()?, rest),
        _ => (0, &parts[..]),
    };
    let [serial, inner_algorithm, issuer, validity, subject, key, ref rest @ ..] = *parts else { return None };
    let [start, end] = validity.parts(SEQUENCE)?[..] else { return None };
    ((0..=2).contains(&version) && algorithm.raw == inner_algorithm.raw).then_some(())?;
    make.name(subject)?;
    let listed = match rest.iter().find(|part| version == 2 && part.kind() == NESTED + 3) {
        Some(part) => part.parts(NESTED + 3)?.first()?.parts(SEQUENCE)?,
        None => Vec::new(),
    };
    let extensions = Extensions::read(make, &listed)?;
    // Kyverno keeps the lowest 64 bits.
    let serial = serial.natural()?.iter().fold(0_i64, |low, byte| low << 8 | i64::from(*byte));
    let time = |time: Element<'_>| Some(make.text(&Rfc3339(time.time()?).to_string()));
    let mut fields = vec![
        ("RawTBSCertificate", make.bytes(signed.raw)),
        ("RawSubject", make.bytes(subject.raw)),
        ("RawIssuer", make.bytes(issuer.raw)),
        ("Signature", make.bytes(signature.bits()?)),
        ("SerialNumber", Value::Double(serial as f64)),
        ("Issuer", make.name(issuer)?),
        ("NotBefore", time(start)?),
        ("NotAfter", time(end)?),
    ];
    fields.extend(extensions.shared_fields()?);
    fields.extend(extensions.certificate_fields()?);
    Some((fields, key))
}
