//! The `%f` and `%e` clauses, which the API server writes for an American reader: `1,234.50` and `1.234500×10⁰³`.

use super::Output;
use crate::values::Fault;

/// From this precision on, Go's printer gives up on the clause and prints a complaint in its place.
const UNREADABLE: usize = 10_000_010;
const COMPLAINT: &str = "%!(NOVERB)";
/// No double has more decimal places.
const EXACT_PLACES: usize = 1074;
const SUPERSCRIPTS: [&str; 10] = ["⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"];

/// Negative zero has no sign, though what only rounds to zero keeps its own.
fn sign(number: f64) -> &'static str {
    if number < 0.0 { "-" } else { "" }
}

fn symbol(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("∞"),
        f64::NEG_INFINITY => Some("-∞"),
        _ => number.is_nan().then_some("NaN"),
    }
}

pub(super) fn fixed<'a>(out: &mut Output<'_, 'a>, number: f64, precision: usize) -> Result<(), Fault<'a>> {
    if let Some(text) = (precision >= UNREADABLE).then_some(COMPLAINT).or(symbol(number)) {
        return out.push(text);
    }
    // Go keeps the least number of places in 8 bits and the most in 16, where a negative one means "shortest".
    let least = usize::from(precision as u8);
    let mut digits = Output::new(out.cx, 32)?;
    match usize::try_from(precision as i16) {
        Ok(most) => write!(digits, "{:.*}", most.min(EXACT_PLACES), number.abs())?,
        Err(_) => write!(digits, "{}", number.abs())?,
    }
    let digits = digits.finish();
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let fraction = fraction.trim_end_matches('0');

    out.push(sign(number))?;
    let (mut group, mut rest) = whole.split_at(whole.len().saturating_sub(1) % 3 + 1);
    out.push(group)?;
    while let Some(parts) = rest.split_at_checked(3) {
        (group, rest) = parts;
        write!(out, ",{group}")?;
    }
    if fraction.is_empty() && least == 0 { Ok(()) } else { write!(out, ".{fraction:0<least$}") }
}

/// Always six places, after enough spaces to fill `width`.
pub(super) fn scientific<'a>(out: &mut Output<'_, 'a>, number: f64, width: usize) -> Result<(), Fault<'a>> {
    if width >= UNREADABLE {
        return out.push(COMPLAINT);
    }
    // Go keeps a width in 16 bits.
    let width = usize::from(width as u16);
    if let Some(text) = symbol(number) {
        return write!(out, "{text:>width$}");
    }
    let digits = out.cx.print(format_args!("{:.6e}", number.abs()));
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((digits, "0"));
    let mut text = Output::new(out.cx, 32)?;
    write!(text, "{}{mantissa}×10{}", sign(number), if exponent.starts_with('-') { "⁻" } else { "" })?;
    let exponent = exponent.trim_start_matches('-');
    let padding = if exponent.len() == 1 { "0" } else { "" };
    for digit in padding.bytes().chain(exponent.bytes()) {
        text.push(SUPERSCRIPTS.get(usize::from(digit - b'0')).copied().unwrap_or_default())?;
    }
    write!(out, "{:>width$}", text.finish())
}
