//! Go's character classes. They neither nest nor intersect, and all but `\p` are ASCII.

use super::translate::{Refusal, consumed, eat, take};
use super::{escape, unicode};

/// A class that matches nothing.
pub(super) const EMPTY: &str = "[a&&b]";

const BAD_RANGE: &str = "invalid character class range";

fn class(negated: bool, members: &str) -> String {
    format!("[{}{members}]", if negated { "^" } else { "" })
}

/// Takes `[...]`. `after_names` is the pattern after its last `:]`.
pub(super) fn bracketed<'p>(rest: &mut &'p str, after_names: &str) -> Result<String, Refusal<'p>> {
    let whole: &'p str = rest;
    take(rest);
    let negated: bool = eat(rest, "^");
    let mut members: String = String::new();
    // A `]` that comes first is a member.
    while members.is_empty() || !eat(rest, "]") {
        if rest.is_empty() {
            return Err(Refusal("missing closing ]", whole));
        }
        let member = if rest.len() > after_names.len()
            && let Some(class) = named(rest)?
        {
            class
        } else if let Some(class) = escaped(rest)? {
            class
        } else {
            range(rest)?
        };
        members.push_str(&member);
    }
    Ok(class(negated, &members))
}

/// Takes `a` or `a-z`.
fn range<'p>(rest: &mut &'p str) -> Result<String, Refusal<'p>> {
    let from: &'p str = rest;
    let low: u32 = escape::character(rest)?;
    let high = if rest.len() > 1 && !rest.starts_with("-]") && eat(rest, "-") { escape::character(rest)? } else { low };
    if high < low {
        return Err(Refusal(BAD_RANGE, consumed(from, rest)));
    }
    // An end among the surrogates moves inwards.
    let low = char::from_u32(low).unwrap_or('\u{E000}');
    let high = char::from_u32(high).unwrap_or('\u{D7FF}');
    Ok(if low <= high { format!(r"\x{{{:X}}}-\x{{{:X}}}", u32::from(low), u32::from(high)) } else { EMPTY.to_owned() })
}

/// Takes a class such as `[:alpha:]`, if one is next.
fn named<'p>(rest: &mut &'p str) -> Result<Option<String>, Refusal<'p>> {
    const NAMES: [&str; 14] = [
        "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper",
        "word", "xdigit",
    ];
    let from: &'p str = rest;
    let Some((mut name, after)) = from.strip_prefix("[:").and_then(|inner: &'p str| inner.split_once(":]")) else {
        return Ok(None);
    };
    let negated: bool = eat(&mut name, "^");
    if !NAMES.contains(&name) {
        return Err(Refusal(BAD_RANGE, consumed(from, after)));
    }
    *rest = after;
    Ok(Some(class(negated, &format!("[:{name}:]"))))
}

/// Takes a class such as `\d` or `\p{Greek}`, if one is next.
pub(super) fn escaped<'p>(rest: &mut &'p str) -> Result<Option<String>, Refusal<'p>> {
    let from: &'p str = rest;
    let [b'\\', letter, ..] = from.as_bytes() else { return Ok(None) };
    let members: &str = match letter.to_ascii_lowercase() {
        b'd' => "0-9",
        b's' => r"\t\n\f\r\x20",
        b'w' => "0-9A-Za-z_",
        b'p' => return property(rest, *letter == b'P').map(Some),
        _ => return Ok(None),
    };
    *rest = &from[2..];
    Ok(Some(class(letter.is_ascii_uppercase(), members)))
}

fn property<'p>(rest: &mut &'p str, negated: bool) -> Result<String, Refusal<'p>> {
    let from: &'p str = rest;
    let tail: &'p str = &from[2..];
    let (mut name, after): (&str, &str) = match tail.strip_prefix('{') {
        Some(braced) => braced.split_once('}').ok_or(Refusal(BAD_RANGE, from))?,
        None => tail.split_at(tail.chars().next().map_or(0, char::len_utf8)),
    };
    *rest = after;
    let negated = negated != eat(&mut name, "^");
    Ok(class(negated, &unicode::members(name).ok_or(Refusal(BAD_RANGE, consumed(from, after)))?))
}
