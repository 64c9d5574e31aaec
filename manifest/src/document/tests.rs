//! Reading and locating, through the module's public functions.

use std::fs;

use serde_json::{Value, json};

use super::*;

fn values(text: &str) -> Vec<Value> {
    let contents = read_text("t", text);
    assert!(contents.errors.is_empty(), "{text:?}: {:?}", contents.errors);
    contents.documents.into_iter().map(|document| document.value).collect()
}

fn only(text: &str) -> Document {
    let mut contents = read_text("t", text);
    assert!(contents.errors.is_empty() && contents.documents.len() == 1, "{text:?}: {contents:?}");
    contents.documents.remove(0)
}

#[test]
fn scalars_mean_what_they_do_to_kubectl() {
    let cases = [
        ("yes", json!(true)),
        ("On", json!(true)),
        ("n", json!(false)),
        ("OFF", json!(false)),
        ("yEs", json!("yEs")),
        ("'yes'", json!("yes")),
        ("\"on\"", json!("on")),
        ("!!str yes", json!("yes")),
        ("&a no", json!(false)),
        ("|-\n  yes", json!("yes")),
        ("\"\\\n  yes\"", json!("yes")),
        ("!!binary |\n  aG\n  k=", json!("hi")),
        ("0644", json!(420)),
        ("'0644'", json!("0644")),
        ("-010", json!(-8)),
        ("089", json!(89)),
        ("0o17", json!(15)),
        ("0X1f", json!(31)),
        ("0b1_1", json!(3)),
        (".5_0", json!(0.5)),
        ("._5", json!("._5")),
        ("0b-1", json!(-1)),
        ("0x10000000000000000", json!("0x10000000000000000")),
        ("1_000", json!(1000)),
        ("1_0.5", json!(10.5)),
        ("_1", json!("_1")),
        ("2.0", json!(2)),
        ("1e3", json!(1000)),
        (".5", json!(0.5)),
        ("1e30", json!(1e30)),
        ("99999999999999999999", json!(1e20)),
        ("1:30", json!("1:30")),
        ("2001-01-01", json!("2001-01-01")),
        ("1.2.3", json!("1.2.3")),
        ("+inf", json!("+inf")),
        ("~", json!(null)),
        ("", json!(null)),
        ("500m", json!("500m")),
        ("!has(a)", json!("")),
        ("!a b", json!("b")),
        ("!a 1", json!("1")),
        ("!a [on]", json!([true])),
        (r#""a\'b \\' \\\' \\/""#, json!(r"a'b \' \' \/")),
        (r#"[&a "\'", 'b\', c\'d, '\''']"#, json!(["'", "b\\", "c\\'d", "\\'"])),
        ("&a |\n  \\' a:, !b, \u{104729}", json!("\\' a:, !b, \u{104729}\n")),
        (r#""\0\a\b\v\f\e\N\_\L\P\U0001F600\xe9""#, json!("\0\x07\x08\x0b\x0c\x1b\u{85}\u{a0}\u{2028}\u{2029}😀é")),
        ("[a:, b:]", json!(["a:", "b:"])),
        ("{a:, b:}", json!({"a:": null, "b:": null})),
        ("[?a, 'b?']", json!([{"a": null}, "b?"])),
        ("!!int '12'", json!(12)),
        ("!!int 0644", json!(420)),
        ("!!bool \"on\"", json!(true)),
        ("!!float 1", json!(1)),
        ("!!null ''", json!(null)),
        ("!!timestamp 2001-01-01", json!("2001-01-01")),
        ("!!binary aGl=", json!("hi")),
        ("!<tag:yaml.org,2002:int> '3'", json!(3)),
        ("! 12", json!("12")),
        ("!!foo 1", json!("1")),
        ("[!a 0x10, !a 1.0, !a True, !a ~, !a .inf]", json!(["0x10", "1.0", "True", "~", ".inf"])),
        ("{!!merge <<: {a: 1}}", json!({"a": 1})),
        ("{!!str <<: 1}", json!({"<<": 1})),
        (
            "{1.0: a, 1e6: b, 0.1234567891: c, .inf: d, 100000.0: e, 1e-5: f, 1.10: g, -0.0: h}",
            json!({"1": "a", "1e+06": "b", "0.12345679": "c", ".inf": "d", "100000": "e", "1e-05": "f", "1.1": "g", "-0": "h"}),
        ),
        ("{on: 1, 2: b, 'y': c}", json!({"true": 1, "2": "b", "y": "c"})),
    ];
    for (text, expected) in cases {
        assert_eq!(values(&format!("v: {text}\nw: 1")), [json!({"v": expected, "w": 1})], "{text}");
    }
}

#[test]
fn json_numbers_keep_their_type_and_every_digit() {
    assert_eq!(values(r#"{"a": [2.0, -0, 2.638344616030823e-256]}"#), [json!({"a": [2.0, 0, 2.638344616030823e-256]})]);
}

#[test]
fn files_are_cut_into_objects() {
    let two = vec![json!({"a": 1}), json!({"a": 2})];
    for text in [
        "a: 1\n---\na: 2",
        "---\n# nothing\n---\na: 1\n--- # next\n\n---\nnull\n---\na: 2\n...\n---",
        "\u{feff}a: 1\r\n---\r\na: 2\r\n",
        "{\"a\": 1}{\"a\":\t2}\n",
        "{\"a\": 1}\n---\n{\"a\": 2}",
        "a: 1\n---\n\u{feff}# b\na: 2",
        "{a: 1}\n---\na: 2",
        "kind: List\nitems:\n- a: 1\n- {kind: List, items: [{a: 2}]}\n- {kind: List, items: }",
        r#"{"kind": "List", "items": [{"a": 1}, {"a": 2}]}"#,
    ] {
        assert_eq!(values(text), two, "{text:?}");
    }
    assert!(values("").is_empty());
    assert_eq!(values("{apiVersion: v1, kind: PodList, items: [{}]}"), [json!({"apiVersion": "v1", "kind": "Pod"})]);
    assert_eq!(values("kind: AllowList"), [json!({"kind": "AllowList"})]);
}

#[test]
fn objects_in_the_items_of_any_kind_are_read_in_its_place() {
    let hidden = values("{apiVersion: v1, kind: Pod, items: [{metadata: {}}, {kind: Job}]}");
    assert_eq!(hidden, [json!({"apiVersion": "v1", "kind": "Pod", "metadata": {}}), json!({"kind": "Job"})]);
    assert_eq!(values("kind: Menu\nitems: [tea]"), [json!({"kind": "Menu", "items": ["tea"]})]);
}

#[test]
fn the_last_line_is_ended_as_kubectl_ends_it() {
    for text in ["a: |\n  b", "a: &full |\n  b"] {
        assert_eq!(values(text), [json!({"a": "b\n"})]);
    }
}

#[test]
fn an_alias_means_the_latest_anchor_of_its_name() {
    let text = "v: [&a 1, *a, &a 2, *a, &b 3, *a, *b, &a 4, *a, 'x &a *a'] # &a\nw: x &a *a";
    assert_eq!(values(text), [json!({"v": [1, 1, 2, 2, 3, 2, 3, 4, 4, "x &a *a"], "w": "x &a *a"})]);
}

#[test]
fn merges_apply_in_the_order_written() {
    for (map, expected) in [
        ("{<<: *a, p: 9}", json!({"p": 9})),
        ("{p: 9, <<: *a}", json!({"p": 1})),
        ("{<<: [*a, *b]}", json!({"p": 1, "q": 3})),
        ("{'<<': *a}", json!({"<<": {"p": 1}})),
    ] {
        let document = only(&format!("a: &a {{p: 1}}\nb: &b {{p: 2, q: 3}}\nc: {map}"));
        assert_eq!(document.value["c"], expected, "{map}");
        assert!(document.duplicate_keys.is_empty());
    }
}

#[test]
fn the_last_duplicate_wins_and_is_reported() {
    for text in ["s:\n- k: 1\n  k: 2", r#"{"s": [{"k": 1, "\u006b": 2}]}"#, "kind: List\nitems: [s: [{k: 1, k: 2}]]"] {
        let document = only(text);
        assert_eq!(document.value, json!({"s": [{"k": 2}]}));
        assert_eq!(document.duplicate_keys, ["s[0].k"]);
    }
}

#[test]
fn a_broken_document_is_located_and_hides_no_other() {
    for (broken, expected) in [
        ("b: c: d", "t:3:5: invalid YAML: mapping values are not allowed in this context"),
        ("b: 'é", "t:3:6: invalid YAML: found unexpected end of stream, while scanning a quoted scalar"),
        ("b: *c", "t:3:4: invalid YAML: unknown anchor"),
        ("b: .inf", "t:3:4: invalid YAML: JSON has no infinity or NaN"),
        ("b: \u{1}", "t:3:4: invalid YAML: control characters are not allowed"),
        ("b: {<<: 1}", "t:3:5: invalid YAML: `<<` takes a map"),
        ("b: {{ c }}", "t:3:7: invalid YAML: a key cannot be a list or a map"),
        ("b: !!binary a.k=", "t:3:13: invalid YAML: the tag `!!binary`"),
        ("b:\n\tc: 1", "t:4:1: invalid YAML: a tab cannot indent"),
        ("b: 1\r---\rc: 1", "t:3:1: invalid YAML: lines end in a bare carriage return"),
        ("b:\u{a0}1", "t:3:1: invalid YAML: a no-break space"),
        ("// b\n{}", "t:3:1: invalid JSON: `//` comments"),
        ("```yaml", "t:3:1: invalid YAML: a backtick"),
        ("b: &b [*b]", "t:3:8: invalid YAML: unknown anchor"),
        (r#"b: ["\'\'", "c\/"]"#, "t:3:15: invalid YAML: kubectl knows the escape `\\/` only in JSON"),
        ("b: [http://c?d]", "t:3:5: invalid YAML: between brackets"),
        ("b: [!c, 1]", "t:3:6: invalid YAML: a value that starts with `!`"),
        ("b: [!<c>, 1]", "t:3:6: invalid YAML: a value that starts with `!`"),
        ("b: 1\n\u{feff}c: 1", "t:4:1: invalid YAML: a byte order mark"),
        ("b: !!int 1.5", "t:3:10: invalid YAML: the tag `!!int` takes"),
        ("18446744073709551615: b", "t:3:1: invalid YAML: a key cannot be so large"),
        ("null\n...\nb: 1", "t:3:1: invalid YAML: documents must be separated"),
        ("--- b: 1", "t:3:1: invalid YAML: only a comment may follow"),
        ("- b", "t:3:3: expected an object"),
        ("12", "t:3:1: expected an object"),
        ("kind: List\nitem: []", "t:3:1: a `List` must have"),
        ("kind: List\nitems: []\nitems: []", "t:5:1: a `List` must have"),
    ] {
        let contents = read_text("t", &format!("a: 1\n---\n{broken}\n---\na: 2\n"));
        assert_eq!((contents.documents.len(), contents.errors.len()), (2, 1), "{broken}");
        assert!(contents.errors[0].to_string().starts_with(expected), "{broken}: {}", contents.errors[0]);
    }
    let contents = read_text("t", "{}\n{}\n{\"a\": ]");
    assert_eq!(contents.errors[0].to_string(), "t:3:7: invalid JSON: expected value");
}

#[test]
fn nesting_and_aliases_are_limited() {
    let nested = |depth| format!("{}{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    for (open, close) in [("a: ", ""), ("{\"a\": ", "}")] {
        only(&format!("{open}{}{close}", nested(MAX_DEPTH)));
        for depth in [MAX_DEPTH + 1, 100_000] {
            let contents = read_text("t", &format!("{open}{}{close}", nested(depth)));
            assert!(matches!(contents.errors[..], [Error { kind: ErrorKind::TooDeep, .. }]), "{open} {depth}");
        }
    }
    let levels: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    let long_string = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(1000));
    let wide = format!("a: &a [{}]\nb: [{}]", "x, ".repeat(1000), "*a, ".repeat(1000));
    for text in [format!("a0: &a0 x\n{levels}"), long_string, wide] {
        assert!(matches!(read_text("t", &text).errors[..], [Error { kind: ErrorKind::TooManyAliases, .. }]));
    }
}

#[test]
fn utf16_is_decoded_and_invalid_bytes_are_located() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = "\u{feff}a: é😀".encode_utf16().flat_map(unit).collect();
        assert_eq!(read_bytes("t", &bytes).documents[0].value, json!({"a": "é😀"}));
    }
    let error = read_bytes("t", b"a: 1\nb: \xff").errors.remove(0);
    assert_eq!((error.line(), error.column()), (Some(2), Some(4)));
}

#[test]
fn part_of_a_string_is_found_in_every_style() {
    for (text, spelling) in [
        ("e: é && bad.x", "bad"),
        ("e: é &&\n  bad.x # bad", "bad"),
        ("e: 'a == ''é'' && bad'", "bad"),
        ("e: \"\\\"\\u00e9\\n\\x41\\\n  \\ b\\x61d\"", "b\\x61d"),
        ("e: |  # note\n  é &&\n\n    # bad", "bad"),
        ("x: \"\u{2028}\"\r\ne: &e !!str >-\r\n  é &&\r\n  bad\r\n", "bad"),
        (r#"e: &e "\'a\' bad""#, "bad"),
        (r#"{x: &x "\'\'", z: [a:, 'b!,'], e: é bad}"#, "bad"),
        ("x: &x 'é bad'\ne: *x", "bad"),
        ("---\n{\"e\": \"\\ud83d\\ude00 bad\"}\n---\n", "bad"),
        (r#"{"x": [{}, [], -1.5e3, null], "e": "\ud83d\ude00\t\/ b\u0061d"}"#, r"b\u0061d"),
    ] {
        let document = only(text);
        let start = document.value["e"].as_str().unwrap().find("bad").unwrap();
        let expected = text.find(spelling).unwrap();
        assert_eq!(
            document.origin.range_in_string("e", start..start + 3),
            expected..expected + spelling.len(),
            "{text}"
        );
    }
    assert_eq!(only("e: |\n  a &&\nf: 1").origin.range_in_string("e", 5..99), 11..11);
}

#[test]
fn keys_and_values_are_found_by_path() {
    let text = "a: 0\n---\nkind: List\nitems:\n- a: 1\n- m:\n    a.b/c: 0x10\n    'q': two words\n  l: [{}, \"s\"]\n";
    let document = read_text("t", text).documents.remove(2);
    assert_eq!(document.line, 6);
    for (field, key, value) in [
        ("", "m", "m"),
        ("m.a.b/c", "a.b/c", "0x10"),
        ("m[a.b/c]", "a.b/c", "0x10"),
        ("m.q", "'q'", "two words"),
        ("m.absent.x", "m", "m"),
        ("l[0]", "l", "l"),
        ("l[1]", "\"s\"", "\"s\""),
    ] {
        assert_eq!((&text[document.origin.key_range(field)], &text[document.origin.value_range(field)]), (key, value));
    }
}

#[test]
fn any_splice_of_fragments_is_read_and_located_without_a_panic() {
    let fragments = [
        "a",
        "é",
        ": ",
        "a: ",
        "\n",
        "\r",
        "  ",
        "- ",
        "[",
        "]",
        "{",
        "}",
        ",",
        "\"",
        "'",
        "\\",
        "|",
        "&a ",
        "*a",
        "!t ",
        "!!",
        "!",
        ":",
        "<",
        ">",
        "%",
        "\t",
        "<<: ",
        "? ",
        "#",
        "---",
        "...",
        "1",
        "{\"a\":",
        "\u{feff}",
        "\u{85}",
        "kind: List\nitems: ",
    ];
    let mut seed: u64 = 1;
    let mut located = 0;
    for _ in 0..20_000 {
        let mut next = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize
        };
        let tail: String = (0..next() % 8).map(|_| fragments[next() % fragments.len()]).collect();
        for document in read_text("t", &format!("{}{tail}", ["", "a: ", "{\"a\":"][next() % 3])).documents {
            for range in [document.origin.value_range("a"), document.origin.range_in_string("a", 1..3)] {
                assert!(document.file.text.get(range).is_some(), "{tail:?}");
                located += 1;
            }
        }
    }
    assert!(located > 1000);
}

#[cfg(unix)]
#[test]
fn a_folder_gives_each_file_once_in_order() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for name in ["z.json", "b/c.yml", "..2025/a.yaml", "notes.txt", ".git/x.yaml"] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), format!("{{\"kind\": \"{name}\"}}")).unwrap();
    }
    for (target, link) in [("..2025", "..data"), ("..data/a.yaml", "a.yaml"), ("..", "b/up"), ("z.json", "zz.json")] {
        symlink(target, root.join(link)).unwrap();
    }
    symlink("absent", root.join("dangling.yaml")).unwrap();
    let contents = read_path(root);
    let kinds: Vec<_> = contents.documents.iter().map(Document::kind).collect();
    assert_eq!(kinds, ["..2025/a.yaml", "b/c.yml", "z.json"]);
    assert!(matches!(contents.errors[..], [Error { kind: ErrorKind::Io(_), .. }]));
    assert_eq!(list(root).other_files, [root.join("notes.txt")]);
    assert_eq!(read_path(&root.join("notes.txt")).documents.len(), 1);
}
