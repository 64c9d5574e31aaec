//! The parser's trees, spans, errors and limits.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ast::{Expr, ExprKind, Literal, LoopKind};
use super::expression;

/// The source text of each node, outermost first.
fn spans<'a>(source: &'a str, expr: &Expr) -> Vec<&'a str> {
    let below = expr.children().into_iter().flat_map(|child| spans(source, child));
    std::iter::once(&source[expr.span.clone()]).chain(below).collect()
}

fn with_the_compilers_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn each_node_spans_its_whole_text() {
    let cases: &[(&str, &[&str])] = &[
        (" (a + b) * (c) ", &["(a + b) * (c)", "a + b", "a", "b", "c"]),
        ("'é)' in [ -1, ] // ]", &["'é)' in [ -1, ]", "'é)'", "[ -1, ]", "-1"]),
        ("a.?b[?'k'].f ( )", &["a.?b[?'k'].f ( )", "a.?b[?'k']", "a.?b", "a", "'k'"]),
        ("!has(a. // (\n b)", &["!has(a. // (\n b)", "has(a. // (\n b)", "a"]),
        (r"f(r'\', {1: '''}'''})", &[r"f(r'\', {1: '''}'''})", r"r'\'", "{1: '''}'''}", "1", "'''}'''"]),
        ("a && b && c && d", &["a && b && c && d", "a && b", "a", "b", "c && d", "c", "d"]),
        ("a || b || c", &["a || b || c", "a || b", "a", "b", "c"]),
    ];
    for (source, expected) in cases {
        assert_eq!(spans(source, &expression(source).unwrap()), *expected);
    }
}

#[test]
fn a_nodes_token_is_its_operator_or_name() {
    for (source, token) in
        [("'é' <= b", "<="), ("a.?field", "field"), ("a.size ()", "size"), ("size(a)", "size"), ("a.all(x, y)", "all")]
    {
        assert_eq!(&source[expression(source).unwrap().token], token);
    }
}

#[test]
fn literals_have_their_cel_values() {
    for (source, literal) in [
        ("-9223372036854775808", Literal::Int(i64::MIN)),
        ("0xFFu", Literal::Uint(255)),
        ("-.5e1", Literal::Double(-5.0)),
        (r"'\xe9\n'", Literal::String("é\n".to_owned())),
        (r"b'\xe9é'", Literal::Bytes(vec![0xe9, 0xc3, 0xa9])),
        ("!!true", Literal::Bool(true)),
    ] {
        assert_eq!(expression(source).unwrap().kind, ExprKind::Literal(literal));
    }
}

#[test]
fn macros_are_told_apart_by_name_and_arity() {
    for (source, expected) in [
        ("a.all(x, p)", Some((LoopKind::All, None, false))),
        ("a.exists(x, y, p)", Some((LoopKind::Exists, Some("y"), false))),
        ("a.existsOne(x, p)", Some((LoopKind::ExistsOne, None, false))),
        ("a.map(x, p, t)", Some((LoopKind::Map, None, true))),
        ("a.transformList(x, y, t)", Some((LoopKind::Map, Some("y"), false))),
        ("a.transformMapEntry(x, y, p, t)", Some((LoopKind::TransformMapEntry, Some("y"), true))),
        ("a.filter(x, y, p)", None),
        ("a.transformMap(x, t)", None),
        ("all(x, p)", None),
    ] {
        let expr = expression(source).unwrap();
        let found = match &expr.kind {
            ExprKind::Loop(each) if each.variable == "x" => {
                Some((each.kind, each.second_variable.as_deref(), each.filter.is_some()))
            }
            _ => None,
        };
        assert_eq!(found, expected, "{source}");
    }
}

#[test]
fn a_mistake_is_named_and_underlined() {
    for (source, underlined, words) in [
        ("f(a, [1]", "(", "never closed"),
        ("a &&", "&", "ends too soon"),
        ("// nothing", "// nothing", "empty"),
        ("'é' == b and c", "and", "unexpected `and`"),
        ("'é' &&\n 'é' = 1", "=", "unexpected `=`"),
        ("!-a", "a", "unexpected"),
        (r"a.matches('\d')", r"'\d'", "unknown escape"),
        ("'a\nb'", "'a", "not closed"),
        (r"'\ud83d'", r"'\ud83d'", "code point"),
        ("9223372036854775808", "9223372036854775808", "out of range"),
        ("namespace", "namespace", "reserved"),
        ("has(a['b'])", "a['b']", "field selection"),
        ("has(a.?b)", "a.?b", "field selection"),
        ("a.all(x.y, true)", "x.y", "plain name"),
        ("a.all(x, x, true)", "x", "both variables"),
        ("a.map(__result__, 1)", "__result__", "reserved"),
        ("google.protobuf.Int64Value{value: 1}", "{value: 1}", "`google.protobuf.Int64Value`"),
    ] {
        let mistake = expression(source).unwrap_err();
        assert_eq!(&source[mistake.span.clone()], underlined, "{source}: {mistake:?}");
        assert!(mistake.message.contains(words), "{source}: {mistake:?}");
    }
}

#[test]
fn nesting_stops_where_cel_go_stops() {
    with_the_compilers_stack(|| {
        for (before, after, most) in [
            ("(", ")", 249),
            ("[", "]", 249),
            ("", ".b", 250),
            ("", " + 1", 250),
            ("c ? 1 : ", "", 249),
            ("1 + (", ")", 124),
        ] {
            let nested = |times| expression(&format!("{}a{}", before.repeat(times), after.repeat(times)));
            assert!(nested(most).is_ok(), "{before}a{after}");
            for times in [most + 1, 600] {
                assert!(nested(times).unwrap_err().message.contains("250 levels"), "{before}a{after} {times}");
            }
        }
    });
}

#[test]
fn length_is_counted_in_code_points() {
    assert!(expression(&format!("'{}'", "é".repeat(99_998))).is_ok());
    assert!(expression(&format!("'{}'", "é".repeat(99_999))).unwrap_err().message.contains("100000"));
}

const TOKENS: &[&str] = &[
    "a", "b", "r", "1", "2u", ".5", "'s'", "'", "\"", "\\", "(", ")", "[", "]", "{", "}", ".", ",", ":", "?", "!", "-",
    "+", "&&", "||", "==", " in ", " ", "\n", "//", "é", "`", "`a`", "has(", ".all(", ".f(", "null",
];

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_spans_within_it(tokens in prop::collection::vec(prop::sample::select(TOKENS), 0..9)) {
        let source = tokens.concat();
        match expression(&source) {
            Ok(expr) => prop_assert!(spans(&source, &expr).iter().all(|text| !text.is_empty())),
            Err(mistake) => prop_assert!(source.get(mistake.span).is_some()),
        }
    }
}
