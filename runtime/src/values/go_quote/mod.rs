//! Text in quotes, as Go's `%q` writes it.

mod bytes;
mod printable;

use std::fmt;

pub(crate) use bytes::QuotedBytes;

pub(crate) struct Quoted<'t>(pub &'t str);

/// Go's `unicode.IsPrint`.
pub fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~') || printable::EDGES.partition_point(|edge| *edge <= u32::from(c)) % 2 == 1
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("\"")?;
        let mut written = 0;
        for (at, c) in self.0.char_indices() {
            if is_printable(c) && c != '"' && c != '\\' {
                continue;
            }
            out.write_str(&self.0[written..at])?;
            written = at + c.len_utf8();
            match u32::from(c) {
                0x22 | 0x5c => write!(out, "\\{c}"),
                code @ 7..=13 => write!(out, "\\{}", ['a', 'b', 't', 'n', 'v', 'f', 'r'][code as usize - 7]),
                code @ ..0x80 => write!(out, "\\x{code:02x}"),
                code @ ..0x1_0000 => write!(out, "\\u{code:04x}"),
                code => write!(out, "\\U{code:08x}"),
            }?;
        }
        out.write_str(&self.0[written..])?;
        out.write_str("\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_go_s() {
        let text = "a\"\\'\x07\t\r\0\x7f\u{a0}é\u{301}\u{e0001}😀";
        assert_eq!(Quoted(text).to_string(), "\"a\\\"\\\\'\\a\\t\\r\\x00\\x7f\\u00a0é\u{301}\\U000e0001😀\"");
    }

    #[test]
    fn the_table_is_that_of_unicode_15() {
        let class = regex::Regex::new(r"[\pL\pM\pN\pP\pS &&\p{age=15.0}]").unwrap();
        for c in (char::MIN..'\u{33000}').chain('\u{e0000}'..'\u{e0200}') {
            assert_eq!(is_printable(c), class.is_match(c.encode_utf8(&mut [0; 4])), "{c:?}");
        }
    }
}
