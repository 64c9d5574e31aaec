//! Reading a stream piece by piece.

use std::io::{self, Read};

use super::*;

/// The line of each object, and each error.
fn outcome(contents: Contents) -> (Vec<usize>, Vec<String>) {
    (contents.documents.iter().map(|it| it.line).collect(), contents.errors.iter().map(Error::to_string).collect())
}

fn streamed(reader: impl Read) -> (Vec<usize>, Vec<String>) {
    outcome(read_all("t", pieces("t", reader)))
}

#[test]
fn pieces_keep_the_lines_and_columns_of_the_stream() {
    let cases: [(&str, &[usize], &[&str]); 8] = [
        ("---\n# Source: a\n---\n# Source: b\na: 1\n---\n\n---\na: 2", &[5, 9], &[]),
        ("\u{feff}a: 1\r\n---\r\nb: c: d\r\n---\r\na: 2\r\n", &[1, 5], &["t:3:5"]),
        ("{\"a\": 1}\n---\n{\"a\": 2}\n---\n{\"a\": 3}\n", &[1, 3, 5], &[]),
        ("\n{\"a\": \"}\\\"\"}\n{\n}\n\n{\"é\": 1} {\"a\": x}\n{}", &[2, 3, 6, 7], &["t:6:16"]),
        ("{}\n{}\n{\"a\": 1\n{}\n{\"a\": \"b\n{}\n", &[1, 2, 4, 6], &["t:3:7", "t:5:8"]),
        ("{}\n{}\nnull {\"a\": 1}\n{}", &[1, 2, 4], &["t:3:6"]),
        ("a: 1\n--- b\na: 2", &[1, 3], &["t:2:1"]),
        ("", &[], &[]),
    ];
    for (text, lines, places) in cases {
        let (found, errors) = streamed(text.as_bytes());
        let found_places: Vec<_> = errors.iter().map(|error| error.split_once(": ").unwrap().0).collect();
        assert_eq!((&found[..], &found_places[..]), (lines, places), "{text:?}");
        assert_eq!(outcome(read_text("t", text)), (found, errors), "{text:?}");
    }
}

#[test]
fn a_block_may_end_anywhere() {
    for shift in 0..20 {
        let yaml = |length| format!("#{}\na: 😀\n---\na: 😀\n", "x".repeat(length - shift));
        assert_eq!(streamed(yaml(1 << 16).as_bytes()), (vec![2, 4], vec![]));
        let utf16: Vec<_> = format!("\u{feff}{}", yaml(1 << 15)).encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(streamed(&utf16[..]), (vec![2, 4], vec![]));
        let json = format!("{{\"a\": \"{}\\\"}}\"}}\n{{}}", "x".repeat((1 << 16) - shift));
        assert_eq!(streamed(json.as_bytes()), (vec![1, 2], vec![]));
    }
}

#[test]
fn only_a_little_is_read_ahead() {
    let text = "a: 1\n---\n".repeat(100_000);
    let mut rest = text.as_bytes();
    assert_eq!(pieces("t", &mut rest).nth(9).unwrap().unwrap().text(), "a: 1\n");
    assert!(text.len() - rest.len() < 100_000);
}

#[test]
fn an_oversized_document_is_refused_and_hides_no_other() {
    let huge = io::repeat(b'x').take(MAX_DOCUMENT_BYTES as u64 + (1 << 20));
    let (lines, errors) = streamed(b"a: 1\n---\nb: ".chain(huge).chain(&b"\n---\na: 2"[..]));
    assert_eq!(lines, [1, 5]);
    assert_eq!(errors, ["t:3:1: the document is larger than 64 MiB; split it with `---`"]);
}

#[test]
fn invalid_bytes_spoil_only_the_value_that_holds_them() {
    let (lines, errors) = streamed(&b"a: 1 # caf\xe9\n---\na: caf\xe9\n---\na: 2"[..]);
    assert_eq!(lines, [1, 5]);
    assert!(matches!(&errors[..], [error] if error.starts_with("t:3:7: the text is neither UTF-8")), "{errors:?}");
}

/// All that is reported of each object, and where some of its fields are.
fn described(contents: Contents) -> (Vec<String>, Vec<String>) {
    let describe = |document: &Document| {
        let at = document.origin.key_range("spec.last").start;
        let place = (document.line, document.file.line(at), document.file.column(at));
        format!("{} {place:?} {:?}", document.value, document.duplicate_keys)
    };
    (contents.documents.iter().map(describe).collect(), contents.errors.iter().map(Error::to_string).collect())
}

fn split(text: &str) -> Vec<Result<Piece, Error>> {
    pieces("t", text.as_bytes()).flat_map(|piece| piece.unwrap().split()).collect()
}

#[test]
fn a_long_list_gives_item_by_item_what_it_gives_whole() {
    let padding = "x".repeat(300_000);
    for (count, list) in [
        (
            2,
            "apiVersion: v1\nitems:\n- kind: A\n  spec: {last: PAD}\n# b\n- kind: B\n  spec:\n    last: 1\nkind: List\n",
        ),
        (
            2,
            "items:\r\n  -\r\n    spec:\r\n      last: |+\r\n        PAD\r\n\r\n  - spec: {last: 1, last: 2}\r\nkind: List",
        ),
        (2, "items:\n- a: \"PAD\\'\n- b\"\n  spec:\n    last: |2\n        c\n- &d\n  spec: {last: é}\nkind: List\n"),
        (2, "items:\n- spec: {last: PAD}\n- {kind: B, spec: {last: 1}}\nkind: PodList\napiVersion: v1\n"),
        (
            3,
            "x: &x [1]\nitems:\n- a: &a {b: PAD}\n  spec: {last: *x}\n- {<<: *a, spec: {last: &a 2}}\n- spec: {last: *a}\nkind: List",
        ),
        (3, "{kind: List, items: [{spec: {last: PAD}}, 1, {é: 1, spec: {last: 1}}]}"),
        (
            3,
            "{\"items\": [{\"spec\": {\"last\": \"PAD\"}}, null,\n {\"é\": 2.0, \"spec\": {\"last\": 1}}], \"kind\": \"PodList\"}",
        ),
        (1, "kind: Menu\nitems: [PAD]\nspec: {last: 1}"),
        (1, "kind: List\nitems: [{a: PAD}]\nitems: []"),
        (1, "kind: List\nitems:\n- a: PAD\n- b: c: d"),
    ] {
        let text = format!("a: 1\n---\n{}", list.replace("PAD", &padding));
        let text = if list.starts_with("{\"") { text.replace("a: 1\n---", "{}") } else { text };
        let items = split(&text);
        assert_eq!(items.len(), 1 + count, "{list}");
        let (found, expected) = (described(read_all("t", items.into_iter())), described(read_text("t", &text)));
        assert_eq!(format!("{found:?}").replace(&padding, ""), format!("{expected:?}").replace(&padding, ""), "{list}");
    }
}

#[test]
fn an_oversized_object_is_refused_unparsed() {
    let huge = "x".repeat(MAX_OBJECT_BYTES);
    let outcome = |text: String| outcome(read_all("t", split(&text).into_iter()));
    let refusal = |place| vec![format!("t:{place}: the object is larger than 8 MiB, which no API server takes")];
    assert_eq!(outcome(format!("a: {huge}\n---\na: 1")), (vec![3], refusal("1:1")));
    assert_eq!(outcome(format!("{{\"kind\": \"List\", \"items\": [{{}},\n\"{huge}\"]}}")), (vec![1], refusal("2:1")));
}

#[test]
fn an_object_with_too_many_values_is_refused() {
    let (zeros, aliases) = ("0,".repeat(MAX_VALUES), "*a,".repeat(1000));
    let aliased = format!("# {}\na: &a [{}]\nb: [{aliases}]", "x".repeat(MAX_VALUES), "0,".repeat(1000));
    for text in [format!("{{\"a\": [{zeros}0]}}"), format!("a: [{zeros}]"), aliased] {
        let errors = split(&text).remove(0).unwrap().read().errors;
        assert!(matches!(errors[..], [Error { kind: ErrorKind::TooManyValues, .. }]), "{errors:?}");
    }
}

#[test]
fn a_file_is_loaded_whole_up_to_a_count_of_values() {
    let item = format!("{{\"a\": [{}0]}}", "0,".repeat(MAX_VALUES * 4 / 5));
    let list =
        |items| read_text("t", &format!("{{\"kind\": \"List\", \"items\": [{}]}}", vec![&*item; items].join(",")));
    assert_eq!(outcome(list(2)), (vec![1, 1], vec![]));
    let refusal = "t: the file has more than 3000000 values and keys, too many to load whole";
    assert_eq!(outcome(list(4)), (vec![], vec![refusal.into()]));
}
