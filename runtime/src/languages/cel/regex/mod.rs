//! `matches`, `find` and `findAll`, with the syntax and meaning of Go's RE2.
//!
//! The API server binds a call with a constant pattern anew, without type guards, so each function has two forms that
//! differ in their errors.

mod class;
pub(crate) mod compile;
mod escape;
mod translate;
mod unicode;

use ::regex::Regex;

use compile::with_computed;
pub use compile::{Pattern, validate};

use super::{fault, push, unsupported};
use crate::languages::context::{Context, Origin};
use crate::values::{Fault, Test, Value};

type List<'a> = Result<&'a [Value<'a>], Fault<'a>>;

/// What Kubernetes' own functions put before a syntax error.
const ILLEGAL: &str = "Illegal regex: ";

/// `text.matches(pattern)`.
pub fn matches<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Value<'a>) -> Test<'a> {
    let (Value::Str(text, _), Value::Str(pattern, _)) = (text, pattern) else {
        return Err(unsupported(text, false, fault!("no such overload: matches")));
    };
    with_computed(cx, pattern, "", |regex| Ok(regex.is_match(text)))
}

/// `text.matches('pattern')`.
#[inline(never)]
pub fn matches_literal<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Pattern) -> Test<'a> {
    let text = native_text(text)?;
    Ok(pattern.compiled(cx)?.is_match(text))
}

/// `text.find(pattern)`.
pub fn find<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Value<'a>) -> Result<&'a str, Fault<'a>> {
    let (Value::Str(subject, _), Value::Str(source, _)) = (text, pattern) else {
        return Err(cx.mismatch("find", &[text, pattern]));
    };
    with_computed(cx, source, ILLEGAL, |regex| Ok(first(regex, subject)))
}

/// `text.find('pattern')`.
pub fn find_literal<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Pattern) -> Result<&'a str, Fault<'a>> {
    let text = native_text(text)?;
    Ok(first(pattern.compiled(cx)?, text))
}

/// `text.findAll(pattern)`.
pub fn find_all<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Value<'a>) -> List<'a> {
    let (Value::Str(subject, _), Value::Str(source, _)) = (text, pattern) else {
        return Err(cx.mismatch("findAll", &[text, pattern]));
    };
    with_computed(cx, source, ILLEGAL, |regex| all(cx, regex, subject, -1))
}

/// `text.findAll('pattern')`.
pub fn find_all_literal<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Pattern) -> List<'a> {
    find_first_literal(cx, text, pattern, &Value::Int(-1))
}

/// `text.findAll(pattern, limit)`. A negative limit is none.
pub fn find_first<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Value<'a>, limit: &Value<'a>) -> List<'a> {
    let (Value::Str(subject, _), Value::Str(source, _), Value::Int(most)) = (text, pattern, limit) else {
        return Err(cx.mismatch("findAll", &[text, pattern, limit]));
    };
    with_computed(cx, source, ILLEGAL, |regex| all(cx, regex, subject, *most))
}

/// `text.findAll('pattern', limit)`.
pub fn find_first_literal<'a>(cx: &Context<'a>, text: &Value<'a>, pattern: &Pattern, limit: &Value<'a>) -> List<'a> {
    let text = native_text(text)?;
    let Value::Int(limit) = native(limit) else { return Err(Fault::NO_SUCH_OVERLOAD) };
    all(cx, pattern.compiled(cx)?, text, *limit)
}

/// The constant forms look at an argument's Go value, which for an optional is that of its content.
#[inline]
fn native<'v, 'a>(mut value: &'v Value<'a>) -> &'v Value<'a> {
    while let Value::Optional(Some(inner)) = value {
        value = inner;
    }
    value
}

/// The Go value of a type is its name.
#[inline]
fn native_text<'a>(value: &Value<'a>) -> Result<&'a str, Fault<'a>> {
    match *native(value) {
        Value::Str(text, _) => Ok(text),
        Value::Type(name) => Ok(name),
        _ => Err(Fault::NO_SUCH_OVERLOAD),
    }
}

fn first<'a>(regex: &Regex, text: &'a str) -> &'a str {
    regex.find(text).map_or("", |found| found.as_str())
}

/// Like Go, the iterator leaves out an empty match that touches the match before it.
fn all<'a>(cx: &Context<'a>, regex: &Regex, text: &'a str, limit: i64) -> List<'a> {
    let mut found = bumpalo::collections::Vec::new_in(cx.arena());
    for each in regex.find_iter(text).take(usize::try_from(limit).unwrap_or(usize::MAX)) {
        push(cx, &mut found, each.as_str())?;
    }
    Ok(cx.made(Origin::Strings, found.into_bump_slice()))
}
