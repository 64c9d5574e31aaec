//! Percent-encoding, whose rules differ between the parts of a URL.

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};

use super::parse::Flaw;

/// A part of a URL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    User,
    Host,
    Zone,
    Path,
    Query,
    Fragment,
}

impl Part {
    /// Whether Go writes this byte as it is.
    #[inline]
    fn keeps(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Part::User => b"$&+,;=",
            Part::Host | Part::Zone => b":!$&'()*+,;=[]<>\"",
            Part::Path => b"/$&+,:;=@",
            Part::Query => b"",
            Part::Fragment => b"/$&+,:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'~') || marks.contains(&byte)
    }

    /// Whether this byte may be written as an escape.
    fn may_escape(self, byte: u8) -> bool {
        match self {
            Part::Host => byte == b'%' || !byte.is_ascii(),
            Part::Zone => byte == b'%' || byte == b' ' || self.keeps(byte),
            _ => true,
        }
    }

    /// Finds the first bad escape, or character that no host may hold.
    pub fn check(self, text: &str) -> Result<(), Flaw<'_>> {
        let mut rest = text.as_bytes();
        while let [byte, after @ ..] = rest {
            if *byte == b'%' {
                if !escaped(rest).is_some_and(|byte| self.may_escape(byte)) {
                    return Err(Flaw::Escape(rest.get(..3).unwrap_or(rest)));
                }
            } else if matches!(self, Part::Host | Part::Zone) && byte.is_ascii() && !self.keeps(*byte) {
                return Err(Flaw::HostCharacter(*byte));
            }
            rest = after;
        }
        Ok(())
    }

    /// The bytes that a checked text stands for.
    pub fn decode<'a>(self, arena: &'a Bump, text: &'a str) -> &'a [u8] {
        let mut rest = text.as_bytes();
        if memchr::memchr2(b'%', b'+', rest).is_none() {
            return rest;
        }
        let mut decoded = Vec::with_capacity_in(rest.len(), arena);
        while let Some(&first) = rest.first() {
            let (byte, width): (u8, usize) = match escaped(rest) {
                Some(byte) => (byte, 3),
                None if first == b'+' && self == Part::Query => (b' ', 1),
                None => (first, 1),
            };
            decoded.push(byte);
            rest = &rest[width..];
        }
        decoded.into_bump_slice()
    }

    /// Go's own spelling of these bytes.
    pub fn encode<'a>(self, arena: &'a Bump, bytes: &'a [u8]) -> &'a str {
        let escapes = bytes.iter().filter(|byte| !self.keeps(**byte)).count();
        if escapes == 0 {
            return to_text(arena, bytes);
        }
        let digit = |value| b"0123456789ABCDEF"[usize::from(value & 0xf)].into();
        let mut encoded = String::with_capacity_in(bytes.len() + 2 * escapes, arena);
        for &byte in bytes {
            if self.keeps(byte) {
                encoded.push(byte.into());
            } else {
                encoded.extend(['%', digit(byte >> 4), digit(byte)]);
            }
        }
        encoded.into_bump_str()
    }

    /// Go's own spelling of a checked text.
    pub fn recode<'a>(self, arena: &'a Bump, text: &'a str) -> &'a str {
        self.encode(arena, self.decode(arena, text))
    }

    /// A path or fragment as written, unless one of its bytes needs an escape: then all of it is spelt anew.
    pub fn tidy<'a>(self, arena: &'a Bump, text: &'a str) -> &'a str {
        let is_tidy = text.bytes().all(|byte| self.keeps(byte) || b"%!'()*[]".contains(&byte));
        if is_tidy { text } else { self.recode(arena, text) }
    }
}

/// The byte of the escape that `text` starts with.
fn escaped(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    u8::try_from(char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?).ok()
}

/// Decoded bytes as a string. Go keeps a byte that is not UTF-8, but counts, matches and reports it as U+FFFD.
pub(super) fn to_text<'a>(arena: &'a Bump, bytes: &'a [u8]) -> &'a str {
    str::from_utf8(bytes).unwrap_or_else(|_| {
        let mut text = String::new_in(arena);
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
        }
        text.into_bump_str()
    })
}
