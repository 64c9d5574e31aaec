//! Splits Rego into tokens, one at a time, since an interpolated string holds expressions.

use crate::diagnostic::Code;
use crate::rego::ast::Span;
use crate::rego::source::ModuleError;

/// Longer ones come first.
const SIGNS: [&str; 28] = [
    ":=", "==", "!=", "<=", ">=", "$\"", "$`", "=", "<", ">", "+", "-", "*", "/", "%", "&", "|", "(", ")", "[", "]",
    "{", "}", ",", ";", ":", ".", "!",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Class {
    Word,
    Number,
    Text(String),
    Sign,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub class: Class,
    pub span: Span,
    /// Whether a line ends between the token before and this one.
    pub starts_line: bool,
}

pub(super) fn syntax(span: Span, message: impl Into<String>) -> ModuleError {
    ModuleError::new(Code::Syntax, &span, message)
}

/// The first token at or after `from`.
pub(super) fn token(text: &str, from: usize) -> Result<Token, ModuleError> {
    let mut rest = text.get(from..).unwrap_or_default().trim_start();
    while let Some(comment) = rest.strip_prefix('#') {
        rest = comment.split_once('\n').unwrap_or_default().1.trim_start();
    }
    let start = text.len() - rest.len();
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (class, length) = match rest.as_bytes() {
        [] => (Class::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number_length(rest)),
        [b'"', ..] => {
            let (value, end) = piece(text, start + 1, b'"', false)?;
            (Class::Text(value), end + 1 - start)
        }
        [b'`', ..] => {
            let (value, end) = piece(text, start + 1, b'`', false)?;
            (Class::Text(value), end + 1 - start)
        }
        _ if rest.starts_with(is_word) => (Class::Word, rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())),
        _ => match SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
            Some(sign) => (Class::Sign, sign.len()),
            None => {
                let letter = rest.chars().next().unwrap_or_default();
                let mistake = syntax(start..start + letter.len_utf8(), format!("unexpected character {letter:?}"));
                return Err(if letter == '\'' { mistake.with_help("strings take double quotes") } else { mistake });
            }
        },
    };
    if class == Class::Number && rest.get(length..).is_some_and(|after| after.starts_with(is_word)) {
        return Err(syntax(start..start + length + 1, "illegal number format"));
    }
    let starts_line = text.get(from..start).is_some_and(|gap| gap.contains('\n'));
    Ok(Token { class, span: start..start + length, starts_line })
}

fn number_length(text: &str) -> usize {
    let digits = |from| from + text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text.as_bytes().get(end) == Some(&b'.') {
        end = digits(end + 1);
    }
    match text.as_bytes().get(end..) {
        Some([b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]) => digits(end + 2),
        Some([b'e' | b'E', b'0'..=b'9', ..]) => digits(end + 1),
        _ => end,
    }
}

/// The value of a string from `from` on, and the offset of what ends it: its `quote`, or a `{` if it is `interpolated`.
pub(super) fn piece(text: &str, from: usize, quote: u8, interpolated: bool) -> Result<(String, usize), ModuleError> {
    let mut written = String::new();
    let mut letters = text.get(from..).unwrap_or_default().char_indices().peekable();
    while let Some((at, letter)) = letters.next() {
        match letter {
            _ if letter == char::from(quote) || (interpolated && letter == '{') => {
                let value =
                    if quote == b'`' { Some(written) } else { serde_json::from_str(&format!("\"{written}\"")).ok() };
                return value.map(|value| (value, from + at)).ok_or_else(|| {
                    syntax(from..from + at, "the string has an invalid escape")
                        .with_help("write a backslash twice, or use a raw string in backquotes")
                });
            }
            '\\' if interpolated && letters.next_if(|(_, next)| *next == '{').is_some() => written.push('{'),
            '\\' if quote == b'"' => written.extend([letter].into_iter().chain(letters.next().map(|(_, next)| next))),
            '\n' if quote == b'"' => break,
            '\t' if quote == b'"' => written.push_str("\\t"),
            _ => written.push(letter),
        }
    }
    Err(syntax(from.saturating_sub(1)..from, "the string does not end"))
}
