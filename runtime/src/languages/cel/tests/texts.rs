//! The strings extension and substring search.

use super::{context, show};
use crate::languages::cel::search;
use crate::languages::cel::strings::*;
use crate::values::Value;

#[test]
fn positions_count_characters_and_limits_are_go_s() {
    let cx = &context();
    for (got, want) in [
        (show(char_at(cx, "añb", 1)), "ñ"),
        (show(char_at(cx, "añb", 3)), ""),
        (show(char_at(cx, "añb", 4)), "!index out of range: 4"),
        (show(index_of(cx, "ñañb", "ñb")), "2"),
        (show(index_of_from(cx, "ñañb", "ñ", 1)), "2"),
        (show(index_of_from(cx, "a", "", -7)), "-7"),
        (show(index_of_from(cx, "a", "a", 9)), "-1"),
        (show(last_index_of(cx, "ñañ", "")), "3"),
        (show(last_index_of_from(cx, "añaña", "a", 3)), "2"),
        (show(last_index_of_from(cx, "añaña", "añ", 2)), "2"),
        (show(last_index_of_from(cx, "aba", "a", 3)), "-1"),
        (show(substring(cx, "añob", 1, 3)), "ño"),
        (show(substring(cx, "añ", 1, 3)), "!index out of range: 3"),
        (show(substring(cx, "a", 1, 0)), "!invalid substring range. start: 1, end: 0"),
        (show(lower_ascii(cx, "ÑAb")), "Ñab"),
        (show(replace(cx, "añ", "", "-")), "-a-ñ-"),
        (show(replace_first(cx, "aaaaaa", "aa", "b", 2)), "bbaa"),
        (show(split(cx, "a//b/", "/")), "[a, , b, ]"),
        (show(split(cx, "añb", "")), "[a, ñ, b]"),
        (show(split_into(cx, "añb", "", 2)), "[a, ñb]"),
        (show(split_into(cx, "a/b", "/", 0)), "[]"),
        (show(quote(cx, "\x07\n\x0b\"ñ")), r#""\a\n\v\"ñ""#),
        (show(join_with(cx, &["a".into(), "".into(), "b".into()], "-")), "a--b"),
        (show(join(cx, &["a".into(), Value::Null])), "!join: invalid input: 0"),
    ] {
        assert_eq!(got, want);
    }
}

#[test]
fn unchanged_text_is_not_copied() {
    let cx = &context();
    let text = "nginx:1.27";
    for result in [lower_ascii(cx, text), replace(cx, text, "@", ""), trim(cx, text)] {
        assert!(std::ptr::eq(result.unwrap(), text));
    }
}

#[test]
fn a_huge_replacement_is_refused_before_it_is_made() {
    let cx = &context();
    let text = cx.arena().alloc_str(&"a".repeat(50_000));
    assert!(show(replace(cx, text, "a", text)).contains("memory"));
}

#[test]
fn search_agrees_with_the_standard_library_at_every_length() {
    let text = "abaabñab".repeat(12) + "z";
    for (start, _) in text.char_indices() {
        for part in ["", "z", "bz", "ñ", "aab", "ñabz", "q", "abb"] {
            assert_eq!(search::find(&text[start..], part), text[start..].find(part));
        }
    }
}
