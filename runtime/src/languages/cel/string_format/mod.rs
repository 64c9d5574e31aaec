//! `string.format`, as version 2 of the strings extension has it.

mod localised;
mod output;
mod plain;

use output::Output;

use super::{fault, go_int};
use crate::languages::context::Context;
use crate::values::{Fault, Value};

const DEFAULT_PRECISION: usize = 6;

/// `template.format(args)`. Arguments that no clause takes are ignored.
pub fn format<'a>(cx: &Context<'a>, template: &str, args: &[Value<'a>]) -> Result<&'a str, Fault<'a>> {
    let mut out = Output::new(cx, template.len() + 16 * args.len().min(8))?;
    let mut rest = template;
    let mut position = 0;
    while let Some((literal, clause)) = rest.split_once('%') {
        out.push(literal)?;
        if let Some(tail) = clause.strip_prefix('%') {
            out.push("%")?;
            rest = tail;
            continue;
        }
        let arg = args.get(position).ok_or_else(|| cx.fault(format_args!("index {position} out of range")))?;
        let (precision, clause) = precision(cx, clause)?;
        let verb = clause.bytes().next().ok_or(fault!("unexpected end of string"))?;
        write_clause(&mut out, verb, precision, arg)?;
        rest = clause.get(1..).unwrap_or_default();
        position += 1;
    }
    out.push(rest)?;
    Ok(out.finish())
}

/// The precision that a clause starts with, and the text from its verb on.
fn precision<'a, 't>(cx: &Context<'a>, clause: &'t str) -> Result<(usize, &'t str), Fault<'a>> {
    const PREFIX: &str = "could not parse formatting clause: error while parsing precision";
    let Some(clause) = clause.strip_prefix('.') else { return Ok((DEFAULT_PRECISION, clause)) };
    let Some(width) = clause.find(|c: char| !c.is_ascii_digit()) else {
        return Err(cx.fault(format_args!("{PREFIX}: could not find end of precision specifier")));
    };
    let (digits, rest) = clause.split_at(width);
    match go_int::parse(digits) {
        Ok(number) => Ok((usize::try_from(number).unwrap_or(usize::MAX), rest)),
        Err(error) => Err(cx.fault(format_args!("{PREFIX}: error while converting precision to integer: {error}"))),
    }
}

fn write_clause<'a>(out: &mut Output<'_, 'a>, verb: u8, precision: usize, arg: &Value<'a>) -> Result<(), Fault<'a>> {
    let rule = match (verb, *arg, double(arg)) {
        (b's', ..) => return plain::write(out, arg),
        (b'f', _, Some(number)) => return localised::fixed(out, number, precision),
        // The API server passes the precision on as a width.
        (b'e', _, Some(number)) => return localised::scientific(out, number, precision),
        (b'd' | b'b' | b'o' | b'x' | b'X', Value::Int(number), _) => {
            out.push(if number < 0 { "-" } else { "" })?;
            return write_magnitude(out, verb, number.unsigned_abs());
        }
        (b'd' | b'b' | b'o' | b'x' | b'X', Value::Uint(number), _) => return write_magnitude(out, verb, number),
        (b'b', Value::Bool(truth), _) => return write_magnitude(out, verb, truth.into()),
        (b'x' | b'X', Value::Str(text, _), _) => return write_hex(out, verb, text.as_bytes()),
        (b'x' | b'X', Value::Bytes(bytes), _) => return write_hex(out, verb, bytes),
        (b'd', ..) => "decimal clause can only be used on integers",
        (b'f', ..) => "fixed-point clause can only be used on doubles",
        (b'e', ..) => "scientific clause can only be used on doubles",
        (b'b', ..) => "only integers and bools can be formatted as binary",
        (b'o', ..) => "octal clause can only be used on integers",
        (b'x' | b'X', ..) => "only integers, byte buffers, and strings can be formatted as hex",
        _ => {
            // Of a longer character the API server shows the first byte, as Latin-1.
            let verb: char = verb.into();
            return Err(out
                .cx
                .fault(format_args!("could not parse formatting clause: unrecognized formatting clause \"{verb}\"")));
        }
    };
    Err(out.refuse(format_args!("{rule}, was given {}", arg.type_name())))
}

/// What `%f` and `%e` take: a double, or JSON's name for one that is not finite.
fn double(arg: &Value<'_>) -> Option<f64> {
    match *arg {
        Value::Double(number) => Some(number),
        Value::Str("NaN", _) => Some(f64::NAN),
        Value::Str("Infinity", _) => Some(f64::INFINITY),
        Value::Str("-Infinity", _) => Some(f64::NEG_INFINITY),
        _ => None,
    }
}

fn write_magnitude<'a>(out: &mut Output<'_, 'a>, verb: u8, number: u64) -> Result<(), Fault<'a>> {
    match verb {
        b'b' => write!(out, "{number:b}"),
        b'o' => write!(out, "{number:o}"),
        b'x' => write!(out, "{number:x}"),
        b'X' => write!(out, "{number:X}"),
        _ => write!(out, "{number}"),
    }
}

fn write_hex<'a>(out: &mut Output<'_, 'a>, verb: u8, bytes: &[u8]) -> Result<(), Fault<'a>> {
    bytes.iter().try_for_each(|byte| if verb == b'X' { write!(out, "{byte:02X}") } else { write!(out, "{byte:02x}") })
}
