//! Writes a value as go-yaml does, to the byte: a policy may compare or hash the text. Rust's emitters quote, escape and
//! fold differently.

use std::cmp::Ordering;

use crate::languages::context::Context;
use crate::languages::rego::builtins::{deeper, json};
use crate::languages::rego::number;
use crate::languages::rego::print::Output;
use crate::languages::yaml::scalar::{Scalar, is_timestamp, resolve};
use crate::values::{GoFloat, Value};

/// A scalar's line is folded at the first space past this column.
const WIDTH: usize = 80;
/// A longer key stands on a line of its own, after `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

struct Writer<'c, 'a> {
    out: Output<'c, 'a>,
    column: usize,
}

/// `yaml.marshal`.
pub fn marshal<'a>(cx: &Context<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    let mut writer = Writer { out: Output::new(cx, 64)?, column: 0 };
    writer.node(value, 0, 0)?;
    writer.start_line(0)?;
    writer.out.finish()
}

impl<'a> Writer<'_, 'a> {
    fn put(&mut self, c: char) -> Option<()> {
        self.column = if is_break(c) { 0 } else { self.column + 1 };
        self.out.push_char(c)
    }

    fn push(&mut self, text: &str) -> Option<()> {
        text.chars().try_for_each(|c| self.put(c))
    }

    /// Ends the line, unless it is empty, and indents the next.
    fn start_line(&mut self, indent: usize) -> Option<()> {
        if self.column > 0 {
            self.put('\n')?;
        }
        self.column = indent;
        self.out.repeat(" ", indent)
    }

    /// Writes from where the line has got to. Further lines get this indent.
    fn node(&mut self, value: &Value<'a>, indent: usize, depth: usize) -> Option<()> {
        let depth = deeper(self.out.cx, depth)?;
        match value {
            Value::List([]) | Value::Set([]) => self.push("[]"),
            Value::Map(map) if map.is_empty() => self.push("{}"),
            Value::List(items) | Value::Set(items) => items.iter().enumerate().try_for_each(|(at, item)| {
                if at > 0 {
                    self.start_line(indent)?;
                }
                self.push("- ")?;
                self.node(item, indent + 2, depth)
            }),
            Value::Map(map) => {
                // The order is not transitive, which the standard sorts may panic at.
                let mut entries: Vec<(&str, &Value<'a>)> = Vec::new();
                for entry in json::by_name(self.out.cx, map.entries(), depth)? {
                    self.out.cx.round()?;
                    entries.insert(entries.partition_point(|other| natural_order(other.0, entry.0).is_lt()), entry);
                }
                entries.into_iter().enumerate().try_for_each(|(at, (key, item))| {
                    if at > 0 {
                        self.start_line(indent)?;
                    }
                    self.entry(key, item, indent, depth)
                })
            }
            Value::Str(text, _) => self.string(text, Some(indent.max(2))),
            Value::Bool(truth) => self.push(if *truth { "true" } else { "false" }),
            _ => {
                let text = number::text(value).unwrap_or("null".into());
                match resolve(&text) {
                    Scalar::Float(float) => self.push(&GoFloat(float).to_string()),
                    _ => self.push(&text),
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Value<'a>, indent: usize, depth: usize) -> Option<()> {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains(is_break) {
            self.push("? ")?;
            self.string(key, Some(indent + 2))?;
            self.start_line(indent)?;
            self.push(": ")?;
            return self.node(value, indent + 2, depth);
        }
        self.string(key, None)?;
        self.push(":")?;
        let inner = if let Value::List(_) | Value::Set(_) = value { indent } else { indent + 2 };
        if crate::languages::rego::members(value).next().is_some() { self.start_line(inner) } else { self.push(" ") }?;
        self.node(value, inner, depth)
    }

    /// With no indent, it stays on one line.
    fn string(&mut self, text: &str, indent: Option<usize>) -> Option<()> {
        // OPA writes JSON and reads that as YAML, which forbids the first of these and folds the last.
        if text.contains(|c| matches!(c, '\u{7f}'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')) {
            return None;
        } else if text.contains('\u{85}') {
            return self.out.cx.fail("yaml.marshal cannot write the character U+0085");
        }
        let style = style_of(text);
        let quote = match style {
            Style::Plain => "",
            Style::SingleQuoted => "'",
            Style::DoubleQuoted => "\"",
            Style::Literal => return self.literal(text, indent?),
        };
        self.push(quote)?;
        let mut previous = None;
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            let next = characters.peek().copied();
            let may_fold = c == ' '
                && self.column > WIDTH
                && previous.is_some_and(|previous| previous != ' ')
                && next.is_some_and(|next| next != ' ' || style == Style::DoubleQuoted);
            match (style, indent) {
                (_, Some(indent)) if may_fold => {
                    self.start_line(indent)?;
                    self.push(if next == Some(' ') { "\\" } else { "" })
                }
                (Style::DoubleQuoted, _) => self.escaped(c),
                _ => {
                    if previous.is_some_and(is_break) && !is_break(c) {
                        self.start_line(indent?)?;
                    }
                    if style == Style::SingleQuoted && c == '\'' { self.push("''") } else { self.put(c) }
                }
            }?;
            previous = Some(c);
        }
        self.push(quote)
    }

    fn escaped(&mut self, c: char) -> Option<()> {
        let letters = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\LP".chars());
        match (letters.into_iter().find(|(escaped, _)| *escaped == c), u32::from(c)) {
            (Some((_, letter)), _) => self.put('\\').and_then(|()| self.put(letter)),
            _ if is_printable(c) => self.put(c),
            (_, code @ ..0x100) => self.push(&format!("\\x{code:02X}")),
            (_, code @ ..0x1_0000) => self.push(&format!("\\u{code:04X}")),
            (_, code) => self.push(&format!("\\U{code:08X}")),
        }
    }

    fn literal(&mut self, text: &str, indent: usize) -> Option<()> {
        self.push(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" })?;
        self.push(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        })?;
        text.split_inclusive(is_break).try_for_each(|line| {
            if !line.starts_with(is_break) {
                self.start_line(indent)?;
            }
            self.push(line)
        })
    }
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn style_of(text: &str) -> Style {
    let has_pair = |test: fn(char, char) -> bool| text.chars().zip(text.chars().skip(1)).any(|(a, b)| test(a, b));
    if !text.chars().all(is_printable) || has_pair(|a, b| a == ' ' && is_break(b)) {
        return Style::DoubleQuoted;
    } else if text.contains('\n') {
        return if text.ends_with(' ') { Style::DoubleQuoted } else { Style::Literal };
    }
    let reads_otherwise = !matches!(resolve(text), Scalar::Text(_)) || is_timestamp(text) || is_sexagesimal(text);
    if reads_otherwise || has_pair(|a, b| is_break(a) && b == ' ') {
        return Style::DoubleQuoted;
    }
    let has_syntax = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || has_pair(|a, b| matches!((a, b), (':', ' ') | (' ', '#')))
        || text.contains(is_break);
    if has_syntax { Style::SingleQuoted } else { Style::Plain }
}

/// Where two keys first differ, letters come after all else, and runs of digits compare as numbers.
fn natural_order(left: &str, right: &str) -> Ordering {
    let Some(((at, a), b)) = left.char_indices().zip(right.chars()).find(|((_, a), b)| a != b) else {
        return left.len().cmp(&right.len());
    };
    if a.is_alphabetic() || b.is_alphabetic() {
        return (a.is_alphabetic(), a).cmp(&(b.is_alphabetic(), b));
    }
    // A zero counts if a digit that is no zero comes before it.
    let mut shared_digits = left.as_bytes()[..at].iter().rev().take_while(|byte| byte.is_ascii_digit());
    let start = i64::from((a == '0' || b == '0') && shared_digits.any(|digit| *digit != b'0'));
    let run = |key: &str| {
        let digits = key.bytes().skip(at).take_while(u8::is_ascii_digit);
        digits.fold((start, 0), |(number, count), digit| {
            (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), count + 1)
        })
    };
    (run(left), a).cmp(&(run(right), b))
}

/// A string that looks like a number in base 60, such as `1:30`, is written in quotes.
fn is_sexagesimal(text: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.split_once(':').is_some_and(|(first, rest)| {
        first.starts_with(|c: char| c.is_ascii_digit())
            && is_digits(first)
            && is_digits(fraction)
            && rest.split(':').all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
    })
}
