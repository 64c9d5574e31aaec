//! Functions of strings. Positions count characters.

use super::{as_object, elements, list};
use crate::languages::context::Context;
use crate::languages::rego::number::as_int;
use crate::languages::rego::print::Output;
use crate::values::{Value, same};

/// `startswith`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn startswith<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(without_prefix(text.as_str()?, part.as_str()?).is_some()))
}

/// `endswith`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn endswith<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(without_suffix(text.as_str()?, part.as_str()?).is_some()))
}

/// `contains`.
#[inline]
pub fn contains<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Bool(text.as_str()?.contains(part.as_str()?)))
}

/// `trim`.
pub fn trim<'a>(cx: &Context<'a>, text: &Value<'a>, cut: &Value<'a>) -> Option<Value<'a>> {
    let cut = cut.as_str()?;
    Some(Value::text(text.as_str()?.trim_matches(|c| cx.round().is_some() && cut.contains(c))))
}

/// `trim_left`.
pub fn trim_left<'a>(cx: &Context<'a>, text: &Value<'a>, cut: &Value<'a>) -> Option<Value<'a>> {
    let cut = cut.as_str()?;
    Some(Value::text(text.as_str()?.trim_start_matches(|c| cx.round().is_some() && cut.contains(c))))
}

/// `trim_right`.
pub fn trim_right<'a>(cx: &Context<'a>, text: &Value<'a>, cut: &Value<'a>) -> Option<Value<'a>> {
    let cut = cut.as_str()?;
    Some(Value::text(text.as_str()?.trim_end_matches(|c| cx.round().is_some() && cut.contains(c))))
}

/// `trim_prefix`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn trim_prefix<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    trimmed(text, part, without_prefix)
}

/// `trim_suffix`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn trim_suffix<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    trimmed(text, part, without_suffix)
}

#[inline(always)]
fn trimmed<'a>(
    value: &Value<'a>,
    part: &Value<'a>,
    cut: impl Fn(&'a str, &str) -> Option<&'a str>,
) -> Option<Value<'a>> {
    let (&Value::Str(text, chars), &Value::Str(part, fewer)) = (value, part) else { return None };
    Some(cut(text, part).map_or(*value, |rest| Value::Str(rest, chars.saturating_sub(fewer))))
}

/// `strip_prefix`, without its call of `memcmp`.
#[inline(always)]
fn without_prefix<'t>(text: &'t str, part: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(part.len())?;
    same(start, part).then_some(rest)
}

#[inline(always)]
fn without_suffix<'t>(text: &'t str, part: &str) -> Option<&'t str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(part.len())?)?;
    same(end, part).then_some(rest)
}

/// `strings.any_prefix_match`.
pub fn any_prefix_match<'a>(cx: &Context<'a>, texts: &Value<'a>, parts: &Value<'a>) -> Option<Value<'a>> {
    any_pair(cx, texts, parts, |text, part| text.starts_with(part))
}

/// `strings.any_suffix_match`.
pub fn any_suffix_match<'a>(cx: &Context<'a>, texts: &Value<'a>, parts: &Value<'a>) -> Option<Value<'a>> {
    any_pair(cx, texts, parts, |text, part| text.ends_with(part))
}

fn any_pair<'a>(
    cx: &Context<'a>,
    texts: &Value<'a>,
    parts: &Value<'a>,
    test: impl Fn(&str, &str) -> bool,
) -> Option<Value<'a>> {
    let [texts, parts] = [texts, parts].map(|of| elements(of).unwrap_or(std::slice::from_ref(of)));
    texts.iter().chain(parts).try_for_each(|text| text.as_str().map(drop))?;
    for text in texts.iter().filter_map(Value::as_str) {
        cx.round()?;
        if parts.iter().filter_map(Value::as_str).any(|part| test(text, part)) {
            return Some(Value::Bool(true));
        }
    }
    Some(Value::Bool(false))
}

/// `trim_space`.
pub fn trim_space<'a>(_: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::text(text.as_str()?.trim()))
}

/// `lower`.
pub fn lower<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    recased(cx, text.as_str()?, str::make_ascii_lowercase, |c| c.to_lowercase().next().unwrap_or(c))
}

/// `upper`. Go maps one character to one.
pub fn upper<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    recased(cx, text.as_str()?, str::make_ascii_uppercase, |c| match u32::from(c) {
        code @ (0x1f80..=0x1f87 | 0x1f90..=0x1f97 | 0x1fa0..=0x1fa7) => char::from_u32(code + 8).unwrap_or(c),
        code @ (0x1fb3 | 0x1fc3 | 0x1ff3) => char::from_u32(code + 9).unwrap_or(c),
        _ if c.to_uppercase().len() > 1 => c,
        _ => c.to_uppercase().next().unwrap_or(c),
    })
}

fn recased<'a>(cx: &Context<'a>, text: &str, ascii: fn(&mut str), any: fn(char) -> char) -> Option<Value<'a>> {
    use crate::languages::cel::go_quote::is_printable;
    if text.is_ascii() {
        let copy = cx.arena().alloc_str(text);
        ascii(copy);
        return Some(Value::text(copy));
    }
    let mut out = Output::new(cx, text.len())?;
    // Letters that are newer than Go's tables are not printable to it, and have no other case.
    text.chars().try_for_each(|c| out.push_char(if is_printable(c) && is_printable(any(c)) { any(c) } else { c }))?;
    out.finish()
}

/// `concat`.
pub fn concat<'a>(cx: &Context<'a>, separator: &Value<'a>, parts: &Value<'a>) -> Option<Value<'a>> {
    let (separator, parts) = (separator.as_str()?, elements(parts)?);
    let size = parts.iter().try_fold(0, |sum, part| Some(sum + part.as_str()?.len() + separator.len()))?;
    let mut out = Output::new(cx, size)?;
    for (at, part) in parts.iter().enumerate() {
        out.push(if at == 0 { "" } else { separator })?;
        out.push(part.as_str()?)?;
    }
    out.finish()
}

/// `split`.
pub fn split<'a>(cx: &Context<'a>, text: &Value<'a>, separator: &Value<'a>) -> Option<Value<'a>> {
    let (text, separator) = (text.as_str()?, separator.as_str()?);
    match separator.as_bytes() {
        [] => list(cx, text.split_inclusive(|_| true).map(Value::text)),
        [byte] => list(cx, text.split(char::from(*byte)).map(Value::text)),
        _ => list(cx, text.split(separator).map(Value::text)),
    }
}

/// `replace`.
pub fn replace<'a>(cx: &Context<'a>, value: &Value<'a>, old: &Value<'a>, new: &Value<'a>) -> Option<Value<'a>> {
    let (text, old, new) = (value.as_str()?, old.as_str()?, new.as_str()?);
    if !text.contains(old) {
        return Some(*value);
    } else if old.is_empty() && !text.is_ascii() {
        return cx.fail("replace with an empty string to find would split a character");
    }
    let mut out = Output::new(cx, text.len() + new.len())?;
    for (at, part) in text.split(old).enumerate() {
        out.push(if at == 0 { "" } else { new })?;
        out.push(part)?;
    }
    out.finish()
}

/// `strings.replace_n`. Where several keys match, the first in order wins.
pub fn replace_n<'a>(cx: &Context<'a>, patterns: &Value<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let pairs: Option<Vec<_>> = as_object(patterns)?.iter().map(|(old, new)| old.as_str().zip(new.as_str())).collect();
    let (mut pairs, mut rest) = (pairs?, text.as_str()?);
    pairs.sort_unstable();
    let (mut out, mut after_empty) = (Output::new(cx, rest.len())?, false);
    if pairs.first().is_some_and(|pair| pair.0.is_empty()) && !rest.is_ascii() {
        return cx.fail("strings.replace_n with an empty key would split a character");
    }
    loop {
        cx.round()?;
        let found = pairs.iter().skip(after_empty.into()).find(|pair| rest.starts_with(pair.0));
        after_empty = found.is_some_and(|pair| pair.0.is_empty());
        let (old, new) = match (found, rest.chars().next()) {
            (Some(pair), _) => *pair,
            (None, Some(c)) => rest.get(..c.len_utf8()).map(|same| (same, same))?,
            (None, None) => return out.finish(),
        };
        out.push(new)?;
        rest = rest.get(old.len()..)?;
    }
}

/// `substring`. A negative length takes all the rest.
pub fn substring<'a>(_: &Context<'a>, text: &Value<'a>, start: &Value<'a>, length: &Value<'a>) -> Option<Value<'a>> {
    let &Value::Str(text, chars) = text else { return None };
    let offset = |of: &str, count: usize| {
        if chars as usize == text.len() {
            count.min(of.len())
        } else {
            of.char_indices().nth(count).map_or(of.len(), |(at, _)| at)
        }
    };
    let rest = text.get(offset(text, usize::try_from(as_int(start)?).ok()?)..)?;
    rest.get(..offset(rest, usize::try_from(as_int(length)?).unwrap_or(usize::MAX))).map(Value::text)
}

/// `indexof`.
pub fn indexof<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    let (text, part) = (text.as_str()?, part.as_str().filter(|part| !part.is_empty())?);
    Some(Value::Int(text.split_once(part).map_or(-1, |(before, _)| before.chars().count() as i64)))
}

/// `indexof_n`. The places may overlap.
pub fn indexof_n<'a>(cx: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    let (text, part) = (text.as_str()?, part.as_str().filter(|part| !part.is_empty())?);
    let tails = text.char_indices().map_while(|(at, _)| cx.round().and(text.get(at..)));
    list(cx, (0..).zip(tails).filter_map(|(at, tail)| tail.starts_with(part).then_some(Value::Int(at))))
}

/// `strings.count`.
pub fn count<'a>(_: &Context<'a>, text: &Value<'a>, part: &Value<'a>) -> Option<Value<'a>> {
    Some(Value::Int(text.as_str()?.matches(part.as_str()?).count() as i64))
}

/// `strings.reverse`.
pub fn reverse<'a>(cx: &Context<'a>, text: &Value<'a>) -> Option<Value<'a>> {
    let mut out = Output::new(cx, text.as_str()?.len())?;
    text.as_str()?.chars().rev().try_for_each(|c| out.push_char(c))?;
    out.finish()
}

/// `internal.template_string`. A set holds the values of one expression.
pub fn template_string<'a>(cx: &Context<'a>, parts: &Value<'a>) -> Option<Value<'a>> {
    let mut out = Output::new(cx, 64)?;
    for part in super::as_array(parts)? {
        match part {
            Value::Set([]) => out.push("<undefined>"),
            Value::Set([value]) => out.plain(value),
            Value::Set(_) => cx.fail("eval_conflict_error: template-strings must not produce multiple outputs"),
            _ => out.plain(part),
        }?;
    }
    out.finish()
}

/// `trace`, whose note goes nowhere.
pub fn trace<'a>(_: &Context<'a>, note: &Value<'a>) -> Option<Value<'a>> {
    note.as_str().map(|_| Value::Bool(true))
}
