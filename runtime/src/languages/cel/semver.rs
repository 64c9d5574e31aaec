//! Semantic versions.

use std::fmt;

use super::go_int::{self, NumberError};
use super::go_quote::Quoted;
use crate::languages::context::Context;
pub use crate::values::opaque::Semver;
use crate::values::opaque::is_numeric;
use crate::values::{Fault, Opaque, Test, Value};

/// Why a text is not a version. It stays in parts, since `isSemver` never shows it.
enum Flaw<'a> {
    Text(&'static str),
    /// The name of a part, and its text.
    Character(&'static str, &'a str),
    LeadingZero(&'static str, &'a str),
    Number(NumberError<'a>),
}

impl fmt::Display for Flaw<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Flaw::Text(text) => out.write_str(text),
            Flaw::Character(part, text) => write!(out, "Invalid character(s) found in {part} {}", Quoted(text)),
            Flaw::LeadingZero(part, text) => write!(out, "{part} must not contain leading zeroes {}", Quoted(text)),
            Flaw::Number(error) => error.fmt(out),
        }
    }
}

fn digits<'a>(text: &'a str, title: &'static str) -> Result<u64, Flaw<'a>> {
    if text.len() > 1 && text.starts_with('0') {
        return Err(Flaw::LeadingZero(title, text));
    }
    go_int::parse_unsigned(text).map_err(Flaw::Number)
}

fn number<'a>(text: &'a str, part: &'static str, title: &'static str) -> Result<u64, Flaw<'a>> {
    if is_numeric(text) { digits(text, title) } else { Err(Flaw::Character(part, text)) }
}

fn identifier<'a>(text: &'a str, part: &'static str, if_empty: &'static str) -> Result<(), Flaw<'a>> {
    if text.is_empty() {
        return Err(Flaw::Text(if_empty));
    }
    let is_valid = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_valid { Ok(()) } else { Err(Flaw::Character(part, text)) }
}

/// The text before the first `mark`, and that after it.
fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

/// A part with no zero before another digit. One that starts with no digit gains a zero, so `1.2.-rc` is a version.
fn normalised<'a>(cx: &Context<'a>, part: &'a str) -> &'a str {
    let trimmed = part.trim_start_matches('0');
    match trimmed.bytes().next() {
        _ if part.len() <= 1 => part,
        Some(b'1'..=b'9') => trimmed,
        _ => cx.print(format_args!("0{trimmed}")),
    }
}

/// The major number, the minor number and the rest.
fn parts<'a>(cx: &Context<'a>, text: &'a str, normalise: bool) -> Result<[&'a str; 3], Flaw<'a>> {
    let text = if normalise { text.strip_prefix('v').unwrap_or(text) } else { text };
    let mut pieces = text.splitn(3, '.');
    match [pieces.next(), pieces.next(), pieces.next()] {
        [Some(major), Some(minor), Some(rest)] if !normalise => Ok([major, minor, rest]),
        _ if !normalise && text.is_empty() => Err(Flaw::Text("Version string empty")),
        _ if !normalise => Err(Flaw::Text("No Major.Minor.Patch elements found")),
        [Some(last), None, _] | [_, Some(last), None] if last.contains(['+', '-']) => {
            Err(Flaw::Text("short version cannot contain PreRelease/Build meta data"))
        }
        given => Ok(given.map(|part| normalised(cx, part.unwrap_or("0")))),
    }
}

fn parse<'a>(cx: &Context<'a>, text: &'a str, normalise: bool) -> Result<Semver<'a>, Flaw<'a>> {
    let [major, minor, rest] = parts(cx, text, normalise)?;
    let (rest, build) = cut(rest, '+');
    let (patch, pre_release) = cut(rest, '-');
    let numbers = [
        number(major, "major number", "Major number")?,
        number(minor, "minor number", "Minor number")?,
        number(patch, "patch number", "Patch number")?,
    ];
    for piece in pre_release.into_iter().flat_map(|text| text.split('.')) {
        identifier(piece, "prerelease", "Prerelease is empty")?;
        if is_numeric(piece) {
            digits(piece, "Numeric PreRelease version")?;
        }
    }
    for piece in build.into_iter().flat_map(|text| text.split('.')) {
        identifier(piece, "build meta data", "Build meta data is empty")?;
    }
    Ok(Semver { numbers, pre_release: pre_release.unwrap_or_default(), build: build.unwrap_or_default() })
}

/// `semver(text)`.
pub fn semver<'a>(cx: &Context<'a>, text: &'a str) -> Result<Value<'a>, Fault<'a>> {
    semver_normalising(cx, text, false)
}

/// `semver(text, normalise)`. Normalising drops a `v` and leading zeros, and fills in missing numbers.
pub fn semver_normalising<'a>(cx: &Context<'a>, text: &'a str, normalise: bool) -> Result<Value<'a>, Fault<'a>> {
    match parse(cx, text, normalise) {
        Ok(version) => Ok(cx.opaque(Opaque::Semver(version))),
        Err(flaw) => Err(cx.fault(format_args!("{flaw}"))),
    }
}

/// `isSemver(text)`.
pub fn is_semver<'a>(cx: &Context<'a>, text: &'a str) -> Test<'a> {
    is_semver_normalising(cx, text, false)
}

/// `isSemver(text, normalise)`.
pub fn is_semver_normalising<'a>(cx: &Context<'a>, text: &'a str, normalise: bool) -> Test<'a> {
    Ok(parse(cx, text, normalise).is_ok())
}

/// `version.isGreaterThan(other)`.
pub fn is_greater_than<'a>(_: &Context<'a>, version: &Semver<'a>, other: &Semver<'a>) -> Test<'a> {
    Ok(version.precedence(other).is_gt())
}

/// `version.isLessThan(other)`.
pub fn is_less_than<'a>(_: &Context<'a>, version: &Semver<'a>, other: &Semver<'a>) -> Test<'a> {
    Ok(version.precedence(other).is_lt())
}

/// `version.compareTo(other)`.
pub fn compare_to<'a>(_: &Context<'a>, version: &Semver<'a>, other: &Semver<'a>) -> Result<i64, Fault<'a>> {
    Ok(version.precedence(other) as i64)
}

/// `version.major()`. Like the other two, a number from 2⁶³ on wraps around.
pub fn major<'a>(_: &Context<'a>, version: &Semver<'a>) -> Result<i64, Fault<'a>> {
    Ok(version.numbers[0].cast_signed())
}

/// `version.minor()`.
pub fn minor<'a>(_: &Context<'a>, version: &Semver<'a>) -> Result<i64, Fault<'a>> {
    Ok(version.numbers[1].cast_signed())
}

/// `version.patch()`.
pub fn patch<'a>(_: &Context<'a>, version: &Semver<'a>) -> Result<i64, Fault<'a>> {
    Ok(version.numbers[2].cast_signed())
}
