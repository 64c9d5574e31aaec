//! Writes one argument of `sprintf` as Go's verbs do.

use num_bigint::{BigInt, Sign};

use crate::languages::cel::go_quote::{Quoted, is_printable};
use crate::languages::context::Context;
use crate::languages::rego::number::{self, MAX_DIGITS, TOO_LARGE};
use crate::languages::rego::print::Output;
use crate::values::{GoFloat, Value};

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub sharp: bool,
    pub zero: bool,
    pub plus: bool,
    pub left: bool,
    pub space: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

/// The Go value that OPA makes of an argument.
pub(super) enum Operand<'a> {
    Int(i64),
    Big(BigInt),
    Float(f64),
    Text(&'a str),
}

impl<'a> Operand<'a> {
    pub fn of(cx: &Context<'a>, value: &Value<'a>) -> Option<Self> {
        if let Some(number) = number::as_int(value) {
            return Some(Operand::Int(number));
        }
        let text = number::text(value);
        match text.as_deref() {
            Some(text) if text.len() > 2 * MAX_DIGITS as usize => cx.fail(TOO_LARGE),
            Some(text) if let Ok(big) = text.parse() => Some(Operand::Big(big)),
            Some(text)
                if let Ok(float) = text.parse::<f64>()
                    && float.is_finite() =>
            {
                Some(Operand::Float(float))
            }
            _ => {
                let mut out = Output::new(cx, 0)?;
                out.plain(value)?;
                out.finish()?.as_str().map(Operand::Text)
            }
        }
    }

    fn go_type(&self) -> &'static str {
        match self {
            Operand::Int(_) => "int",
            Operand::Big(_) => "*big.Int",
            Operand::Float(_) => "float64",
            Operand::Text(_) => "string",
        }
    }

    pub fn write_with_type(&self, out: &mut Output<'_, '_>, style: Style) -> Option<()> {
        out.push(self.go_type())?;
        out.push("=")?;
        let verb = match self {
            Operand::Int(_) | Operand::Big(_) => 'd',
            Operand::Float(_) => 'g',
            Operand::Text(_) => 's',
        };
        self.write(out, verb, style)
    }

    pub fn write(&self, out: &mut Output<'_, '_>, verb: char, style: Style) -> Option<()> {
        let bare = Style { sharp: false, plus: false, ..style };
        match (self, verb) {
            (_, 'T') => style.pad(out, style.cut(self.go_type())),
            (Operand::Text(text), 'v') if style.sharp => bare.pad(out, &bare.quoted(style.cut(text))),
            (Operand::Text(text), 'v' | 's') => style.pad(out, style.cut(text)),
            (Operand::Text(text), 'q') => style.pad(out, &style.quoted(style.cut(text))),
            (Operand::Text(text), 'x' | 'X') => style.pad(out, &cased(style.hexadecimal(text), verb)),
            (Operand::Int(number), 'v') => bare.integer(out, &(*number).into(), 'd'),
            (Operand::Int(number), 'd' | 'b' | 'o' | 'O' | 'x' | 'X') => style.integer(out, &(*number).into(), verb),
            (Operand::Int(number), 'c' | 'q' | 'U') => style.character(out, *number, verb),
            (Operand::Big(_), 'p' | 'w') | (Operand::Float(_), 'x' | 'X') => {
                out.cx.fail("sprintf cannot write a pointer, or a fraction in hexadecimal")
            }
            (Operand::Big(number), 'v' | 's' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X') => style.integer(out, number, verb),
            (Operand::Big(number), _) => out.push(&format!("%!{verb}(big.Int={number})")),
            (Operand::Float(number), 'v') => Style { plus: false, ..style }.float(out, *number, verb),
            (Operand::Float(number), 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G') => style.float(out, *number, verb),
            _ => {
                out.push(&format!("%!{verb}("))?;
                self.write_with_type(out, style)?;
                out.push(")")
            }
        }
    }
}

fn cased(text: String, verb: char) -> String {
    if matches!(verb, 'X' | 'E' | 'G') { text.to_ascii_uppercase() } else { text }
}

impl Style {
    fn pad(self, out: &mut Output<'_, '_>, text: &str) -> Option<()> {
        let missing = self.width.saturating_sub(text.chars().count());
        out.repeat(if self.zero { "0" } else { " " }, if self.left { 0 } else { missing })?;
        out.push(text)?;
        out.repeat(" ", if self.left { missing } else { 0 })
    }

    fn cut(self, text: &str) -> &str {
        let end = self.precision.and_then(|count| text.char_indices().nth(count));
        end.map_or(text, |(at, _)| text.split_at(at).0)
    }

    fn sign(self, negative: bool) -> &'static str {
        if negative {
            "-"
        } else if self.plus {
            "+"
        } else if self.space {
            " "
        } else {
            ""
        }
    }

    fn quoted(self, text: &str) -> String {
        if self.sharp && !text.contains(|c| matches!(c, '`' | '\u{feff}') || c.is_ascii_control() && c != '\t') {
            return format!("`{text}`");
        }
        let escaped = |c: char| match u32::from(c) {
            code @ 0x80..0x1_0000 if self.plus => format!("\\u{code:04x}"),
            code @ 0x1_0000.. if self.plus => format!("\\U{code:08x}"),
            _ => c.into(),
        };
        Quoted(text).to_string().chars().map(escaped).collect()
    }

    fn hexadecimal(self, text: &str) -> String {
        let pair = |(at, byte)| {
            let gap = if self.space && at > 0 { " " } else { "" };
            format!("{gap}{}{byte:02x}", if self.sharp && (self.space || at == 0) { "0x" } else { "" })
        };
        text.bytes().take(self.precision.unwrap_or(usize::MAX)).enumerate().map(pair).collect()
    }

    fn character(self, out: &mut Output<'_, '_>, code: i64, verb: char) -> Option<()> {
        let known = u32::try_from(code).ok().and_then(char::from_u32);
        let c = known.unwrap_or(char::REPLACEMENT_CHARACTER);
        let text = match (verb, c) {
            ('c', _) => c.into(),
            ('q', '\'') => r"'\''".into(),
            ('q', '"') => "'\"'".into(),
            ('q', _) => Style { sharp: false, ..self }.quoted(&c.to_string()).replace('"', "'"),
            _ => {
                let digits = format!("{code:04X}");
                let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
                let shown =
                    if self.sharp && known.is_some_and(is_printable) { format!(" '{c}'") } else { String::new() };
                format!("U+{zeros}{digits}{shown}")
            }
        };
        Style { zero: self.zero && verb != 'U', ..self }.pad(out, &text)
    }

    fn integer(self, out: &mut Output<'_, '_>, number: &BigInt, verb: char) -> Option<()> {
        let spaced = Style { zero: false, ..self };
        if self.precision == Some(0) && number.sign() == Sign::NoSign {
            return spaced.pad(out, "");
        }
        let (radix, mark): (u32, &str) = match verb {
            'b' => (2, "0b"),
            'o' | 'O' => (8, "0"),
            'x' | 'X' => (16, "0x"),
            _ => (10, ""),
        };
        let (sign, digits) = (self.sign(number.sign() == Sign::Minus), number.magnitude().to_str_radix(radix));
        let filled = if self.zero && !self.left { self.width.saturating_sub(sign.len()) } else { 0 };
        let digits = "0".repeat(self.precision.unwrap_or(filled).saturating_sub(digits.len())) + &digits;
        let mark = if self.sharp && !(radix == 8 && digits.starts_with('0')) { mark } else { "" };
        spaced.pad(out, &cased(format!("{sign}{}{mark}{digits}", if verb == 'O' { "0o" } else { "" }), verb))
    }

    fn float(self, out: &mut Output<'_, '_>, number: f64, verb: char) -> Option<()> {
        if self.sharp && verb != 'v' || self.precision > Some(MAX_DIGITS as usize) {
            return out.cx.fail("sprintf cannot write a fraction with the flag # or with thousands of digits");
        }
        let (size, places): (f64, usize) = (number.abs(), self.precision.unwrap_or(6));
        let digits = match verb {
            'b' => match (size.to_bits() >> 52, size.to_bits() & ((1 << 52) - 1)) {
                (0, fraction) => format!("{fraction}p-1074"),
                (exponent, fraction) => format!("{}p{:+}", fraction | 1 << 52, exponent as i64 - 1075),
            },
            'f' | 'F' => format!("{size:.places$}"),
            'e' | 'E' => scientific(size, places).map(|(digits, power)| format!("{digits}e{power:+03}"))?,
            _ if self.precision.is_none() => GoFloat(size).to_string(),
            _ => general(size, places.max(1))?,
        };
        let sign = self.sign(number.is_sign_negative());
        let zeros = if self.zero && !self.left { self.width.saturating_sub(sign.len() + digits.len()) } else { 0 };
        self.pad(out, &cased(format!("{sign}{}{digits}", "0".repeat(zeros)), verb))
    }
}

fn scientific(size: f64, places: usize) -> Option<(String, i64)> {
    let text = format!("{size:.places$e}");
    let (digits, power) = text.split_once('e')?;
    Some((digits.into(), power.parse().ok()?))
}

/// `%g` with a precision.
fn general(size: f64, significant: usize) -> Option<String> {
    let tidy =
        |text: &str| if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.into();
    let (digits, power) = scientific(size, significant - 1)?;
    Some(match usize::try_from(significant as i64 - 1 - power) {
        Ok(places) if power >= -4 => tidy(&format!("{size:.places$}")),
        _ => format!("{}e{power:+03}", tidy(&digits)),
    })
}
