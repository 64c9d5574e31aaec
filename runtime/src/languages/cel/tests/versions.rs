//! Semantic versions.

use super::{context, show};
use crate::languages::cel::semver::*;
use crate::languages::context::Context;
use crate::values::{Opaque, Value};

fn version<'a>(cx: &Context<'a>, text: &'a str) -> &'a Semver<'a> {
    let Ok(Value::Opaque(Opaque::Semver(version))) = semver(cx, text) else { unreachable!("{text} is a version") };
    version
}

#[test]
fn texts_are_read_strictly_or_normalised() {
    let cx = &context();
    for (text, normalise, want) in [
        ("1.2.3-a-b.0+01.x", false, "1.2.3-a-b.0+01.x"),
        ("", false, "!Version string empty"),
        ("1.2", false, "!No Major.Minor.Patch elements found"),
        ("v1.2.3", false, "!Invalid character(s) found in major number \"v1\""),
        ("1.02.3", false, "!Minor number must not contain leading zeroes \"02\""),
        ("1.2.", false, "!strconv.ParseUint: parsing \"\": invalid syntax"),
        ("1.2.3-", false, "!Prerelease is empty"),
        ("1.2.3-07", false, "!Numeric PreRelease version must not contain leading zeroes \"07\""),
        ("1.2.3+a+b", false, "!Invalid character(s) found in build meta data \"a+b\""),
        ("v007", true, "7.0.0"),
        ("00.010.00-rc", true, "0.10.0-rc"),
        ("1.2.-rc", true, "1.2.0-rc"),
        ("1.xy", true, "!Invalid character(s) found in minor number \"0xy\""),
        ("1.2-rc", true, "!short version cannot contain PreRelease/Build meta data"),
    ] {
        assert_eq!(show(semver_normalising(cx, text, normalise)), want);
        assert_eq!(is_semver_normalising(cx, text, normalise).unwrap(), !want.starts_with('!'), "{text}");
        assert_eq!(is_semver(cx, text).unwrap(), !normalise && !want.starts_with('!'), "{text}");
    }
    assert_eq!([major, minor, patch].map(|part| part(cx, version(cx, "4.5.6")).unwrap()), [4, 5, 6]);
}

#[test]
fn precedence_ignores_the_build_and_puts_numbers_before_words() {
    let cx = &context();
    let rising = ["1.9.0", "1.10.0-9", "1.10.0-10", "1.10.0-10.a", "1.10.0-1a", "1.10.0-b", "1.10.0", "2.0.0-0"];
    for (i, a) in rising.map(|text| version(cx, text)).into_iter().enumerate() {
        for (j, b) in rising.map(|text| version(cx, text)).into_iter().enumerate() {
            assert_eq!(compare_to(cx, a, b).unwrap(), i.cmp(&j) as i64, "{a} {b}");
            assert_eq!((is_less_than(cx, a, b).unwrap(), is_greater_than(cx, a, b).unwrap()), (i < j, i > j));
        }
    }
    assert!(cx.equal(&semver(cx, "1.0.0+a").unwrap(), &semver(cx, "1.0.0+b").unwrap()).unwrap());
}
