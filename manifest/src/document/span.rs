//! Finds the bytes that spell a scalar, or a part of its value.
//!
//! Quoting, folding and indentation change only white space and escapes. So the nth character of a value that is not
//! blank is the nth such character of its spelling, with each escape counted as one.

use std::ops::Range;

/// The bytes of the key, quoted string, number, boolean or null at `start`.
pub(super) fn token(text: &str, start: usize) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    if rest.starts_with(['"', '\'']) {
        let mut spelling = Spelling::new(text, start);
        spelling.by_ref().for_each(drop);
        return start..text.len().min(spelling.at + 1);
    }
    let ends = |(at, character): &(usize, char)| {
        *at > 0 && (is_blank(*character) || matches!(character, ',' | ':' | ']' | '}'))
    };
    start..start + rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
}

/// The bytes of the string `value`, spelt at `start`: with its quotes, without a block's header.
pub(super) fn string(text: &str, start: usize, value: &str) -> Range<usize> {
    if text.get(start..).is_some_and(|rest| rest.starts_with(['"', '\''])) {
        return token(text, start);
    }
    let whole = visible(text, start, value).map(|(_, bytes)| bytes).reduce(|first, last| first.start..last.end);
    whole.unwrap_or_else(|| token(text, start))
}

/// Where each character of one string is spelt. It is made once, however many diagnostics point into the string.
pub(super) struct SourceMap(Vec<(usize, Range<usize>)>);

impl SourceMap {
    /// That of the string `value`, spelt at `start`.
    pub(super) fn new(text: &str, start: usize, value: &str) -> Self {
        Self(visible(text, start, value).collect())
    }

    /// That of a string which is the whole text, with no quotes or escapes.
    pub(super) fn verbatim(text: &str) -> Self {
        let shown = text.char_indices().filter(|(_, character)| !is_blank(*character));
        Self(shown.map(|(at, character)| (at, at..at + character.len_utf8())).collect())
    }

    /// The bytes that spell `range` of the value, less any white space at the range's ends. `None` if it is all blank.
    pub(super) fn spelling(&self, range: Range<usize>) -> Option<Range<usize>> {
        let [first, end] = [range.start, range.end].map(|offset| self.0.partition_point(|(at, _)| *at < offset));
        Some(match (self.0.get(first..end).unwrap_or_default(), self.0.get(first)) {
            ([.., (_, last)], Some((_, first))) => first.start..last.end,
            (_, Some((_, next))) => next.start..next.start,
            (_, None) => self.0.last().map(|(_, last)| last.end..last.end)?,
        })
    }
}

/// The offset in `value` of each character that is not blank, with the bytes that spell it.
fn visible(text: &str, start: usize, value: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let offsets = value.char_indices().filter(|(_, character)| !is_blank(*character)).map(|(at, _)| at);
    offsets.zip(Spelling::new(text, start).filter(|(_, character)| !is_blank(*character)).map(|(bytes, _)| bytes))
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The characters of a scalar with the bytes that spell each. It ends at a closing quote; unquoted, it runs on.
struct Spelling<'a> {
    text: &'a str,
    at: usize,
    quote: Option<char>,
}

impl<'a> Spelling<'a> {
    fn new(text: &'a str, start: usize) -> Self {
        let rest = text.get(start..).unwrap_or_default();
        match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => Self { text, at: start + 1, quote: Some(quote) },
            Some('|' | '>') => Self { text, at: start + rest.find(['\n', '\r']).unwrap_or(rest.len()), quote: None },
            _ => Self { text, at: start, quote: None },
        }
    }
}

impl Iterator for Spelling<'_> {
    type Item = (Range<usize>, char);

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.text.get(self.at..)?;
        let (length, character) = match (self.quote, rest.chars().next()?) {
            (Some('\''), '\'') if rest.starts_with("''") => (2, '\''),
            (Some('"'), '\\') => escape(rest)?,
            (Some(quote), character) if character == quote => return None,
            (_, character) => (character.len_utf8(), character),
        };
        self.at += length;
        Some((self.at - length..self.at, character))
    }
}

/// The length of the escape that starts `text`, and a character that is blank if the escaped one is.
fn escape(text: &str) -> Option<(usize, char)> {
    let digits = match text.chars().nth(1)? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' | 'r' | 't' | 'N' | 'L' | 'P' => return Some((2, ' ')),
        other => return Some((1 + other.len_utf8(), other)),
    };
    let code = u32::from_str_radix(text.get(2..2 + digits)?, 16).ok()?;
    // What is no character is the first half of one of JSON's surrogate pairs.
    Some(char::from_u32(code).map_or((12, char::REPLACEMENT_CHARACTER), |character| (2 + digits, character)))
}
