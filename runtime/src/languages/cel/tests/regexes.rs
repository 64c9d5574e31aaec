//! Regular expressions.

use super::{context, show};
use crate::languages::cel::regex::*;
use crate::values::Value;

#[test]
fn patterns_have_go_s_meaning() {
    let cx = &context();
    for (pattern, text, want) in [
        (r"\w+", "añ_1", "[a, _1]"),
        (r"\d|\s", "٣\x0b7", "[7]"),
        (r"\bb", "ñb ab", "[b]"),
        (r"\B", "añ b", "[]"),
        ("x{,3}", "xx{,3}", "[x{,3}]"),
        ("x{02}", "xxx{02}", "[x{02}]"),
        ("[x&&y]+", "x&y", "[x&y]"),
        ("[]x[-]+", "a]x[-", "[]x[-]"),
        (r"\<\Q.*\E+", "<.** <a", "[<.**]"),
        ("x*", "axxñ", "[, xx, ]"),
        ("(?i)[^k]", "K\u{212a}z", "[z]"),
        (r"(?i)\W", "ſ-", "[-]"),
        ("(a(?i)b|c)d", "aBd Cd CD", "[aBd, Cd]"),
        ("(?U)a+?b+", "aabb", "[aab]"),
        ("a+(?i)?b", "b", "[b]"),
        ("(?m)^.$", "a\nb", "[a, b]"),
        (r"\p{Greek}\P{^Lu}\pN", "aβÑ½", "[βÑ½]"),
        (r"[\p{Old_Italic}[:^ascii:]\pC]", "añ", "[ñ]"),
        (r"\101\x42\x{43}|\x{D800}|[\x{D800}-\x{DFFF}]|\p{Cs}", "ABC", "[ABC]"),
        ("(?P<n>a)(?<n>b)", "ab", "[ab]"),
    ] {
        assert_eq!(show(find_all(cx, &text.into(), &pattern.into())), want, "{pattern}");
        assert_eq!(show(find_all_literal(cx, &text.into(), &Pattern::new(pattern))), want, "{pattern}");
    }
}

#[test]
fn syntax_errors_have_go_s_text() {
    for (pattern, want) in [
        ("x(y", "missing closing ): `x(y`"),
        ("x)y", "unexpected ): `x)y`"),
        ("x[]", "missing closing ]: `[]`"),
        ("x*?+y", "invalid nested repetition operator: `*?+`"),
        ("(|{2}?)", "missing argument to repetition operator: `{2}?`"),
        ("x{3,2}", "invalid repeat count: `{3,2}`"),
        ("x{99999999999,}", "invalid repeat count: `{99999999999,}`"),
        ("(x{100}y|z){11}", "invalid repeat count: `{11}`"),
        ("(?i-)", "invalid or unsupported Perl syntax: `(?i-)`"),
        ("(?P=n)", "invalid or unsupported Perl syntax: `(?P`"),
        ("(?<a-b>x)", "invalid named capture: `(?<a-b>`"),
        (r"\8", r"invalid escape sequence: `\8`"),
        (r"[\b]", r"invalid escape sequence: `\b`"),
        (r"\x{110000}", r"invalid escape sequence: `\x{110000`"),
        (r"[a-\d]", r"invalid escape sequence: `\d`"),
        ("[9-0]", "invalid character class range: `9-0`"),
        ("[[:x:]]", "invalid character class range: `[:x:]`"),
        (r"\p{greek}", r"invalid character class range: `\p{greek}`"),
        (r"x\", "trailing backslash at end of expression: ``"),
    ] {
        assert_eq!(validate(pattern), Err(format!("error parsing regexp: {want}")));
    }
}

#[test]
fn constant_and_computed_patterns_fail_differently() {
    let cx = &context();
    static ANY: Pattern = Pattern::new(".");
    let (number, any, bad) = (&Value::Int(1), &Value::text("."), &Value::text("("));
    for (got, want) in [
        (show(matches_literal(cx, number, &ANY)), "!no such overload"),
        (show(matches(cx, number, any)), "!no such overload: matches"),
        (show(matches(cx, any, number)), "!no such overload"),
        (show(find_literal(cx, number, &ANY)), "!no such overload"),
        (show(find(cx, number, any)), "!no such overload: find(int, string)"),
        (show(matches(cx, any, bad)), "!error parsing regexp: missing closing ): `(`"),
        (show(find(cx, any, bad)), "!Illegal regex: error parsing regexp: missing closing ): `(`"),
        (show(find_first(cx, &"ab".into(), any, number)), "[a]"),
    ] {
        assert_eq!(got, want);
    }
}

#[test]
fn deep_nesting_is_an_error_and_no_stack_overflow() {
    let nested = |depth| format!("{}a{}", "(".repeat(depth), "b)*".repeat(depth));
    assert_eq!(validate(&nested(100)), Ok(()));
    assert!(validate(&nested(10_000)).unwrap_err().contains("nests too deeply"));
}

#[test]
fn whatever_go_accepts_is_translated_to_a_valid_pattern() {
    let tokens = ["a", "(", ")", "[", "]", "^", "*", "{2}", "|", "\\", "-", "ñ", "(?i)", r"\b"];
    for code in 0..tokens.len().pow(3) {
        let pattern: String = (0..3).map(|place| tokens[code / tokens.len().pow(place) % tokens.len()]).collect();
        assert!(!validate(&pattern).is_err_and(|error| error.contains("too deeply")), "{pattern}");
    }
}
