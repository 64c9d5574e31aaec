//! The decoder against serde_json, and where it follows Go instead.

use bumpalo::Bump;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use super::json::Decoder;
use super::{MAX_REQUEST_BYTES, decode_json, decode_struct};
use crate::values::{ErrorKind, Value};

fn to_json(value: &Value<'_>) -> Json {
    match *value {
        Value::Bool(truth) => json!(truth),
        Value::Int(number) => json!(number),
        Value::Double(number) => json!(number),
        Value::Str(text, chars) => {
            assert_eq!(chars as usize, text.chars().count());
            json!(text)
        }
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => {
            // Through `get`, so that the index is tested too.
            let members: serde_json::Map<_, _> = map
                .entries()
                .iter()
                .map(|(key, _)| (key.as_str().unwrap().into(), to_json(map.get(key).unwrap())))
                .collect();
            assert_eq!(members.len(), map.len());
            members.into()
        }
        _ => Json::Null,
    }
}

/// Decodes, and checks that skipping accepts and refuses the same.
fn decode(bytes: &[u8]) -> Result<Json, ErrorKind> {
    let arena = Bump::new();
    let decoded = decode_json(bytes, &arena).map(|value| to_json(&value)).map_err(|error| error.kind());
    assert_eq!(skip(bytes), decoded.as_ref().map(drop).map_err(|kind| *kind));
    // Room after it lets the fast path take it, which looks a little ahead.
    let (bracketed, arena) = ([b"[", bytes, b"]                 "].concat(), Bump::new());
    if decoded != Err(ErrorKind::TooLarge) {
        assert_eq!(skip(&bracketed).is_ok(), decode_json(&bracketed, &arena).is_ok());
    }
    decoded
}

fn skip(bytes: &[u8]) -> Result<(), ErrorKind> {
    let arena = Bump::new();
    let skipped =
        Decoder::new(bytes, &arena).and_then(|mut decoder| decoder.scanner.skip().and_then(|()| decoder.scanner.end()));
    skipped.map_err(|error| error.kind())
}

fn any_json() -> impl Strategy<Value = Json> {
    let text = prop_oneof!["[a-c\"\\\\/\n\u{1}\u{7f}é€😀 !#]{0,40}", "\\PC{0,6}"];
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        (-99i64..99).prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        text.prop_map(Json::from),
        "[a-c]{0,3}".prop_map(Json::from),
        (0i64..999).prop_map(Json::from),
    ];
    leaf.prop_recursive(4, 64, 6, |inner| {
        prop_oneof![
            4 => proptest::collection::vec(inner.clone(), 0..5).prop_map(Json::from),
            4 => proptest::collection::btree_map("[a-cé\"]{0,3}", inner, 0..6).prop_map(|map| json!(map)),
            1 => proptest::collection::btree_map("[a-z]{1,3}", 0..9, 30..60).prop_map(|map| json!(map)),
        ]
    })
}

/// What Go reads where serde_json has a `u64` past `i64`, or `-0`.
fn with_go_numbers(json: Json) -> Json {
    match json {
        Json::Number(number) if number.is_u64() && !number.is_i64() => json!(number.as_f64()),
        Json::Number(number) if number.as_f64() == Some(0.0) => json!(0),
        Json::Array(items) => items.into_iter().map(with_go_numbers).collect(),
        Json::Object(members) => members.into_iter().map(|(key, value)| (key, with_go_numbers(value))).collect(),
        other => other,
    }
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn valid_json_reads_as_serde_json_reads_it(json in any_json()) {
        prop_assert_eq!(&decode(json.to_string().as_bytes()).unwrap(), &json);
        prop_assert_eq!(&decode(format!(" {json:#}\r\n").as_bytes()).unwrap(), &json);
        prop_assert_eq!(&to_json(&decode_struct(&json, &Bump::new()).unwrap()), &json);
    }

    #[test]
    fn damaged_json_is_refused_exactly_where_serde_json_refuses_it(
        json in any_json(),
        edits in proptest::collection::vec((any::<prop::sample::Index>(), 0..3, prop::sample::select(&b"{}[]\",:\\ue-+.01tn \n\0\x1f\xff\xc3"[..])), 8),
    ) {
        let original = json.to_string().into_bytes();
        for (index, edit, byte) in edits {
            let (mut bytes, at) = (original.clone(), index.index(original.len()));
            match edit {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => bytes.truncate(at),
            }
            let expected = serde_json::from_slice::<Json>(&bytes).ok().map(with_go_numbers);
            prop_assert_eq!(decode(&bytes).ok().map(with_go_numbers), expected, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn where_go_and_serde_json_may_differ_go_is_followed() {
    let cases = [
        (r#""\ud800""#, json!("\u{fffd}")),
        (r#""\udc00\ud800x""#, json!("\u{fffd}\u{fffd}x")),
        (r#""\ud800\u0041""#, json!("\u{fffd}A")),
        (r#""\ud83d\ud83d\ude00""#, json!("\u{fffd}😀")),
        ("9223372036854775807", json!(i64::MAX)),
        ("9223372036854775808", json!(9.223372036854776e18)),
        ("-9223372036854775809", json!(-9.223372036854776e18)),
        ("-0", json!(0)),
        ("2.0", json!(2.0)),
        (r#"{"a":{"x":1},"b":0,"a":{"y":2}}"#, json!({"a": {"y": 2}, "b": 0})),
        (r#"{"image":1,"\u0069mage":2}"#, json!({"image": 2})),
    ];
    for (text, expected) in cases {
        assert_eq!(decode(text.as_bytes()), Ok(expected), "{text}");
    }
    let many: String = (0..200).map(|n| format!(r#""k{}":{n},"#, n % 100)).collect();
    assert_eq!(decode(format!("{{{many}\"z\":0}}").as_bytes()).unwrap()["k7"], 107);
}

#[test]
fn nesting_is_read_to_ten_thousand_levels_and_no_further() {
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth)).into_bytes();
        let (deepest, too_deep, arena) = (nested(10_000), nested(10_001), Bump::new());
        let (value, again) = (decode_json(&deepest, &arena).unwrap(), decode_json(&deepest, &arena).unwrap());
        assert!(value.equals(&again).unwrap());
        assert_eq!(skip(&deepest), Ok(()));
        assert_eq!(decode(&too_deep), Err(ErrorKind::TooLarge));
    }
}

#[test]
fn input_past_the_size_limit_is_refused() {
    assert_eq!(decode(&vec![b' '; MAX_REQUEST_BYTES + 1]), Err(ErrorKind::TooLarge));
}
