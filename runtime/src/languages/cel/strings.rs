//! The strings extension, at version 2. Positions count characters.

use super::{push, search, text_buffer};
use crate::languages::context::{Context, Origin};
use crate::values::{Fault, GoValue, Value};

type Text<'a> = Result<&'a str, Fault<'a>>;
type List<'a> = Result<&'a [Value<'a>], Fault<'a>>;

/// Splits text before the character at `index`, which may be its length.
#[inline]
fn cut(text: &str, index: i64) -> Option<(&str, &str)> {
    let index = usize::try_from(index).ok()?;
    if text.as_bytes().get(..index)?.is_ascii() {
        return text.split_at_checked(index);
    }
    text.split_at_checked(text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(index)?)
}

/// The position of the character at a byte offset.
#[inline]
fn position(text: &str, offset: usize) -> i64 {
    text.bytes().take(offset).filter(|byte| byte & 0xC0 != 0x80).count() as i64
}

#[cold]
fn out_of_range<'a>(cx: &Context<'a>, index: i64) -> Fault<'a> {
    cx.fault(format_args!("index out of range: {index}"))
}

/// `text.charAt(index)`.
pub fn char_at<'a>(cx: &Context<'a>, text: &'a str, index: i64) -> Text<'a> {
    let rest = substring_from(cx, text, index)?;
    Ok(&rest[..rest.chars().next().map_or(0, char::len_utf8)])
}

/// `text.indexOf(part)`.
#[inline]
pub fn index_of<'a>(_: &Context<'a>, text: &str, part: &str) -> Result<i64, Fault<'a>> {
    Ok(search::find(text, part).map_or(-1, |at| position(text, at)))
}

/// `text.indexOf(part, from)`. The empty string is found at `from`, even where that is out of range.
pub fn index_of_from<'a>(cx: &Context<'a>, text: &str, part: &str, from: i64) -> Result<i64, Fault<'a>> {
    if part.is_empty() {
        return Ok(from);
    }
    if from < 0 {
        return Err(out_of_range(cx, from));
    }
    let Some((_, rest)) = cut(text, from) else { return Ok(-1) };
    Ok(search::find(rest, part).map_or(-1, |at| from + position(rest, at)))
}

/// `text.lastIndexOf(part)`.
pub fn last_index_of<'a>(_: &Context<'a>, text: &str, part: &str) -> Result<i64, Fault<'a>> {
    let found = match part.as_bytes() {
        [byte] => memchr::memrchr(*byte, text.as_bytes()),
        part => memchr::memmem::rfind(text.as_bytes(), part),
    };
    Ok(found.map_or(-1, |at| position(text, at)))
}

/// `text.lastIndexOf(part, from)`. From the end of the text on, nothing but the empty string is found.
pub fn last_index_of_from<'a>(cx: &Context<'a>, text: &str, part: &str, from: i64) -> Result<i64, Fault<'a>> {
    if part.is_empty() {
        return Ok(from);
    }
    if from < 0 {
        return Err(out_of_range(cx, from));
    }
    match cut(text, from) {
        None | Some((_, "")) => Ok(-1),
        Some((before, _)) => last_index_of(cx, &text[..text.floor_char_boundary(before.len() + part.len())], part),
    }
}

/// `text.lowerAscii()`.
#[inline(never)]
pub fn lower_ascii<'a>(cx: &Context<'a>, text: &'a str) -> Text<'a> {
    recase(cx, text, u8::is_ascii_uppercase, str::make_ascii_lowercase)
}

/// `text.upperAscii()`.
#[inline(never)]
pub fn upper_ascii<'a>(cx: &Context<'a>, text: &'a str) -> Text<'a> {
    recase(cx, text, u8::is_ascii_lowercase, str::make_ascii_uppercase)
}

#[inline]
fn recase<'a>(cx: &Context<'a>, text: &'a str, changes: impl Fn(&u8) -> bool, change: impl Fn(&mut str)) -> Text<'a> {
    // Without an early exit the loop is vectorised.
    if !text.bytes().fold(false, |any, byte| any | changes(&byte)) {
        return Ok(text);
    }
    cx.reserve(text.len())?;
    let copy = cx.arena().alloc_str(text);
    change(copy);
    Ok(copy)
}

/// `text.replace(old, new)`.
#[inline]
pub fn replace<'a>(cx: &Context<'a>, text: &'a str, old: &str, new: &str) -> Text<'a> {
    replace_first(cx, text, old, new, -1)
}

/// `text.replace(old, new, limit)`. A negative limit is none.
pub fn replace_first<'a>(cx: &Context<'a>, text: &'a str, old: &str, new: &str, limit: i64) -> Text<'a> {
    let count = search::occurrences(text, old).take(usize::try_from(limit).unwrap_or(usize::MAX)).count();
    if count == 0 {
        return Ok(text);
    }
    let size = (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    let mut replaced = text_buffer(cx, size)?;
    let mut from = 0;
    for at in search::occurrences(text, old).take(count) {
        replaced.push_str(&text[from..at]);
        replaced.push_str(new);
        from = at + old.len();
    }
    replaced.push_str(&text[from..]);
    Ok(replaced.into_bump_str())
}

/// `text.split(separator)`.
#[inline(never)]
pub fn split<'a>(cx: &Context<'a>, text: &'a str, separator: &str) -> List<'a> {
    split_into(cx, text, separator, -1)
}

/// `text.split(separator, limit)`: at most `limit` parts, unless it is negative. No separator splits into characters.
pub fn split_into<'a>(cx: &Context<'a>, text: &'a str, separator: &str, limit: i64) -> List<'a> {
    if limit == 0 || (text.is_empty() && separator.is_empty()) {
        return Ok(cx.made(Origin::Strings, &[]));
    }
    let mut parts = bumpalo::collections::Vec::with_capacity_in(4, cx.arena());
    let mut from = 0;
    let inner = |at: &usize| -> bool { !separator.is_empty() || (1..text.len()).contains(at) };
    let cuts: usize = usize::try_from(limit).unwrap_or(usize::MAX) - 1;
    for at in search::occurrences(text, separator).filter(inner).take(cuts) {
        push(cx, &mut parts, &text[from..at])?;
        from = at + separator.len();
    }
    push(cx, &mut parts, &text[from..])?;
    Ok(cx.made(Origin::Strings, parts.into_bump_slice()))
}

/// `text.substring(start)`.
#[inline]
pub fn substring_from<'a>(cx: &Context<'a>, text: &'a str, start: i64) -> Text<'a> {
    Ok(cut(text, start).ok_or_else(|| out_of_range(cx, start))?.1)
}

/// `text.substring(start, end)`.
pub fn substring<'a>(cx: &Context<'a>, text: &'a str, start: i64, end: i64) -> Text<'a> {
    if start > end {
        return Err(cx.fault(format_args!("invalid substring range. start: {start}, end: {end}")));
    }
    let rest = substring_from(cx, text, start)?;
    Ok(cut(rest, end - start).ok_or_else(|| out_of_range(cx, end))?.0)
}

/// `text.trim()`.
#[inline]
pub fn trim<'a>(_: &Context<'a>, text: &'a str) -> Text<'a> {
    Ok(text.trim())
}

/// `strings.quote(text)`.
pub fn quote<'a>(cx: &Context<'a>, text: &str) -> Text<'a> {
    let escape = |c| match c {
        '\x07'..='\r' => "abtnvfr".chars().nth(c as usize - 7),
        '\\' | '"' => Some(c),
        _ => None,
    };
    let mut quoted = text_buffer(cx, text.len() + text.chars().filter_map(escape).count() + 2)?;
    quoted.push('"');
    for c in text.chars() {
        match escape(c) {
            Some(letter) => quoted.extend(['\\', letter]),
            None => quoted.push(c),
        }
    }
    quoted.push('"');
    Ok(quoted.into_bump_str())
}

/// `list.join()`.
#[inline]
pub fn join<'a>(cx: &Context<'a>, items: &[Value<'a>]) -> Text<'a> {
    join_with(cx, items, "")
}

/// `list.join(separator)`.
pub fn join_with<'a>(cx: &Context<'a>, items: &[Value<'a>], separator: &str) -> Text<'a> {
    if let [Value::Str(only, _)] = items {
        return Ok(only);
    }
    let mut size = separator.len().saturating_mul(items.len().saturating_sub(1));
    for item in items {
        let text = item.as_str().ok_or_else(|| cx.fault(format_args!("join: invalid input: {}", GoValue(item))))?;
        size = size.saturating_add(text.len());
    }
    let mut joined = text_buffer(cx, size)?;
    for (position, text) in items.iter().filter_map(Value::as_str).enumerate() {
        if position > 0 {
            joined.push_str(separator);
        }
        joined.push_str(text);
    }
    Ok(joined.into_bump_str())
}
