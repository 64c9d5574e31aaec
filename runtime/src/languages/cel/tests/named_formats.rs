//! Named formats.

use super::context;
use crate::languages::cel::named_format::*;
use crate::values::{Opaque, Value};

fn complaints(name: &str, text: &str) -> Vec<String> {
    let cx = &context();
    let Ok(Some(Value::Opaque(Opaque::Format(format)))) = named(cx, name) else { unreachable!("{name}") };
    let list = validate(cx, format, text).unwrap().map(Value::items).unwrap_or_default();
    list.iter().map(|item| item.as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_format_accepts_and_complains_as_the_api_server_does() {
    for (name, good, bad, start) in [
        ("dns1123Label", "0-a", "a.b", "must not contain dots"),
        ("dns1123Subdomain", "a.0", "a.", "a lowercase RFC 1123 subdomain"),
        ("dns1035Label", "a-0", "0-a", "a DNS-1035 label"),
        ("dns1123LabelPrefix", "x!-", "é-", "a lowercase RFC 1123 label"),
        ("dns1123SubdomainPrefix", "x.y-", "x..y-", "a lowercase RFC 1123 subdomain"),
        ("dns1035LabelPrefix", "9-", "99-", "a DNS-1035 label"),
        ("qualifiedName", "x.io/A_b", "X/a", "prefix part a lowercase"),
        ("qualifiedName", "A", "//", "a qualified name must consist"),
        ("labelValue", "", "a_", "a valid label"),
        ("uri", "*", "?", r#"parse "?": invalid URI for request"#),
        ("uuid", "0123456789ab-CDEF0123456789abcdef", "-0123456789abcdef0123456789abcdef", "does not match"),
        ("byte", "+/==", "A===", "invalid base64"),
        ("date", "2000-02-29", "1900-02-29", "invalid date"),
        ("datetime", "2001-01-01T01:01:01-5-77:77Tx", "2001-01-01T01:01:01.Z", "invalid datetime"),
    ] {
        assert_eq!(complaints(name, good), [""; 0], "{name}");
        assert!(matches!(&complaints(name, bad)[..], [only] if only.starts_with(start)), "{name}");
    }
}

#[test]
fn length_is_counted_in_bytes_and_reported_first() {
    let found = complaints("qualifiedName", &format!("{}/{}", "a".repeat(254), "é".repeat(32)));
    assert_eq!(found[0], "prefix part must be no more than 253 characters");
    assert_eq!(found[1], "name part must be no more than 63 characters");
    assert_eq!(found.len(), 3);
}

#[test]
fn validation_costs_a_match_of_the_format_s_pattern() {
    let cx = &context();
    for (format, cost) in [(uri(cx), 552), (uuid(cx), 36), (dns1123_label(cx), 16), (Ok(Value::Null), 1)] {
        assert_eq!(validate_cost(&[&format.unwrap(), &Value::text("0123456789")], &Value::Null), cost);
    }
}
