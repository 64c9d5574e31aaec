//! JSON's tokens, read as Go reads them. Whatever is skipped is validated all the same.

mod skip;

use bumpalo::Bump;

use super::{MAX_DEPTH, MAX_REQUEST_BYTES};
use crate::values::{Error, ErrorKind, Value, find_special};

pub(super) struct Scanner<'a> {
    text: &'a str,
    ascii: bool,
    at: usize,
    depth: usize,
    pub arena: &'a Bump,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8], arena: &'a Bump) -> Result<Self, Error> {
        if bytes.len() > MAX_REQUEST_BYTES {
            return Err(Error::new(ErrorKind::TooLarge, "the input is larger than the limit of 16 MiB"));
        }
        let text = simdutf8::compat::from_utf8(bytes).map_err(|error| {
            let at = error.valid_up_to();
            Error::new(ErrorKind::Malformed, format!("the input is not valid UTF-8 at byte {at}"))
        })?;
        Ok(Scanner { text, ascii: text.is_ascii(), at: 0, depth: 0, arena })
    }

    /// Passes a value, and gives its text.
    pub fn raw(&mut self) -> Result<&'a str, Error> {
        self.peek();
        let start = self.at;
        self.skip()?;
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let at = self.at;
        let message = match self.text.get(at..).and_then(|rest| rest.chars().next()) {
            Some(found) => format!("invalid JSON at byte {at}: expected {what}, found {found:?}"),
            None => format!("invalid JSON: the input is truncated at byte {at}, where {what} should follow"),
        };
        Error::new(ErrorKind::Malformed, message)
    }

    /// The byte here, or 0 at the end, which no token begins with.
    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        loop {
            let byte = self.byte();
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return byte;
            }
            self.at += 1;
        }
    }

    pub fn end(&mut self) -> Result<(), Error> {
        self.peek();
        if self.at < self.text.len() { Err(self.expected("the end of the input")) } else { Ok(()) }
    }

    /// Passes the bracket that [`Scanner::peek`] has shown, and says whether the list or map has a first member.
    #[inline(always)]
    pub fn open(&mut self, closer: u8) -> Result<bool, Error> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::new(ErrorKind::TooLarge, "the JSON is nested deeper than the limit of 10,000 levels"));
        }
        self.at += 1;
        let empty = self.peek() == closer;
        self.at += usize::from(empty);
        self.depth += usize::from(!empty);
        Ok(!empty)
    }

    /// Passes what follows a member, and says whether there is another.
    #[inline(always)]
    pub fn more(&mut self, closer: u8) -> Result<bool, Error> {
        let next = self.peek();
        if next != b',' && next != closer {
            return Err(self.expected(if closer == b'}' { "',' or '}'" } else { "',' or ']'" }));
        }
        self.at += 1;
        self.depth -= usize::from(next == closer);
        Ok(next == b',')
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Result<&'a str, Error> {
        self.plain_key().map_or_else(|| self.any_key(), Ok)
    }

    /// As the API server writes keys: with no escape, and no space on either side.
    #[inline(always)]
    fn plain_key(&mut self) -> Option<&'a str> {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        (self.byte() == b'"').then_some(())?;
        let end = find_special(bytes, start);
        (bytes.get(end..)?.first_chunk::<2>()? == b"\":").then_some(())?;
        self.at = end + 2;
        self.text.get(start..end)
    }

    #[inline(never)]
    fn any_key(&mut self) -> Result<&'a str, Error> {
        if self.peek() != b'"' {
            return Err(self.expected("a key"));
        }
        let key = self.string()?.0;
        self.colon()?;
        Ok(key)
    }

    #[inline(always)]
    fn colon(&mut self) -> Result<(), Error> {
        if self.peek() != b':' {
            return Err(self.expected("':'"));
        }
        self.at += 1;
        Ok(())
    }

    /// Reads any value but a list or map.
    #[inline(always)]
    pub fn scalar(&mut self) -> Result<Value<'a>, Error> {
        match self.peek() {
            b'"' => self.counted_string().map(|(text, chars)| Value::Str(text, chars)),
            b't' => self.word("true", Value::Bool(true)),
            b'f' => self.word("false", Value::Bool(false)),
            b'n' => self.word("null", Value::Null),
            _ => self.number(),
        }
    }

    /// Reads the string whose quote [`Scanner::peek`] has shown, and counts its characters.
    #[inline(always)]
    pub fn counted_string(&mut self) -> Result<(&'a str, u32), Error> {
        let (text, escaped) = self.string()?;
        Ok((text, if self.ascii && !escaped { text.len() } else { text.chars().count() } as u32))
    }

    #[inline(always)]
    fn word(&mut self, word: &str, value: Value<'a>) -> Result<Value<'a>, Error> {
        if self.text.as_bytes().get(self.at..self.at + word.len()) != Some(word.as_bytes()) {
            let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
            self.at += rest.iter().zip(word.as_bytes()).take_while(|(a, b)| a == b).count();
            return Err(self.expected(&format!("the rest of {word}")));
        }
        self.at += word.len();
        Ok(value)
    }

    /// An integer that fits is an `int`; any other number is a double, as it is to the API server.
    #[inline(never)]
    fn number(&mut self) -> Result<Value<'a>, Error> {
        let start = self.at;
        // Nearly all are small and whole.
        let (mut small, mut end): (i64, usize) = (0, start);
        while let Some(digit @ b'0'..=b'9') = self.text.as_bytes().get(end).filter(|_| end - start < 18) {
            (small, end) = (small * 10 + i64::from(digit - b'0'), end + 1);
        }
        let is_canonical = end > start && (self.byte() != b'0' || end == start + 1);
        if is_canonical && matches!(self.text.as_bytes().get(end), Some(b',' | b'}' | b']')) {
            self.at = end;
            return Ok(Value::Int(small));
        }
        self.at += usize::from(self.byte() == b'-');
        match self.byte() {
            b'0' => self.at += 1,
            _ => self.digits(if self.at == start { "a value" } else { "a digit" })?,
        }
        let integer_end = self.at;
        if self.byte() == b'.' {
            self.at += 1;
            self.digits("a digit")?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            self.digits("a digit")?;
        }
        let text = self.text.get(start..self.at).unwrap_or_default();
        if self.at == integer_end
            && let Ok(number) = text.parse::<i64>()
        {
            return Ok(Value::Int(number));
        }
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Value::Double(number)),
            _ => Err(Error::new(
                ErrorKind::Malformed,
                format!("invalid JSON at byte {start}: the number is out of range"),
            )),
        }
    }

    #[inline]
    fn digits(&mut self, what: &str) -> Result<(), Error> {
        let start = self.at;
        while self.byte().is_ascii_digit() {
            self.at += 1;
        }
        if self.at == start { Err(self.expected(what)) } else { Ok(()) }
    }

    /// Moves to the next quote, backslash or control character, and returns it.
    #[inline(always)]
    fn find_special(&mut self) -> u8 {
        self.at = find_special(self.text.as_bytes(), self.at);
        self.byte()
    }

    /// Reads the string whose quote [`Scanner::peek`] has shown, and says whether it had an escape.
    #[inline(always)]
    fn string(&mut self) -> Result<(&'a str, bool), Error> {
        self.at += 1;
        let start = self.at;
        if self.find_special() != b'"' {
            return Ok((self.unescape(start)?, true));
        }
        self.at += 1;
        Ok((self.text.get(start..self.at - 1).unwrap_or_default(), false))
    }

    #[inline(never)]
    fn unescape(&mut self, start: usize) -> Result<&'a str, Error> {
        let mut text = bumpalo::collections::String::new_in(self.arena);
        let mut from = start;
        loop {
            let special = self.find_special();
            text.push_str(self.text.get(from..self.at).unwrap_or_default());
            if special == b'"' {
                self.at += 1;
                return Ok(text.into_bump_str());
            }
            text.push(self.escape()?);
            from = self.at;
        }
    }

    #[inline(always)]
    fn skip_string(&mut self) -> Result<(), Error> {
        self.at += 1;
        while self.find_special() != b'"' {
            self.escape()?;
        }
        self.at += 1;
        Ok(())
    }

    fn escape(&mut self) -> Result<char, Error> {
        if self.byte() != b'\\' {
            return Err(self.expected("the rest of a string"));
        }
        self.at += 1;
        let escaped = match self.byte() {
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => return self.code_point(),
            _ => return Err(self.expected("an escape")),
        };
        self.at += 1;
        Ok(escaped)
    }

    /// Reads `uXXXX`, and the second half of a surrogate pair. A lone surrogate becomes U+FFFD.
    fn code_point(&mut self) -> Result<char, Error> {
        let first = self.code_unit()?;
        let after_first = self.at;
        if (0xD800..0xDC00).contains(&first) && self.text.as_bytes().get(self.at..self.at + 2) == Some(b"\\u") {
            self.at += 1;
            if let second @ 0xDC00..0xE000 = self.code_unit()? {
                return Ok(char::from_u32(0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00)).unwrap_or_default());
            }
            self.at = after_first;
        }
        Ok(char::from_u32(first).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Result<u32, Error> {
        let mut unit: u32 = 0;
        for _ in 0..4 {
            self.at += 1;
            unit =
                unit << 4 | char::from(self.byte()).to_digit(16).ok_or_else(|| self.expected("a hexadecimal digit"))?;
        }
        self.at += 1;
        Ok(unit)
    }
}
