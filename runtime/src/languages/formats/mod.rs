//! The string formats of a CRD's schema, as loosely as the API server checks them, and the values that rules see of some.

pub(crate) mod base64;
mod codes;
pub(crate) mod date;
pub(crate) mod duration;
mod email;
mod networks;
#[cfg(test)]
mod tests;

use bumpalo::Bump;

use super::cel::named_format::openapi;
use super::cel::url::check_request;
use crate::values::{is_dns_label, is_dns_subdomain};

/// The test of a format, or `None` if Kubernetes 1.`minor` does not know it. Dashes in the name are ignored, its case is not.
pub(crate) fn check_of(format: &str, minor: u8) -> Option<fn(&str) -> bool> {
    Some(match format.replace('-', "").as_str() {
        "bsonobjectid" => |text| text.len() == 24 && is_hex(text),
        "byte" => openapi::is_base64,
        "cidr" => networks::is_cidr,
        "creditcard" => codes::is_credit_card,
        "date" => openapi::is_date,
        "datetime" => openapi::is_datetime,
        "duration" => |text| duration::parse(text).is_ok(),
        "email" => email::is_email,
        "hexcolor" => codes::is_hex_color,
        "hostname" => networks::is_hostname,
        "ipv4" => networks::is_ipv4,
        "ipv6" => networks::is_ipv6,
        "isbn" => |text| codes::is_isbn10(text) || codes::is_isbn13(text),
        "isbn10" => codes::is_isbn10,
        "isbn13" => codes::is_isbn13,
        "k8slongname" if minor >= 35 => is_dns_subdomain,
        "k8sshortname" if minor >= 35 => is_dns_label,
        "mac" => networks::is_mac,
        "password" => |_| true,
        "rgbcolor" => codes::is_rgb_color,
        "ssn" => codes::is_ssn,
        "uri" => |text| check_request(&Bump::new(), text).is_ok(),
        "uuid" => openapi::is_uuid,
        "uuid3" => |text| codes::is_uuid_of(text, b'3'),
        "uuid4" => |text| codes::is_uuid_of(text, b'4'),
        "uuid5" => |text| codes::is_uuid_of(text, b'5'),
        _ => return None,
    })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The longest start of `text` whose characters all fit, and what follows it.
fn leading(text: &str, fits: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !fits(c)).unwrap_or(text.len()))
}
