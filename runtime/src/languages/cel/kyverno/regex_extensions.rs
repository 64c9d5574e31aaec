//! cel-go's `regex` functions.

use bumpalo::collections::{String, Vec};
use regex::{Captures, Regex};

use crate::languages::cel::cost::library_size;
use crate::languages::cel::push;
use crate::languages::cel::regex::compile::with_computed;
use crate::languages::context::{Context, Origin};
use crate::values::go_quote::Quoted;
use crate::values::{Fault, Value};

/// `regex.extract(text, pattern)`.
pub fn extract<'a>(cx: &Context<'a>, text: &'a str, pattern: &'a str) -> Result<Option<&'a Value<'a>>, Fault<'a>> {
    let first = with_one_group(cx, pattern, |regex| Ok(regex.captures(text).and_then(|found| extracted(&found))))?;
    Ok(first.map(|part| cx.keep(Value::text(part))))
}

/// `regex.extractAll(text, pattern)`.
pub fn extract_all<'a>(cx: &Context<'a>, text: &'a str, pattern: &'a str) -> Result<&'a [Value<'a>], Fault<'a>> {
    let mut parts = Vec::new_in(cx.arena());
    with_one_group(cx, pattern, |regex| {
        regex.captures_iter(text).filter_map(|found| extracted(&found)).try_for_each(|part| push(cx, &mut parts, part))
    })?;
    Ok(cx.made(Origin::Strings, parts.into_bump_slice()))
}

fn with_one_group<'a, T>(
    cx: &Context<'a>,
    pattern: &str,
    search: impl FnOnce(&Regex) -> Result<T, Fault<'a>>,
) -> Result<T, Fault<'a>> {
    with_computed(cx, pattern, "", |regex| match regex.captures_len() {
        ..=2 => search(regex),
        _ => Err(cx.fault(format_args!("regular expression has more than one capturing group: {}", Quoted(pattern)))),
    })
}

/// The group unless it is empty, or the whole match if the pattern has no group.
fn extracted<'a>(found: &Captures<'a>) -> Option<&'a str> {
    let part = found.get(found.len() - 1)?.as_str();
    (found.len() == 1 || !part.is_empty()).then_some(part)
}

/// `regex.replace(text, pattern, replacement)`.
pub fn replace<'a>(cx: &Context<'a>, text: &'a str, pattern: &'a str, by: &'a str) -> Result<&'a str, Fault<'a>> {
    replace_first(cx, text, pattern, by, -1)
}

/// `regex.replace(text, pattern, replacement, limit)`. A negative limit is none.
pub fn replace_first<'a>(
    cx: &Context<'a>,
    text: &'a str,
    pattern: &'a str,
    by: &'a str,
    limit: i64,
) -> Result<&'a str, Fault<'a>> {
    if limit == 0 {
        return Ok(text);
    }
    let (mut out, mut done) = (String::new_in(cx.arena()), 0);
    with_computed(cx, pattern, "", |regex| {
        for (round, found) in regex.captures_iter(text).take(usize::try_from(limit).unwrap_or(usize::MAX)).enumerate() {
            // A replacement of empty groups takes time and no room, so it is counted as if it were copied.
            cx.reserve(round.saturating_mul(by.len()))?;
            let whole = found.get(0).map_or(done..done, |whole| whole.range());
            append(cx, &mut out, &text[done..whole.start])?;
            expand(cx, &mut out, by, &found)?;
            done = whole.end;
        }
        append(cx, &mut out, &text[done..])
    })?;
    Ok(out.into_bump_str())
}

/// In a replacement, `\0` to `\9` are groups, `\\` is a backslash, and `$` is itself.
fn expand<'a>(cx: &Context<'a>, out: &mut String<'a>, by: &str, found: &Captures<'_>) -> Result<(), Fault<'a>> {
    let invalid = |why: &str| cx.fault(format_args!("invalid replacement string: '{by}' \\ {why}"));
    let (mut rest, groups) = (by, found.len() - 1);
    while let Some((plain, escaped)) = rest.split_once('\\') {
        append(cx, out, plain)?;
        let part = match escaped.as_bytes().first() {
            None => return Err(invalid("not allowed at end")),
            Some(b'\\') => "\\",
            Some(digit @ b'0'..=b'9') => match usize::from(digit - b'0') {
                group if group <= groups => found.get(group).map_or("", |part| part.as_str()),
                group => {
                    return Err(cx.fault(format_args!(
                        "replacement string references group {group} but regex has only {groups} group(s)"
                    )));
                }
            },
            Some(_) => return Err(invalid("must be followed by a digit or \\")),
        };
        append(cx, out, part)?;
        rest = &escaped[1..];
    }
    append(cx, out, rest)
}

fn append<'a>(cx: &Context<'a>, out: &mut String<'a>, part: &str) -> Result<(), Fault<'a>> {
    if out.capacity() - out.len() < part.len() {
        cx.reserve(2 * (out.len() + part.len()))?;
    }
    out.push_str(part);
    Ok(())
}

/// What the search costs, in fortieths of a unit.
fn search_cost(args: &[&Value<'_>]) -> u64 {
    (library_size(args, 0) + 1).saturating_mul(library_size(args, 1) + 1)
}

/// The cost of `regex.extract`.
pub fn extract_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    search_cost(args).div_ceil(40) + 1 + library_size(&[result], 0)
}

/// The cost of `regex.extractAll`, which also makes a list.
pub fn extract_all_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    extract_cost(args, result) + 10
}

/// The cost of `regex.replace`, which is rounded down.
pub fn replace_cost(args: &[&Value<'_>], result: &Value<'_>) -> u64 {
    search_cost(args) / 40 + 1 + library_size(&[result], 0)
}
