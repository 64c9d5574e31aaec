//! The quick parser's scalars: plain, quoted and block.

use std::iter::repeat_n;

use serde_json::Value;

use super::Parser;
use crate::document::plain;

impl<'a> Parser<'a> {
    /// The first line of a plain scalar.
    pub(super) fn plain(&mut self, in_flow: bool) -> Option<&'a str> {
        let is_indicator = matches!(
            self.peek()?,
            b'?' | b':'
                | b','
                | b'['
                | b']'
                | b'{'
                | b'}'
                | b'#'
                | b'&'
                | b'*'
                | b'!'
                | b'|'
                | b'>'
                | b'%'
                | b'@'
                | b'`'
        );
        if is_indicator || self.is_at_dash() { None } else { self.plain_line(in_flow) }
    }

    fn plain_line(&mut self, in_flow: bool) -> Option<&'a str> {
        let start = self.at;
        let mut end = start;
        while let Some(byte) = self.byte(end) {
            match byte {
                b'\n' | b'\r' => break,
                b'\t' => return None,
                b':' if self.is_blank(end + 1) => break,
                b' ' if self.byte(end + 1) == Some(b'#') => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                b'?' if in_flow => return None,
                b':' if in_flow && matches!(self.byte(end + 1), Some(b',' | b'[' | b']' | b'{' | b'}')) => return None,
                _ => end += 1,
            }
        }
        let text = self.text.get(start..end)?.trim_ascii_end();
        self.at = start + text.len();
        Some(text)
    }

    /// A block's plain scalar, which runs on over the lines that are indented past `parent`.
    pub(super) fn plain_lines(&mut self, parent: usize) -> Option<Value> {
        let first = self.plain(false)?;
        let mut folded = String::new();
        loop {
            let (next, line_start, breaks) = self.past_white_space();
            if breaks == 0 || next - line_start < parent || matches!(self.byte(next), None | Some(b'#')) {
                return if folded.is_empty() { self.resolve(first) } else { Some(Value::String(folded)) };
            }
            if folded.is_empty() {
                folded.push_str(first);
            }
            fold(&mut folded, breaks);
            (self.at, self.line_start) = (next, line_start);
            folded.push_str(self.plain_line(false).filter(|line| !line.is_empty())?);
        }
    }

    /// The offset past spaces and line breaks, the start of its line, and the number of breaks.
    fn past_white_space(&self) -> (usize, usize, usize) {
        let (mut at, mut line_start, mut breaks) = (self.at, self.line_start, 0);
        while let Some(byte @ (b' ' | b'\r' | b'\n')) = self.byte(at) {
            at += 1;
            if byte == b'\n' {
                (line_start, breaks) = (at, breaks + 1);
            }
        }
        (at, line_start, breaks)
    }

    pub(super) fn resolve(&self, text: &str) -> Option<Value> {
        Some(match text {
            "~" | "null" | "Null" | "NULL" => Value::Null,
            "true" | "True" | "TRUE" => Value::Bool(true),
            "false" | "False" | "FALSE" => Value::Bool(false),
            // JSON's `2.0` stays a float, and YAML's does not.
            _ if self.is_json => Value::from(text.parse::<i64>().ok()?),
            _ if matches!(text.as_bytes(), [b'.', b'i' | b'I' | b'n' | b'N', _, _] | [b'+' | b'-', b'.', _, _, _]) => {
                return None;
            }
            _ => plain::resolve(text).unwrap_or_else(|| Value::from(text)),
        })
    }

    pub(super) fn quoted(&mut self) -> Option<String> {
        let quote = self.peek()?;
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut value = String::new();
        self.at += 1;
        loop {
            let rest = self.text.get(self.at..)?;
            let run = rest.get(..memchr::memchr3(quote, escape, b'\n', rest.as_bytes())?)?;
            self.at += run.len();
            if self.peek()? == b'\n' {
                value.push_str(run.trim_ascii_end());
                fold(&mut value, self.line_breaks()?);
                continue;
            }
            value.push_str(run);
            match (self.peek()?, self.byte(self.at + 1)) {
                (b'\\', Some(b'\r' | b'\n')) => {
                    self.at += 1;
                    value.extend(repeat_n('\n', self.line_breaks()?.saturating_sub(1)));
                }
                (b'\\', letter) => value.push(self.escape(letter?)?),
                (b'\'', Some(b'\'')) => {
                    value.push('\'');
                    self.at += 2;
                }
                _ => {
                    self.at += 1;
                    return Some(value);
                }
            }
        }
    }

    /// Steps to the next text of a quoted scalar, and counts the line breaks on the way.
    fn line_breaks(&mut self) -> Option<usize> {
        let breaks;
        (self.at, self.line_start, breaks) = self.past_white_space();
        (self.peek()? != b'\t').then_some(breaks)
    }

    fn escape(&mut self, letter: u8) -> Option<char> {
        self.at += 2;
        let length = match letter {
            b'"' | b'\'' | b'\\' | b' ' => return Some(char::from(letter)),
            b'/' if self.is_json => return Some('/'),
            b'n' => return Some('\n'),
            b'r' => return Some('\r'),
            b't' => return Some('\t'),
            b'x' => 2,
            b'u' => 4,
            _ => return None,
        };
        let digits = self.text.get(self.at..self.at + length).filter(|digits| !digits.starts_with('+'))?;
        self.at += length;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }

    /// A `|` or `>` scalar that has text, and whose first line of text sets its indentation.
    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<String> {
        let folds = self.peek()? == b'>';
        let chomping = self.byte(self.at + 1).filter(|byte| matches!(byte, b'-' | b'+'));
        self.at += 1 + usize::from(chomping.is_some());
        let (first, first_line, breaks) = self.past_white_space();
        let indent = first - first_line;
        if breaks == 0 || indent < parent.max(1) || self.byte(first)? == b'\t' {
            return None;
        }
        self.at = self.line_end(self.at) + 1;
        let mut value = String::new();
        // The line breaks since the last text, and whether that text may be folded into the next.
        let (mut breaks, mut joins) = (0, false);
        while self.at < self.text.len() {
            let end = self.line_end(self.at);
            let line = self.text.get(self.at..end)?.trim_end_matches('\r');
            if line.bytes().take(indent).any(|byte| byte != b' ') {
                break;
            }
            if let Some(text) = line.get(indent..).filter(|text| !text.is_empty()) {
                if self.at < first_line {
                    return None;
                }
                let is_foldable = folds && !text.starts_with([' ', '\t']);
                if joins && is_foldable {
                    fold(&mut value, breaks)
                } else {
                    value.extend(repeat_n('\n', breaks))
                }
                value.push_str(text);
                (breaks, joins) = (0, is_foldable);
            }
            breaks += 1;
            self.at = self.text.len().min(end + 1);
        }
        let kept = match chomping {
            None => breaks.min(1),
            Some(b'+') => breaks,
            Some(_) => 0,
        };
        value.extend(repeat_n('\n', kept));
        self.line_start = self.at;
        self.skip();
        Some(value)
    }
}

/// One line break stands for a space, and each further one for itself.
fn fold(text: &mut String, breaks: usize) {
    if breaks == 1 { text.push(' ') } else { text.extend(repeat_n('\n', breaks.saturating_sub(1))) }
}
