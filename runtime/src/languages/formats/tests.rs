//! What each format accepts, and what rules see of those that are converted.

use bumpalo::Bump;

use super::{base64, check_of, date, duration};

#[test]
fn a_format_accepts_what_the_api_server_accepts() {
    let cases: &[(&str, &[&str], &[&str])] = &[
        ("bsonobjectid", &["507f1f77bcf86cd79943901A"], &["507f1f77bcf86cd79943901"]),
        ("cidr", &["010.0.0.0/08", "2001:db8::/128"], &["10.0.0.0/33", "10.0.0.0/+8", "10.0.0.0"]),
        ("creditcard", &["4111 1111-1111x1111", "378282246310005"], &["4111111111111112", "0000000000000000"]),
        ("date-time", &["2024-02-29t12:00:00z"], &["2024-02-29T12:00:00"]),
        ("duration", &["0", "P1D", "wait 5 minutes"], &["10", "1y", "", "99999999999999999999d"]),
        (
            "email",
            &["Ann (x) B. <a@b>", "\"a b\"@c (Ann)", "g: a@b;", "a@[10.0.0.1]"],
            &["a..b@c", "a@b, c@d", "g:;", "a@b (", "\"\"@b"],
        ),
        ("hexcolor", &["#fA0", "ffaa00"], &["#ffaa"]),
        (
            "hostname",
            &["a-b", "a-", "a+b.example", "bücher.example", "☃.net"],
            &["ab-c", "a.b", "a-.com", "a.com.", "a.☃☃", ""],
        ),
        ("ip-v4", &["010.0.0.1", "::ffff:10.0.0.01"], &["256.0.0.1", "::1"]),
        ("ipv6", &["2001:DB8::1"], &["10.0.0.1", "fe80::1%eth0", "::00001"]),
        ("isbn", &["1-23456-789-X", "978 1234567897"], &["1234567890", "978-1234567890", ""]),
        ("mac", &["00:1a:2B:3c:4d:5e", "001a.2b3c.4d5e"], &["00:1a-2B:3c:4d:5e", "001a2b3c4d5e"]),
        ("rgbcolor", &["rgb( 0, 128 ,255)"], &["rgb(0,0,256)", "rgb(01,0,0)", "rgb(0,0)"]),
        ("ssn", &["000-12 3456"], &["000123456"]),
        ("uuid4", &["123e456789ab42d3A456426614174000"], &["123e4567-e89b-42d3-c456-426614174000"]),
    ];
    for (format, good, bad) in cases {
        let check = check_of(format, 34).unwrap();
        good.iter().for_each(|text| assert!(check(text), "{format} refuses {text}"));
        bad.iter().for_each(|text| assert!(!check(text), "{format} accepts {text}"));
    }
    assert!(check_of("IPv4", 34).is_none());
}

#[test]
fn a_loose_duration_drops_signs_and_decimal_points() {
    for (text, hours) in [("2 days 1 hr", 49), ("1.5d", 120), ("-1w", 168), ("-1h", -1)] {
        assert_eq!(duration::parse(text).ok(), Some(hours * 3_600_000_000_000), "{text}");
    }
}

#[test]
fn a_time_is_read_or_refused_in_the_words_of_go() {
    for (text, expected) in [
        ("2024-02-29T1:00:00,25", "2024-02-29 01:00:00.25 +0000 UTC"),
        ("2023-02-29T01:00:00", r#"parsing time "2023-02-29T01:00:00": day out of range"#),
        ("2024-02-29T01:00:00z", r#"parsing time "2024-02-29T01:00:00z": extra text: "z""#),
        ("é", r#"parsing time "\xc3\xa9" as "2006-01-02T15:04:05": cannot parse "\xc3\xa9" as "2006""#),
    ] {
        assert_eq!(date::parse_date_time(text).map_or_else(|flaw| flaw.to_string(), |time| time.to_string()), expected);
    }
}

#[test]
fn bytes_are_decoded_by_the_alphabet_of_urls() {
    let arena = Bump::new();
    for (text, expected) in [
        ("aGk=", Ok(&b"hi"[..])),
        ("-_-_\naA==", Ok(b"\xfb\xff\xbfh")),
        ("aGk+", Err(3)),
        ("aGkhaG", Err(4)),
        ("aA=", Err(3)),
        ("aGk=a", Err(4)),
    ] {
        assert_eq!(base64::decode(&arena, text), expected, "{text}");
    }
}
