//! IP addresses and CIDR networks.

use std::net::IpAddr;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{context, show};
use crate::languages::cel::{cidr, ip};
use crate::values::{Opaque, Value};

#[test]
fn a_malformed_address_is_reported_as_go_reports_it() {
    let cx = &context();
    for (text, ending) in [
        ("10.300.0.1", "IPv4 field has value >255"),
        ("10.00.0.1", "IPv4 field has octet with leading zero"),
        ("10.0.0.1.", r#"IPv4 field must have at least one digit (at ".")"#),
        ("10.0.0.1.x", "IPv4 address too long"),
        ("10.é\u{a0}\t", r#"unexpected character (at "é\u00a0\t")"#),
        ("%eth0", "missing IPv6 address"),
        ("a:b;", r#"unexpected character, want colon (at ";")"#),
        ("::a::", r#"multiple :: in address (at ":")"#),
        ("::1:2:3:4:5:6:7:1.2.3.4", r#"at the end of the address (at "1.2.3.4")"#),
        ("1:2:3:4:5:6:7:8::", "the :: must expand to at least one field of zeros"),
        ("::%lo", "with zone value is not allowed"),
        ("::ffff:0:1", r#"IPv4-mapped IPv6 address "::ffff:0:1" is not allowed"#),
    ] {
        let shown = show(ip::ip(cx, text));
        assert!(shown.starts_with('!') && shown.ends_with(ending), "{shown}");
    }
}

#[test]
fn addresses_are_classified() {
    let cx = &context();
    let tests = [
        ip::is_unspecified,
        ip::is_loopback,
        ip::is_link_local_multicast,
        ip::is_link_local_unicast,
        ip::is_global_unicast,
    ];
    for (class, texts) in [
        (Some(0), ["0.0.0.0", "::"]),
        (Some(1), ["127.1.0.0", "::1"]),
        (Some(2), ["224.0.0.9", "ff32::9"]),
        (Some(3), ["169.254.0.9", "fe9a::9"]),
        (Some(4), ["192.168.0.9", "fc00::9"]),
        (None, ["255.255.255.255", "ff0e::9"]),
    ] {
        for (text, family) in texts.into_iter().zip([4, 6]) {
            let address = text.parse().unwrap();
            assert_eq!(ip::family(cx, &address).unwrap(), family);
            assert!(ip::is_canonical(cx, text).unwrap());
            for (position, test) in tests.iter().enumerate() {
                assert_eq!(test(cx, &address).unwrap(), class == Some(position), "{text} {position}");
            }
        }
    }
    assert!(!ip::is_canonical(cx, "fc00::0").unwrap());
}

#[test]
fn a_network_masks_contains_and_costs_by_its_prefix() {
    let cx = &context();
    for (text, masked, inside, outside, costs) in [
        ("172.20.1.1/12", "172.16.0.0/12", "172.31.9.9", "172.32.0.0", [1, 2, 3]),
        ("9.9.9.9/0", "0.0.0.0/0", "200.0.0.1", "::", [0, 1, 1]),
        ("fd00::7/128", "fd00::7/128", "fd00::7", "fd00::6", [4, 5, 7]),
    ] {
        let value = cidr::cidr(cx, text).unwrap();
        let Value::Opaque(Opaque::Cidr(network)) = value else { unreachable!() };
        assert_eq!(show(cidr::masked(cx, network)), masked);
        let address = show(cidr::address(cx, network));
        assert_eq!(format!("{address}/{}", cidr::prefix_length(cx, network).unwrap()), text);
        assert!(cidr::contains_ip_text(cx, network, inside).unwrap());
        assert!(!cidr::contains_ip_text(cx, network, outside).unwrap());
        assert_eq!(show(cidr::contains_ip_text(cx, network, "x")), "!no such overload");
        assert!(cidr::contains_cidr_text(cx, network, masked).unwrap());
        assert!(!cidr::contains_cidr_text(cx, network, "::/0").unwrap());
        let formulas = [cidr::contains_ip_cost, cidr::contains_ip_text_cost, cidr::contains_cidr_cost];
        assert_eq!(formulas.map(|cost| cost(&[&value, &Value::text(inside)], &Value::Null)), costs);
    }
}

#[test]
fn a_malformed_network_is_reported_as_go_reports_it() {
    let cx = &context();
    for (text, ending) in [
        ("::", "no '/'"),
        ("::/00", r#"bad bits after slash: "00""#),
        ("::/300", "prefix length out of range"),
        ("::/99999999999999999999", r#"bad bits after slash: "99999999999999999999""#),
        ("::%lo/1", "IPv6 zones cannot be present in a prefix"),
    ] {
        assert!(!cidr::is_cidr(cx, text).unwrap());
        assert!(show(cidr::cidr(cx, text)).ends_with(ending), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn addresses_are_read_as_the_standard_library_reads_them(
        text in "(::)?([0-9a-fA-F]{1,4}:){0,7}:?([0-9a-f]{1,5}:){0,2}([0-9a-f]{0,4}|([0-9]{1,2}\\.){2,4}[0-9]{0,3})"
    ) {
        let ours = ip::Address::parse(text.as_bytes()).ok().map(|address| address.ip);
        prop_assert_eq!(ours, text.parse::<IpAddr>().ok());
    }
}
